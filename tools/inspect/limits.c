#include "tools/inspect/limits.h"

#include "tools/inspect/figures.h"
#include "tools/inspect/selection.h"
#include "tools/subject/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_BREACHES_SHOWN = 12 };

typedef struct {
    job *job;
    const spec *spec;
    kgen_manifest manifest; /* of the kernels and targets that the limits are for */
    int64_t most[FIGURE_COUNT];
    const char *breaches; /* a line each */
    size_t breach_count;
    location first_breached;
} checker;

static const char *key_of(job *j, figure f)
{
    return job_format(j, "limits.%s", figure_names[f]);
}

/* A bundle may hold anything under these names. */
static const kgen_parameter *entry(const spec *s, const char *name, kgen_parameter_type type)
{
    const kgen_parameter *p = spec_parameter(s, name);
    return p && p->type == type && p->count > 0 ? p : NULL;
}

static bool fail_at(const checker *c, const char *key)
{
    c->job->error.where = spec_where(c->spec, key);
    return false;
}

/* A schedule that is meant only for CPUs is compiled for GPUs too, but is not what they run. */
static void drop_cpu_kernels(job *j, kgen_manifest *manifest)
{
    kgen_kernel_info *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        const kgen_schedule *schedule = schedule_named(manifest, manifest->kernels[i].schedule);
        if (!schedule || schedule->suits != KGEN_CLASS_CPU)
            JOB_APPEND(j, kept, count, manifest->kernels[i]);
    }
    manifest->kernels = kept;
    manifest->kernel_count = count;
}

static bool narrow(checker *c)
{
    job *j = c->job;
    const kgen_parameter *kernels = entry(c->spec, "limits.kernels", KGEN_PARAMETER_TEXTS);
    const kgen_parameter *targets = entry(c->spec, "limits.targets", KGEN_PARAMETER_TEXTS);
    if (kernels && !manifest_keep_kernels(j, &c->manifest, kernels->texts, kernels->count))
        return fail_at(c, kernels->name);
    drop_cpu_kernels(j, &c->manifest);
    target_list named = {0};
    for (size_t i = 0; targets && i < targets->count; i++)
        if (!targets_parse(j, targets->texts[i], &named))
            return fail_at(c, targets->name);
    if (targets)
        manifest_keep_targets(j, &c->manifest, named);
    if (c->manifest.artefact_count == 0)
        warn_input(j, spec_where(c->spec, "limits.targets"),
                   "no limit is checked, since none of these targets is generated");
    return true;
}

static void note_breach(checker *c, const target_figures *t, const kernel_figures *k, figure f)
{
    job *j = c->job;
    if (c->breach_count == 0)
        c->first_breached = spec_where(c->spec, key_of(j, f));
    if (c->breach_count++ < MOST_BREACHES_SHOWN)
        c->breaches = job_format(j, "%s\n  %s on %s has %s %" PRId64 ", but the limit is %" PRId64,
                                 c->breaches, kernel_caption(j, k->kernel), t->target->name,
                                 figure_names[f], k->figures[f], c->most[f]);
}

/* Returns whether every kernel's figure was known. */
static bool check_figure(checker *c, const target_figures *t, figure f)
{
    bool known = true;
    for (const kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++)
        if (k->figures[f] == UNKNOWN || k->measured_for != t->target)
            known = false;
        else if (k->figures[f] > c->most[f])
            note_breach(c, t, k, f);
    return known;
}

static bool report_unchecked(const checker *c, const target_figures *t, const char *names,
                             json_t *unchecked)
{
    job *j = c->job;
    const kgen_parameter *policy = entry(c->spec, "limits.unchecked", KGEN_PARAMETER_TEXTS);
    const char *message = job_format(j, "the limit on %s cannot be checked for %s: %s", names,
                                     t->target->name, t->unknown);
    if (policy && strcmp(policy->texts[0], "fail") == 0) {
        fail_run(j, "%s", message);
        advise(j, "%slist the other targets in limits.targets",
               t->target->format == KGEN_FORMAT_PTX ? "set KGEN_PTXAS to a ptxas for it, or " : "");
        return fail_at(c, policy->name);
    }
    warn_input(j, (location){.file = c->spec->file}, "%s", message);
    json_array_append_new(unchecked,
                          json_pack("{ss ss ss}", "bundle", c->spec->name, "target",
                                    t->target->name, "message", text_as_utf8(j, message)));
    return true;
}

static bool check_target(checker *c, const target_figures *t, json_t *unchecked)
{
    const char *names = NULL;
    for (figure f = 0; f < FIGURE_COUNT; f++)
        if (c->most[f] != UNKNOWN && !check_figure(c, t, f))
            names =
                names ? job_format(c->job, "%s and %s", names, figure_names[f]) : figure_names[f];
    return !names || report_unchecked(c, t, names, unchecked);
}

/* For a command that the user may paste. */
static const char *shell_word(job *j, const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-./", *at)))
        at++;
    if (!*at)
        return word;
    text_stream text;
    FILE *out = text_open(j, &text);
    for (at = word; *at; at++)
        fprintf(out, *at == '\'' ? "'\\%c'" : "%c", *at);
    return job_format(j, "'%s'", text_close(j, &text));
}

static bool fail_breaches(const checker *c)
{
    job *j = c->job;
    size_t hidden = c->breach_count - MOST_BREACHES_SHOWN;
    fail_run(j, "%s exceeds its limits:%s%s", c->spec->name, c->breaches,
             c->breach_count > MOST_BREACHES_SHOWN ? job_format(j, "\n  and %zu more", hidden)
                                                   : "");
    j->error.where = c->first_breached;
    return advise(j,
                  "`kgen inspect %s` shows every kernel; limits.kernels and limits.targets say "
                  "which are held to the limits",
                  shell_word(j, c->spec->file));
}

bool limits_check(job *j, const spec *s, const kgen_manifest *manifest, json_t *unchecked)
{
    checker c = {j, s, *manifest, .breaches = ""};
    bool limited = false;
    for (figure f = 0; f < FIGURE_COUNT; f++) {
        const kgen_parameter *p = entry(s, key_of(j, f), KGEN_PARAMETER_INTEGERS);
        c.most[f] = p ? p->integers[0] : UNKNOWN;
        limited |= p != NULL;
    }
    if (!limited)
        return true;
    if (!narrow(&c))
        return false;
    const target_figures *targets =
        figures_gather(j, &c.manifest, (figures_request){.prefers_ptxas = true});
    for (size_t i = 0; targets && i < c.manifest.artefact_count; i++)
        if (!check_target(&c, &targets[i], unchecked))
            return false;
    return targets && (c.breach_count == 0 || fail_breaches(&c));
}
