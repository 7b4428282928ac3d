/* Every form of instruction that the simulator accepts, against a GPU: fixtures/forms-v1.txt.
 *
 * A line holds a mnemonic, its syntax, and a digest of the GPU's results, or for an approximate
 * instruction the results themselves. With a GPU the results are also compared one by one, and
 * KGEN_RECORD=FOLDER writes the fixture there. */
#include "gen/support/files.h"
#include "tests/runtime/support/checks.h"
#include "tests/sim/ptx/trials.h"
#include "tools/sim/ptx/warp.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FIXTURE "forms-v1.txt"

typedef struct {
    job job;
    ptx_forms forms;
    driver stand_in;
    trials *simulated;
} context;

static int set_up(void **state)
{
    context *c = *state = calloc(1, sizeof *c);
    if (!c || !driver_open(&c->stand_in, STAND_IN) || !driver_start(&c->stand_in))
        return -1;
    c->forms = ptx_list_forms(&c->job);
    c->simulated = trials_begin(&c->job, &c->stand_in, &c->forms);
    return 0;
}

static int tear_down(void **state)
{
    context *c = *state;
    trials_end(c->simulated);
    job_finish(&c->job);
    free(c);
    return 0;
}

static const ptx_form *run(trials *t, size_t index)
{
    trials_run(t, index);
    probe_canonicalise(&t->forms->forms[index], t->out, t->threads);
    return &t->forms->forms[index];
}

static uint64_t digest_of(const trials *t)
{
    return XXH64(t->out, t->threads * sizeof *t->out, 0) >> 16;
}

/* Approximate instructions -------------------------------------------------------------------- */

static double value_of(const ptx_form *form, uint64_t bits)
{
    double value = form->type->bits == 64 ? ptx_double(bits) : ptx_float((uint32_t)bits);
    return form->flush && form->type->bits == 32 && fabs(value) < FLT_MIN ? copysign(0, value)
                                                                          : value;
}

static ptx_estimate estimate_for(const ptx_form *form, const probe_row *in)
{
    return form->row->estimate(value_of(form, in->values[0]), value_of(form, in->values[1]));
}

static bool is_nearest(const ptx_form *form, ptx_estimate e, double found)
{
    double nearest = form->type->bits == 64 ? e.exact : (float)e.exact;
    return isnan(nearest) ? isnan(found) : found == nearest && !signbit(found) == !signbit(nearest);
}

static bool is_allowed(const ptx_form *form, const probe_row *in, uint64_t result,
                       const char *whose)
{
    ptx_estimate e = estimate_for(form, in);
    double found = value_of(form, result);
    bool near = isfinite(e.exact) && e.error > 0 && fabs(found - e.exact) <= e.error;
    bool flushed =
        form->flush && form->type->bits == 32 && found == 0 && fabs(e.exact) - e.error < FLT_MIN;
    if (near || flushed || is_nearest(form, e, found))
        return true;
    print_error("%s of %" PRIx64 ", %" PRIx64 ": %s %a is not within %a of %a\n", form->mnemonic,
                in->values[0], in->values[1], whose, found, e.error, e.exact);
    return false;
}

/* The simulator's model of the error must hold the GPU's results and its own, which it must move.
 */
static bool approximations_agree(const ptx_form *form, const trials *t, const char *recorded)
{
    unsigned moved = 0;
    for (unsigned i = 0; i < t->threads; i++) {
        char *end;
        uint64_t theirs = strtoull(recorded, &end, 16), ours = t->out[i].values[0];
        if (end == recorded || !is_allowed(form, &t->in[i], theirs, "the GPU's") ||
            !is_allowed(form, &t->in[i], ours, "the simulator's"))
            return false;
        recorded = end;
        moved += !is_nearest(form, estimate_for(form, &t->in[i]), value_of(form, ours));
    }
    return moved >= t->threads / 16;
}

/* The fixture --------------------------------------------------------------------------------- */

static void write_line(FILE *fixture, const ptx_form *form, const trials *t)
{
    fprintf(fixture, "%s %s", form->mnemonic, form->syntax);
    if (!form->row->estimate)
        fprintf(fixture, " %012" PRIx64, digest_of(t));
    for (unsigned i = 0; form->row->estimate && i < t->threads; i++)
        fprintf(fixture, " %" PRIx64, t->out[i].values[0]);
    fputc('\n', fixture);
}

static void report_first_difference(const ptx_form *form, const trials *simulated,
                                    const trials *real)
{
    unsigned i = 0;
    while (i + 1 < real->threads &&
           memcmp(&simulated->out[i], &real->out[i], sizeof(probe_row)) == 0)
        i++;
    const probe_row *rows[] = {&real->in[i], &simulated->out[i], &real->out[i]};
    static const char *const names[] = {"given", "simulator", "GPU"};
    for (size_t k = 0; k < COUNT_OF(rows); k++)
        print_error("  %s, %-9s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 ", memory %" PRIx64
                    " %" PRIx64 "\n",
                    form->mnemonic, names[k], rows[k]->values[0], rows[k]->values[1],
                    rows[k]->values[2], rows[k]->values[3], rows[k]->cell[0], rows[k]->cell[1]);
}

/* `real` may be NULL. Lines are in the order of the forms. */
static void replay(context *c, const char *fixture, trials *real)
{
    unsigned failures = 0;
    for (size_t i = 0; i < c->forms.count; i++) {
        const ptx_form *form = run(c->simulated, i);
        const char *key = job_format(&c->job, "\n%s %s ", form->mnemonic, form->syntax);
        const char *line = strstr(fixture, key);
        if (line)
            fixture = line + strlen(key);
        if (line && (form->row->estimate ? approximations_agree(form, c->simulated, fixture)
                                         : strtoull(fixture, NULL, 16) == digest_of(c->simulated)))
            continue;
        failures++;
        print_error("%s%s\n", key + 1,
                    line ? "differs from the GPU" : "has not been recorded on a GPU");
        if (real && !form->row->estimate)
            report_first_difference(run(real, i), c->simulated, real);
    }
    print_message("%zu forms\n", c->forms.count);
    assert_int_equal(failures, 0);
}

static void every_form_gives_what_a_gpu_gave(void **state)
{
    context *c = *state;
    kgen_bytes fixture;
    assert_true(
        file_read(&c->job, SOURCE_DIR "/tests/sim/ptx/fixtures/" FIXTURE, 1 << 24, &fixture));
    replay(c, fixture.data, NULL);
}

static void every_form_gives_what_this_gpu_gives(void **state)
{
    context *c = *state;
    char path[PATH_MAX], description[128];
    bool recording = recording_path(FIXTURE, path, sizeof path);
    driver gpu;
    if (!driver_open(&gpu, REAL_DRIVER) || !driver_start(&gpu)) {
        assert_false(recording);
        print_message("there is no GPU of compute capability 9\n");
        skip();
    }
    trials *real = trials_begin(&c->job, &gpu, &c->forms);
    text_stream text;
    FILE *lines = text_open(&c->job, &text);
    driver_describe(&gpu, description, sizeof description);
    fprintf(lines, "# kgen PTX forms 1, from %s\n", description);
    for (size_t i = 0; i < c->forms.count; i++)
        write_line(lines, run(real, i), real);
    const char *fixture = text_close(&c->job, &text);
    if (recording) {
        FILE *file = file_stage(&c->job, path);
        assert_true(file && fputs(fixture, file) >= 0 && files_commit(&c->job));
    }
    replay(c, fixture, real);
    trials_end(real);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_what_this_gpu_gives),
        cmocka_unit_test(every_form_gives_what_a_gpu_gave),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
