#include "tools/inspect/report.h"

#include "gen/build/signature.h"
#include "tools/inspect/selection.h"
#include "tools/subject/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* JSON ----------------------------------------------------------------------------------------- */

static json_t *number_or_null(int64_t number)
{
    return number == UNKNOWN ? json_null() : json_integer(number);
}

static json_t *describe_arguments(job *j, const kgen_kernel_info *kernel)
{
    static const char *const passings[] = {[KGEN_PASS_VALUE] = "value",
                                           [KGEN_PASS_INPUT] = "input",
                                           [KGEN_PASS_BUFFER] = "buffer",
                                           [KGEN_PASS_LOCAL] = "local"};
    json_t *list = json_array();
    for (size_t i = 0; i < kernel->argument_count; i++) {
        const kgen_argument_info *a = &kernel->arguments[i];
        json_array_append_new(list, json_pack("{ss ss ss}", "name", a->name, "passing",
                                              passings[a->passing], "type", type_text(j, a->type)));
    }
    return list;
}

static json_t *describe_occupancy(const kernel_figures *k)
{
    occupancy o;
    if (!figures_occupancy(k, &o))
        return NULL;
    return json_pack("{sf si si si ss}", "share", (double)o.waves / o.most_waves, "groups",
                     (int)o.groups, "group_items", (int)o.group_items, "waves", (int)o.waves,
                     "limited_by", o.limited_by);
}

static json_t *describe_operations(job *j, const target *t, const kernel_figures *k)
{
    if (!k->assembly)
        return NULL;
    size_t counts[OPERATION_KINDS], total = operations_count(j, t->format, k->assembly, counts);
    json_t *operations = json_pack("{sI}", "total", (json_int_t)total);
    for (size_t i = 0; i < OPERATION_KINDS; i++)
        json_object_set_new(operations, operation_kind_name(i),
                            json_integer((json_int_t)counts[i]));
    return operations;
}

static json_t *describe_kernel(job *j, const target_figures *t, const kernel_figures *k)
{
    const uint32_t *size = k->kernel->group_size;
    json_t *group = size[0] ? json_pack("[iii]", (int)size[0], (int)size[1], (int)size[2]) : NULL;
    json_t *result = json_pack("{ss ss? ss ss so so?}", "kernel", k->kernel->name, "schedule",
                               k->kernel->schedule, "target", t->target->name, "symbol", k->symbol,
                               "arguments", describe_arguments(j, k->kernel), "group_size", group);
    for (figure f = 0; f < FIGURE_COUNT; f++)
        json_object_set_new(result, figure_names[f], number_or_null(k->figures[f]));
    json_object_update_new(
        result, json_pack("{so so so? so? ss? ss? ss?}", "scalar_registers",
                          number_or_null(k->scalar_registers), "scalar_spills",
                          number_or_null(k->scalar_spills), "occupancy", describe_occupancy(k),
                          "operations", describe_operations(j, t->target, k), "measured_by",
                          k->source, "measured_for", k->source ? k->measured_for->name : NULL,
                          "note", text_as_utf8(j, t->unknown)));
    return result;
}

void figures_describe(job *j, const target_figures *targets, size_t count, json_t *results)
{
    for (const target_figures *t = targets; t < targets + count; t++)
        for (size_t i = 0; i < t->kernel_count; i++)
            json_array_append_new(results, describe_kernel(j, t, &t->kernels[i]));
}

/* Text ----------------------------------------------------------------------------------------- */

static void print_signatures(job *j, const kgen_manifest *manifest)
{
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        size_t first = 0;
        while (strcmp(manifest->kernels[first].name, manifest->kernels[i].name) != 0)
            first++;
        if (first == i)
            printf("%s\n", kernel_signature(j, &manifest->kernels[i]));
    }
}

static const char *number_text(job *j, int64_t number)
{
    return number == UNKNOWN ? "?" : job_format(j, "%" PRId64, number);
}

static void print_resources(job *j, const target_figures *t, int width)
{
    printf("  %-*s %6s %9s %7s %9s %7s  %s\n", width, "kernel (schedule)", "group", "registers",
           "spill B", "scratch B", "local B", "occupancy");
    for (const kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++) {
        const uint32_t *size = k->kernel->group_size;
        uint32_t items = size[0] * MAX(size[1], 1) * MAX(size[2], 1);
        printf("  %-*s %6s %9s %7s %9s %7s  ", width, kernel_caption(j, k->kernel),
               items ? number_text(j, items) : "any", number_text(j, k->figures[REGISTERS]),
               number_text(j, k->figures[SPILL_BYTES]), number_text(j, k->figures[SCRATCH_BYTES]),
               number_text(j, k->figures[LOCAL_BYTES]));
        occupancy o;
        if (figures_occupancy(k, &o))
            printf("%3.0f%%: %u x %u, limited by %s\n", 100.0 * o.waves / o.most_waves, o.groups,
                   o.group_items, o.limited_by);
        else
            puts("?");
    }
}

static void print_operations(job *j, const target_figures *t, int width)
{
    static const char *const titles[OPERATION_KINDS] = {
        "add", "mul", "fma", "div", "atomic", "load", "store", "barrier", "branch", "other"};
    printf("  %-*s %6s", width, "instructions", "all");
    for (size_t i = 0; i < OPERATION_KINDS; i++)
        printf(" %7s", titles[i]);
    for (const kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++) {
        if (!k->assembly)
            continue;
        size_t counts[OPERATION_KINDS];
        printf("\n  %-*s %6zu", width, kernel_caption(j, k->kernel),
               operations_count(j, t->target->format, k->assembly, counts));
        for (size_t i = 0; i < OPERATION_KINDS; i++)
            printf(" %7zu", counts[i]);
    }
    putchar('\n');
}

void figures_print(job *j, const kgen_manifest *manifest, const target_figures *targets)
{
    size_t width = strlen("kernel (schedule)");
    for (size_t i = 0; i < manifest->kernel_count; i++)
        width = MAX(width, strlen(kernel_caption(j, &manifest->kernels[i])));
    print_signatures(j, manifest);
    for (const target_figures *t = targets; t < targets + manifest->artefact_count; t++) {
        const kernel_figures *first = t->kernel_count ? t->kernels : &(kernel_figures){0};
        printf("\n%s", t->target->name);
        if (first->source)
            printf(", according to %s%s", strcmp(first->source, "ptxas") == 0 ? "" : "the ",
                   first->source);
        printf(t->unknown ? ": %s\n" : "\n", t->unknown);
        if (first->source)
            print_resources(j, t, (int)width);
        if (first->assembly)
            print_operations(j, t, (int)width);
    }
}
