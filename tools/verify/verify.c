/* The course of `kgen verify`: plan the results, have them executed, compare them, report. */
#include "tools/verify/verify.h"

#include "gen/hsaco/hsaco.h"
#include "gen/support/files.h"
#include "tools/subject/text.h"
#include "tools/verify/verification.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_CASE_SECONDS = 600, MOST_CASE_SECONDS = 1000000, MOST_RANDOM_CASES = 10000 };

/* Planning ------------------------------------------------------------------------------------ */

bool read_time_limit(job *j, verification *v)
{
    const char *text = getenv("KGEN_CASE_SECONDS");
    v->limit_seconds = USUAL_CASE_SECONDS;
    if (!text || !*text)
        return true;
    char *end;
    long seconds = strtol(text, &end, 10);
    if (*end || seconds < 1 || seconds > MOST_CASE_SECONDS) {
        fail_input(j, NOWHERE, "KGEN_CASE_SECONDS is '%s'", text);
        return advise(j, "give a whole number from 1 to %d", MOST_CASE_SECONDS);
    }
    v->limit_seconds = (int)seconds;
    return true;
}

/* 0 unless the text begins with a whole number of 32 bits. */
static uint32_t read_seed(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool read_seeds(job *j, verification *v, const char *text)
{
    const char *rest = text;
    v->first_seed = 1;
    v->last_seed = read_seed(&rest);
    if (*rest == '-') {
        rest++;
        v->first_seed = v->last_seed;
        v->last_seed = read_seed(&rest);
    }
    if (!*rest && v->first_seed >= 1 && v->first_seed <= v->last_seed &&
        v->last_seed - v->first_seed < MOST_RANDOM_CASES)
        return true;
    fail_input(j, NOWHERE, "--random is '%s'", text);
    return advise(j, "give a count from 1 to %d, or a range of at most that many, such as 101-200",
                  MOST_RANDOM_CASES);
}

/* Finds a bad path now, not after the run. Nothing stays staged while the children run. */
static bool check_outputs(job *j, const verify_options *options)
{
    bool ok = (!options->junit || file_stage(j, options->junit)) &&
              (!options->save || file_stage(j, options->save));
    files_discard(j);
    return ok;
}

static void add_bundle(job *j, verification *v, const subject *s, uint32_t suits)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < v->bundle_count; i++)
        namesakes += strcmp(v->bundles[i].subject->spec->name, s->spec->name) == 0;
    const char *name =
        namesakes ? job_format(j, "%s (%zu)", s->spec->name, namesakes + 1) : s->spec->name;
    JOB_APPEND(j, v->bundles, v->bundle_count,
               (checked_bundle){.name = name, .subject = s, .suits = suits});
}

static bool choose_bundles(job *j, verification *v, const verify_options *options)
{
    for (size_t i = 0; i < options->subject_count; i++) {
        const subject *s = options->subjects[i];
        const verify_suite *suite = s->family->verify;
        add_bundle(j, v, s, 0);
        for (size_t k = 0; s->preset && !s->has_settings && k < suite->variant_count; k++) {
            const subject *variant = subject_variant(j, s, &suite->variants[k]);
            if (!variant)
                return false;
            add_bundle(j, v, variant, suite->variants[k].suits);
        }
    }
    return true;
}

/* A device that has no target is left for the runtime to turn down, which it does with a reason. */
static bool choose_targets(job *j, const verification *v, target_list *targets)
{
    for (size_t i = 0; i < v->device_count; i++) {
        job attempt = {0};
        const target *t = target_for_device(&attempt, v->devices[i].target);
        job_finish(&attempt);
        if (t && !targets_parse(j, t->name, targets))
            return false;
    }
    return targets->count > 0 || targets_parse(j, "opencl", targets);
}

static bool open_bundles(job *j, verification *v)
{
    const subject **subjects = JOB_NEW(j, const subject *, v->bundle_count);
    kgen_bundle **bundles = JOB_NEW(j, kgen_bundle *, v->bundle_count);
    for (size_t i = 0; i < v->bundle_count; i++)
        subjects[i] = v->bundles[i].subject;
    target_list targets = {0};
    if (!choose_targets(j, v, &targets) ||
        !subjects_open(j, subjects, v->bundle_count, targets, bundles))
        return false;
    for (size_t i = 0; i < v->bundle_count; i++)
        v->bundles[i].bundle = bundles[i];
    return true;
}

static void plan_case(job *j, verification *v, result r)
{
    for (uint64_t seed = v->first_seed; seed <= v->last_seed; seed++) {
        r.seed = (uint32_t)seed;
        r.name = seed ? job_format(j, "%s %" PRIu32, r.test->name, r.seed) : r.test->name;
        JOB_APPEND(j, v->results, v->result_count, r);
    }
}

static bool plan_cases(job *j, verification *v, const checked_bundle *b)
{
    const family *f = b->subject->family;
    const verify_case *cases = v->last_seed ? f->verify->random_cases : f->verify->cases;
    size_t count = v->last_seed ? f->verify->random_case_count : f->verify->case_count;
    if (v->last_seed && count == 0)
        warn_input(j, NOWHERE, "the family %s has no random cases", f->generator->name);
    if (!v->last_seed && f->list_cases) {
        cases = f->list_cases(j, b->bundle, &count);
        if (!cases)
            return false;
    }
    for (const kgen_device_info *d = v->devices; d < v->devices + v->device_count; d++)
        for (size_t i = 0; i < count; i++)
            if ((!b->suits || b->suits & d->device_class) &&
                (!cases[i].applies || cases[i].applies(b->bundle)))
                plan_case(j, v, (result){.bundle = b, .test = &cases[i], .device = d});
    return true;
}

static void check_statically(job *j, verification *v, const checked_bundle *b)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(b->bundle);
    for (size_t i = 0; i < manifest->artefact_count; i++) {
        const kgen_artefact *artefact = &manifest->artefacts[i];
        if (artefact->format != KGEN_FORMAT_HSACO)
            continue;
        result r = {.bundle = b,
                    .name = job_format(j, "code object %s", artefact->target),
                    .target = artefact->target,
                    .judge = "the manifest"};
        job check = {0};
        if (!hsaco_check(&check, manifest, artefact)) {
            r.status = STATUS_FAIL;
            r.message = text_as_utf8(j, job_format(j, "%s", check.error.cause));
        }
        job_finish(&check);
        JOB_APPEND(j, v->results, v->result_count, r);
    }
}

static bool plan(job *j, verification *v, const verify_options *options)
{
    json_t *saved = options->against ? saved_read(j, options->against) : NULL;
    bool ok = (saved || !options->against) && check_outputs(j, options) && read_time_limit(j, v) &&
              (!options->random || read_seeds(j, v, options->random)) &&
              choose_bundles(j, v, options) &&
              devices_find(j, v, options->devices, options->device_count) && open_bundles(j, v);
    for (size_t i = 0; ok && i < v->bundle_count; i++) {
        ok = plan_cases(j, v, &v->bundles[i]);
        check_statically(j, v, &v->bundles[i]);
    }
    if (ok && saved)
        saved_match(j, options->against, saved, v);
    json_decref(saved);
    return ok;
}

/* Comparing ----------------------------------------------------------------------------------- */

static void compare_with(job *j, result *r, digest other, const char *owner)
{
    r->compared = true;
    if (r->digest == other || r->status == STATUS_FAIL)
        return;
    r->status = STATUS_FAIL;
    r->message = job_format(j, "its digest is " DIGEST_FORMAT ", but %s has " DIGEST_FORMAT,
                            r->digest, owner, other);
}

static bool is_same_case(const result *a, const result *b)
{
    return a->bundle == b->bundle && a->test == b->test && a->seed == b->seed;
}

/* A saved digest says which of two devices is at fault. Without one, both fail. */
static void compare(job *j, const verification *v, result *r)
{
    if (r->digest && r->saved)
        compare_with(j, r, *r->saved, "the saved file");
    else if (r->digest)
        for (const result *other = v->results; other < v->results + v->result_count; other++)
            if (other != r && is_same_case(other, r) && other->digest)
                compare_with(j, r, other->digest, other->device->name);

    if (r->status == STATUS_PASS && !r->judge && !r->compared) {
        r->status = STATUS_SKIP;
        r->message = "it ran, but has no judge and no other digest to compare with";
    }
}

/* Concluding ---------------------------------------------------------------------------------- */

static bool conclude(job *j, const verification *v, const verify_options *options)
{
    size_t failed = results_with_status(v->results, v->result_count, STATUS_FAIL);
    if (failed > 0) {
        fail_run(j, "%zu of %zu checks failed", failed, v->result_count);
        return options->save && advise(j, "so no digests were saved to %s", options->save);
    }

    bool checked = false, met_saved = false;
    for (const result *r = v->results; r < v->results + v->result_count; r++) {
        checked |= r->device && r->status == STATUS_PASS;
        met_saved |= r->digest && r->saved;
    }
    if (!checked) {
        fail_run(j, "nothing was checked on any device");
        return advise(j, v->device_count ? "the report says why each case was skipped"
                                         : "none was found: install pocl-opencl-icd");
    }
    if (options->against && !met_saved) {
        fail_run(j, "%s has no case in common with this run", options->against);
        return advise(j, "verify the same specs, with the same settings, as when it was saved");
    }
    return true;
}

/* Digests are saved only from a run that passed. The JUnit file matters most when it did not. */
static bool stage_files(job *j, const verification *v, const verify_options *options, bool passed)
{
    FILE *junit = options->junit ? file_stage(j, options->junit) : NULL;
    FILE *save = options->save && passed ? file_stage(j, options->save) : NULL;
    if ((options->junit && !junit) || (options->save && passed && !save)) {
        files_discard(j);
        return false;
    }
    if (junit)
        report_junit(v, junit);
    if (save)
        saved_write(j, v, save);
    return true;
}

bool verify_command(job *j, const verify_options *options)
{
    verification v = {.fails_fast = options->fails_fast};
    bool ok = plan(j, &v, options) && results_execute(j, &v);
    if (ok) {
        for (size_t i = 0; i < v.result_count; i++)
            compare(j, &v, &v.results[i]);
        if (options->report)
            report_json(j, &v, options->report);
        else
            report_text(j, &v, stdout);
        fflush(stdout);
        bool passed = conclude(j, &v, options);
        ok = stage_files(j, &v, options, passed) && passed;
    }
    for (size_t i = 0; i < v.bundle_count; i++)
        kgen_bundle_close(v.bundles[i].bundle);
    return ok;
}
