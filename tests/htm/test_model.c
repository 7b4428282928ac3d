/* The temporal memory against worked examples, and <kgen/htm.h> as an application uses it,
 * on every device. The oracle follows each step, so it is held to the same answers. */
#include "gen/support/files.h"
#include "tests/runtime/support/checks.h"
#include "tiny.kgen.h"
#include "tools/htm/verify_twin.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS = 40, COLUMNS = 64, WINNERS = 4, CELLS = 4, SLOTS = 6, SYNAPSES = 5 };
enum { PERCENT = KGEN_HTM_PERMANENCE_ONE / 100 };

/* A cell is two digits: its column, then its place there. In a list of active cells, a star marks a
 * winner. A segment is "CELL: SOURCE@PERCENT ...;", in the order of the slots, and each was last
 * used before the next. Columns are digits, with a bar between steps. The results are patterns. */
typedef struct {
    const char *name, *segments, *before, *columns, *cells_after, *segments_after;
    uint32_t flags, new_synapses;
    uint64_t evicted, refused;
} behaviour;

#define FOUR "00* 10* 20* 30* "
#define BURST(winner0, winner1) "50" winner0 " 51" winner1 " 52 53 "
#define STRONG " 00@50 10@50 20@50 30@50;"
#define WEAK " 00@30 10@30 20@30 30@30;"
#define FRESH " 00@21 10@21 20@21 30@21;"
#define ASIDE " 80@50 90@50;"
#define FROZEN .flags = KGEN_HTM_NO_LEARNING

static const behaviour behaviours[] = {
    {.name = "only predictive cells fire, and all win",
     "51:" STRONG "53:" STRONG,
     FOUR,
     "5",
     "51* 53* ",
     "*"},
    {.name = "they win without learning too",
     "51:" STRONG "53:" STRONG,
     FOUR,
     "5",
     "51* 53* ",
     "*",
     FROZEN},
    {.name = "a surprise bursts, with one winner", "", FOUR, "5", BURST("*", ""), "*"},
    {.name = "it has one without learning too", "", FOUR, "5", BURST("*", ""), "", FROZEN},
    {.name = "no columns, no cells", "51:" STRONG, FOUR, "", "", "*"},
    {.name = "a correct segment is reinforced",
     "51: 00@50 10@50 20@95 30@20 80@50;",
     FOUR,
     "5",
     "51* ",
     "51: 00@60 10@60 20@100 30@30 80@42;"},
    {.name = "a burst reinforces its best match alone",
     "50: 00@30 10@30 80@30;51: 00@30 10@30 20@30 30@30 80@30;",
     FOUR,
     "5",
     BURST("", "*"),
     "50: 00@30 10@30 80@30;51: 00@40 10@40 20@40 30@40 80@22;"},
    {.name = "of equal matches, the lowest cell is best",
     "52:" WEAK "51:" WEAK,
     FOUR,
     "5",
     BURST("", "*"),
     "52:" WEAK "51: 00@40*"},
    {.name = "a mere match in a predicted column stays",
     "50:" WEAK "51:" STRONG "51:" WEAK,
     FOUR,
     "5",
     "51* ",
     "50:" WEAK "51: 00@60 10@60 20@60 30@60;51:" WEAK},
    {.name = "no winners before, no new segment", "", "", "5", BURST("*", ""), ""},
    {.name = "a new segment takes some of many winners",
     "",
     FOUR,
     "5",
     BURST("*", ""),
     "50: [0-2]0@21 [1-3]0@21 [2-3]0@21;",
     .new_synapses = 3},
    {.name = "a new segment takes all of a few",
     "",
     "00* 01 12* ",
     "5",
     BURST("*", ""),
     "50: 00@21 12@21;"},
    {.name = "a match is topped up from many winners",
     "51: 01@30 11@30;",
     "00* 01 10* 11 20* 30* ",
     "5",
     BURST("", "*"),
     "51: ??@?? ??@?? ??@?? ??@??;"},
    {.name = "a match is topped up with all of a few",
     "51: 00@30 01@30;",
     "00* 01 10* ",
     "5",
     BURST("", "*"),
     "51: 00@40 01@40 10@21;"},
    {.name = "growth counts unconnected synapses",
     "51: 00@50 10@50 20@50 21@20;",
     "00* 10* 20* 21 30* ",
     "5",
     "51* ",
     "51: 00@60 10@60 20@60 21@30;"},
    {.name = "punishment to 0 deletes a synapse",
     "61: 00@50 10@50 20@50 30@2;",
     FOUR,
     "5",
     BURST("*", ""),
     "61: 00@48 10@48 20@48;50:" FRESH},
    {.name = "decay to 0 deletes a synapse",
     "51: 00@50 10@50 20@50 30@50 80@8;",
     FOUR,
     "5",
     "51* ",
     "51: 00@60 10@60 20@60 30@60;"},
    {.name = "a full segment drops its weakest",
     "51: 00@5 10@30 70@30 80@20 90@30;",
     FOUR,
     "5",
     BURST("", "*"),
     "51: 00@15 10@40 20@21 30@21 90@22;"},
    {.name = "a full cell drops its stalest",
     "50:" ASIDE "50: 81@50 91@50;",
     "50* 60* ",
     "5",
     BURST("*", ""),
     "50: 50@21 60@21;50: 81@50 91@50;"},
    {.name = "a segment too small to match is deleted", "61: 00@2 10@2 20@50;", FOUR, "", "", ""},
    {.name = "matches are punished only in inactive columns",
     "61:" STRONG "62: 00@30 10@30 80@30;63: 00@30 80@30;"
     "50:" STRONG "51:" WEAK,
     FOUR,
     "5",
     "50* ",
     "61: 00@48 10@48 20@48 30@48;62: 00@28 10@28 80@30;63: 00@30 80@30;50: 00@60*;51:" WEAK},
    {.name = "a new segment goes to the emptiest cell",
     "50:" ASIDE "52:" ASIDE "53:" ASIDE,
     FOUR,
     "5",
     BURST("", "*"),
     "*;51:" FRESH},
    {.name = "more active synapses than wanted grow none",
     "51: 00@30 01@30 02@30 03@30;",
     "00* 01 02 03 10* ",
     "5",
     BURST("", "*"),
     "51: 00@40 01@40 02@40 03@40;",
     .new_synapses = 3},
    {.name = "nothing changes without learning",
     "50:" STRONG "61:" STRONG "71:" WEAK,
     FOUR,
     "578",
     "*",
     "50:" STRONG "61:" STRONG "71:" WEAK,
     FROZEN},
    {.name = "a cell's limit holds after a deletion",
     "50: 00@2 10@2;50:" ASIDE "51:" ASIDE "52:" ASIDE "53:" ASIDE,
     "00* 10* ",
     "|5|5|5",
     "*",
     "50: 50@21;50: 50@21;51:" ASIDE "52:" ASIDE "53:" ASIDE},
    {.name = "and again and again",
     "",
     "50* ",
     "5|5|5|5|5|5",
     BURST("*", ""),
     "50: 50@21;50: 50@21;"},
    {.name = "a burst keeps its last winner",
     "",
     "50 51* 52 53 ",
     "5",
     BURST("", "*"),
     "51: 51@21;"},
    /* The step is number 11, so the first hand is slots 3, 7, ..., and the next slots 0, 4, ... */
    {.name = "a full pool evicts the stalest of a hand",
     "70:" ASIDE "71:" ASIDE "72:" ASIDE "73:" ASIDE "80:" ASIDE "81:" ASIDE,
     FOUR,
     "45",
     "*",
     "50:" FRESH "71:" ASIDE "72:" ASIDE "40:" FRESH "80:" ASIDE "81:" ASIDE,
     .evicted = 2},
    {.name = "but no segment that matches",
     "70:" ASIDE "71:" ASIDE "72:" ASIDE "73:" WEAK "80:" ASIDE "81:" ASIDE,
     FOUR,
     "5",
     "*",
     "70:*71:*72:*73: 00@28*80:*81:*",
     .refused = 1},
};

typedef struct {
    job job;
    workbench bench;
    twin twin;
    kgen_htm_config config;
} fixture;

static fixture the;

static int set_up(void **state)
{
    return rig_set_up(state, tiny_bundle);
}

static int begin(void **state)
{
    const rig *r = *state;
    the = (fixture){.bench = {r->bundle, r->device, r->stream, r->program}};
    OK(kgen_htm_defaults, r->bundle, &the.config);
    return 0;
}

static int end(void **state)
{
    twin_close(&the.twin);
    job_finish(&the.job);
    return rig_drop_buffers(state);
}

static void expect(bool ok)
{
    if (!ok)
        fail_msg("%s", the.job.error.cause);
}

static twin *reopen(void)
{
    twin_close(&the.twin);
    expect(twin_open(&the.twin, &the.job, &the.bench, &the.config));
    return &the.twin;
}

static uint32_t cell_at(const char *text)
{
    return (uint32_t)((text[0] - '0') * CELLS + text[1] - '0');
}

static void arrange(kgen_htm_state *state, const behaviour *b)
{
    state->counts.learning_steps = 10;
    for (const char *at = b->before; *at; at = strchr(at, ' ') + 1) {
        kgen_htm_column *column = &state->columns[cell_at(at) / CELLS];
        column->active_cells |= 1u << cell_at(at) % CELLS;
        column->winner_cells |= (uint32_t)(at[2] == '*') << cell_at(at) % CELLS;
    }
    char *at = job_format(&the.job, "%s", b->segments);
    for (uint32_t slot = 0; *at; slot++, at++) {
        kgen_htm_segment *g = &state->segments[slot];
        *g = (kgen_htm_segment){0, cell_at(at), 1 + slot};
        for (at += strlen("00:"); *at != ';'; g->size++) {
            kgen_htm_synapse *y = &state->synapses[slot * SYNAPSES + g->size];
            y->source = cell_at(at + 1);
            y->permanence = PERCENT * (uint32_t)strtoul(at + strlen(" 00@"), &at, 10);
        }
    }
}

static char *cells_text(const kgen_htm_state *state)
{
    text_stream text;
    FILE *out = text_open(&the.job, &text);
    for (int cell = 0; cell < COLUMNS * CELLS; cell++) {
        const kgen_htm_column *column = &state->columns[cell / CELLS];
        if (column->active_cells >> cell % CELLS & 1)
            fprintf(out, "%d%d%s ", cell / CELLS, cell % CELLS,
                    column->winner_cells >> cell % CELLS & 1 ? "*" : "");
    }
    return text_close(&the.job, &text);
}

static char *segments_text(const kgen_htm_state *state)
{
    text_stream text;
    FILE *out = text_open(&the.job, &text);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const kgen_htm_segment *g = &state->segments[slot];
        const kgen_htm_synapse *y = state->synapses + slot * SYNAPSES;
        if (g->size == 0)
            continue;
        fprintf(out, "%u%u:", g->cell / CELLS, g->cell % CELLS);
        for (uint32_t k = 0; k < g->size; k++)
            fprintf(out, " %u%u@%g", y[k].source / CELLS, y[k].source % CELLS,
                    (double)y[k].permanence / PERCENT);
        fputc(';', out);
    }
    return text_close(&the.job, &text);
}

static void behaves_as_worked_out(void **state)
{
    (void)state;
    for (const behaviour *b = behaviours; b < behaviours + COUNT_OF(behaviours); b++) {
        the.config.max_new_synapse_count = b->new_synapses ? b->new_synapses : 4;
        twin *w = reopen();
        arrange(w->states[0], b);
        uint8_t inputs[8][COLUMNS] = {{0}};
        uint32_t rows = 1;
        for (const char *at = b->columns; *at; at++)
            if (*at == '|')
                rows++;
            else
                inputs[rows - 1][*at - '0'] = 1;
        expect(twin_impose(w, 0) &&
               twin_step_first(w, rows, KGEN_HTM_MEMORY_ONLY | b->flags, *inputs) &&
               twin_compare_states(w));
        const char *cells = cells_text(w->states[0]), *segments = segments_text(w->states[0]);
        const kgen_htm_counts *counts = &w->states[0]->counts;
        if ((strcmp(b->cells_after, "*") != 0 && strcmp(b->cells_after, cells) != 0) ||
            fnmatch(b->segments_after, segments, 0) != 0 ||
            counts->evicted_segments != b->evicted || counts->refused_segments != b->refused)
            fail_msg("%s: found cells '%s' and segments '%s'", b->name, cells, segments);
    }
}

static void scores_the_unpredicted_share_and_predicts_nothing_after_nothing(void **state)
{
    (void)state;
    twin *w = reopen();
    arrange(w->states[0],
            &(behaviour){.segments = "51:" STRONG "62: 40@50 51@50 71@50;", .before = FOUR});
    const uint8_t inputs[2][COLUMNS] = {{[4] = 1, [5] = 1, [7] = 1, [8] = 1}};
    const uint8_t predicted[2][COLUMNS] = {{[6] = 1}};
    expect(twin_impose(w, 0) && twin_step_first(w, 2, KGEN_HTM_MEMORY_ONLY, *inputs));
    assert_true(w->scores[0] == 0.75f && w->scores[1] == 0);
    assert_memory_equal(w->predicted, predicted, sizeof predicted);
}

static void ties_go_to_the_highest_columns_under_every_schedule(void **state)
{
    const rig *r = *state;
    const kgen_manifest *manifest = kgen_bundle_manifest(r->bundle);
    const uint8_t input[INPUTS] = {1, 1, 1};
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        the.config.schedule = &manifest->schedules[k];
        /* Each would cost OpenCL a build, and `kgen verify` runs the fused one there. */
        if (!(the.config.schedule->suits & kgen_device_describe(r->device)->device_class))
            continue;
        twin *w = reopen();
        for (size_t at = 0; at < (size_t)COLUMNS * INPUTS; at++)
            w->states[0]->permanences[at] = 50 * PERCENT;
        expect(twin_impose(w, 0) && twin_step_first(w, 1, 0, input));
        assert_memory_equal(w->winners, ((uint32_t[]){60, 61, 62, 63}), sizeof(uint32_t[WINNERS]));
    }
}

static twin *trained(void)
{
    twin *w = reopen();
    uint8_t inputs[12][INPUTS] = {{0}};
    for (int row = 0; row < 12; row++)
        htm_scatter(inputs[row], INPUTS, 10, row % 2);
    expect(twin_step_first(w, 12, 0, *inputs));
    return w;
}

static kgen_bytes saved(kgen_htm *model, uint32_t stream)
{
    void *bytes;
    size_t size;
    OK(kgen_htm_save, model, stream, &bytes, &size);
    kgen_bytes copy = {job_copy(&the.job, bytes, size), size};
    free(bytes);
    return copy;
}

static void saves_and_loads_the_bytes_of_format_1(void **state)
{
    (void)state;
    twin *w = trained();
    kgen_bytes stored, own = saved(w->model, 0);
    expect(file_read(&the.job, SOURCE_DIR "/tests/htm/fixtures/tiny-1.bin", 1 << 16, &stored));
    assert_int_equal(own.size, stored.size);
    assert_memory_equal(own.data, stored.data, own.size);
    expect(twin_add_stream(w));
    assert_int_not_equal(saved(w->model, 1).size, own.size);
    OK(kgen_htm_load, w->model, 1, stored);
    kgen_htm_state *loaded;
    OK(kgen_htm_get_state, w->model, 1, &loaded);
    assert_null(htm_state_difference(w->info, loaded, w->states[0]));
    assert_true(loaded->counts.segments > 0 && loaded->counts.steps == 12);
    free(loaded);
}

static void refuses_a_damaged_or_foreign_state_and_keeps_its_own(void **state)
{
    (void)state;
    twin *w = trained();
    kgen_bytes good = saved(w->model, 0);
    for (size_t at = 0; at < good.size; at += 7) {
        uint8_t *bad = job_copy(&the.job, good.data, good.size);
        bad[at] ^= 1;
        FAILS(ARGUMENT, "damaged", kgen_htm_load, w->model, 0, ((kgen_bytes){bad, good.size}));
        FAILS(ARGUMENT, "damaged", kgen_htm_load, w->model, 0, ((kgen_bytes){good.data, at}));
    }
    kgen_htm_state *broken;
    OK(kgen_htm_get_state, w->model, 0, &broken);
    broken->segments[0].cell = COLUMNS * CELLS;
    FAILS(ARGUMENT, "segment 0 * no cell", kgen_htm_set_state, w->model, 0, broken);
    broken->columns[3] = (kgen_htm_column){.active_cells = 1, .winner_cells = 2};
    FAILS(ARGUMENT, "column 3 * winner", kgen_htm_set_state, w->model, 0, broken);
    free(broken);
    expect(twin_compare_states(w));
    the.config.permanence_increment = 0.2;
    FAILS(ARGUMENT, "another temporal_memory.permanence_increment", kgen_htm_load, reopen()->model,
          0, good);
}

static void refuses_wrong_calls(void **state)
{
    rig *r = *state;
    kgen_htm *model = reopen()->model, *none;
    const uint8_t inputs[2][INPUTS] = {{0}};
    const kgen_htm_span twice[] = {{0, 1}, {0, 1}}, absent = {1, 1};
    kgen_htm_arrays arrays = {.inputs = inputs};
    FAILS(ARGUMENT, "twice", kgen_htm_step, model, ((kgen_htm_batch){twice, 2, 0}), arrays);
    FAILS(ARGUMENT, "no stream 1", kgen_htm_step, model, ((kgen_htm_batch){&absent, 1, 0}), arrays);
    FAILS(ARGUMENT, "flags", kgen_htm_step, model, ((kgen_htm_batch){twice, 1, 64}), arrays);
    FAILS(ARGUMENT, "NULL", kgen_htm_step, model, ((kgen_htm_batch){twice, 1, 0}),
          (kgen_htm_arrays){0});
    FAILS(ARGUMENT, "`inputs` needs 40 bytes, but has 8", kgen_htm_step_buffers, model,
          ((kgen_htm_batch){twice, 1, 0}), (kgen_htm_buffers){.inputs = rig_buffer(r, inputs, 8)});
    OK(kgen_htm_step, model, (kgen_htm_batch){0}, (kgen_htm_arrays){0});
    FAILS(ARGUMENT, "no stream 1", kgen_htm_reset, model, 1);
    FAILS(MEMORY, "streams need", kgen_htm_add_streams, model, UINT32_MAX);
    expect(twin_compare_states(&the.twin));
    the.config.activation_threshold = 13;
    FAILS(ARGUMENT, "activation_threshold", kgen_htm_create, r->program, r->stream, &the.config,
          &none);
    setenv("HTM_FUSED_GRID_CAP", "many", 1);
    FAILS(ARGUMENT, "HTM_FUSED_GRID_CAP", kgen_htm_create, r->program, r->stream, NULL, &none);
    unsetenv("HTM_FUSED_GRID_CAP");
    assert_null(none);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

static int run(void)
{
    const struct CMUnitTest tests[] = {
        TEST(behaves_as_worked_out),
        TEST(scores_the_unpredicted_share_and_predicts_nothing_after_nothing),
        TEST(ties_go_to_the_highest_columns_under_every_schedule),
        TEST(saves_and_loads_the_bytes_of_format_1),
        TEST(refuses_a_damaged_or_foreign_state_and_keeps_its_own),
        TEST(refuses_wrong_calls),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
