#include "gen/kernel/findings.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_ERRORS = 10, MOST_WARNINGS = 20 };

#define NO_IMAGES "images and samplers are not supported", "pass a __global pointer, and index it"
#define FIXED_POINT \
    "add integers in fixed point, or write a partial sum for each group and add those in order"

typedef struct {
    const char *pattern; /* for fnmatch(), on a finding's text */
    const char *cause;   /* NULL keeps the text */
    const char *remedy;
    enum { ALWAYS_AN_ERROR, AN_ERROR_IF_STRICT, A_WARNING_IF_STRICT } weight;
} explanation;

static const explanation hazards[] = {
    {"cast", "this conversion to an integer may overflow, and devices then differ",
     "use convert_int_sat() or its like, or clamp() the value first", A_WARNING_IF_STRICT},
    {"float-atomic", "an atomic on floats gives bits that depend on the order of work-items",
     FIXED_POINT, A_WARNING_IF_STRICT},
    {"atomic-order", "the value that this atomic returns depends on the order of work-items",
     "results are the same everywhere only if they do not depend on it, as after sorting",
     A_WARNING_IF_STRICT},
    {"loose-arithmetic", "a pragma lets the compiler fuse or reorder this arithmetic",
     "remove it and write fma(), or set math: fast", AN_ERROR_IF_STRICT},
    {"division",
     "NVIDIA's OpenCL may fuse this division with its sum, which changes a result whose quotient "
     "is subnormal or overflows",
     "multiply by the reciprocal, which is exact: x * 0.25f for x / 4", A_WARNING_IF_STRICT},
    {"assembly", "inline assembly is not supported", "write it in OpenCL C", ALWAYS_AN_ERROR},
    {"recursion", "OpenCL C has no recursion", "write a loop", ALWAYS_AN_ERROR},
    {"undefined", "this function is declared, but defined nowhere",
     "define it, or #include the file that does: nothing is linked", ALWAYS_AN_ERROR},
};

static const explanation errors[] = {
    {"*'printf'*", "printf is not supported", "write the values to a buffer", ALWAYS_AN_ERROR},
    {"*'*image[123]d_*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*'*sampler_t'*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*'read_image*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*'write_image*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*'get_image_*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*undeclared*'CLK_*", NO_IMAGES, ALWAYS_AN_ERROR},
    {"*'*half*'*", NULL, "half is for storage: use vload_half() and vstore_half()",
     ALWAYS_AN_ERROR},
    {"*call to 'atom*", NULL, "atomics take integers; for floats, " FIXED_POINT, ALWAYS_AN_ERROR},
    {"*cannot find the included file*", NULL,
     "list its folder under 'include'; there is no C library on a device", ALWAYS_AN_ERROR},
    {"use of undeclared identifier '[A-Z]*", NULL,
     "if it is a constant, give it under 'constants', or with --set constants.NAME=VALUE",
     ALWAYS_AN_ERROR},
    {"*", NULL, NULL, ALWAYS_AN_ERROR},
};

static const explanation *explain(const explanation *table, size_t count, const char *text)
{
    while (--count > 0 && fnmatch(table->pattern, text, 0) != 0)
        table++;
    return table;
}

/* Without the quotes of an #error, and with OpenCL's functions under the names that users know. */
static const char *plain_text(job *j, const char *text)
{
    static const char prefix[] = "kgen_cl_";
    size_t length = strlen(text);
    bool quoted = length > 1 && text[0] == '"' && text[length - 1] == '"';
    char *plain = quoted ? job_copy(j, text + 1, length - 2) : job_copy(j, text, length);
    for (char *at = plain; (at = strstr(at, prefix));)
        memmove(at, at + strlen(prefix), strlen(at + strlen(prefix)) + 1);
    return plain;
}

/* False for what the user need not hear of. */
static bool interpret(job *j, const user_source *source, const finding *f, bool strict,
                      diagnostic *d)
{
    *d = (diagnostic){.where = f->where, .cause = plain_text(j, f->text)};
    bool users = user_source_locate(source, &d->where), hazard = strcmp(f->kind, "hazard") == 0;
    if (strcmp(f->kind, "warning") == 0)
        return users;
    const explanation *e = hazard ? explain(hazards, COUNT_OF(hazards), f->text)
                                  : explain(errors, COUNT_OF(errors), f->text);
    d->kind = e->weight == A_WARNING_IF_STRICT ? FAULT_NONE : FAULT_INPUT;
    d->cause = e->cause ? e->cause : d->cause;
    d->remedy = e->remedy;
    if (d->kind == FAULT_INPUT && f->schedule)
        d->cause = job_format(j, "%s (under the schedule %s)", d->cause, f->schedule);
    return hazard ? users && (strict || e->weight == ALWAYS_AN_ERROR) : d->where.line > 0;
}

typedef struct {
    diagnostic items[MOST_WARNINGS + 1];
    size_t count;
} report;

static void add_once(report *r, size_t most, const diagnostic *d)
{
    for (const diagnostic *old = r->items; old < r->items + r->count; old++)
        if (old->where.line == d->where.line && strcmp(old->where.file, d->where.file) == 0 &&
            (d->kind == FAULT_INPUT || strcmp(old->cause, d->cause) == 0))
            return;
    if (r->count < most)
        r->items[r->count++] = *d;
}

static bool fail_with(job *j, const report *r)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    fputs(r->items[0].remedy ? r->items[0].remedy : r->count > 1 ? "more errors follow" : "", out);
    fputc('\n', out);
    for (size_t i = 1; i < r->count; i++)
        diagnostic_print(&r->items[i], out);
    const char *remedy = text_close(j, &text);
    fail_input(j, r->items[0].where, "%s", r->items[0].cause);
    return text.size > 1 && advise(j, "%.*s", (int)text.size - 1, remedy);
}

bool findings_report(job *j, const spec *s, const user_source *source, const finding *findings,
                     size_t count)
{
    bool strict = strcmp(spec_parameter(s, "math")->texts[0], "strict") == 0;
    report faults = {0}, warnings = {0};
    for (const finding *f = findings; f < findings + count; f++) {
        diagnostic d;
        if (!interpret(j, source, f, strict, &d))
            continue;
        if (d.kind == FAULT_NONE)
            add_once(&warnings, MOST_WARNINGS + 1, &d);
        else
            add_once(&faults, MOST_ERRORS, &d);
    }
    if (faults.count > 0)
        return fail_with(j, &faults);
    if (warnings.count > MOST_WARNINGS)
        warnings.items[MOST_WARNINGS] = (diagnostic){.where.file = source->files[0]->path,
                                                     .cause = "further warnings are left out"};
    for (size_t i = 0; j->warn && i < warnings.count; i++)
        j->warn(&warnings.items[i]);
    return true;
}
