#include <kgen/vecadd.h>

#include <string.h>

static kgen_status check_buffer(const char *name, const kgen_buffer *buffer, size_t count,
                                kgen_error *error)
{
    size_t held = buffer ? kgen_buffer_size(buffer) / sizeof(float) : 0;
    if (held >= count)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "cannot add %zu floats: `%s` holds only %zu",
                     count, name, held);
}

static kgen_status count_groups(const kgen_schedule *schedule, size_t count, uint32_t *groups,
                                kgen_error *error)
{
    int64_t items = schedule ? kgen_schedule_macro(schedule, "GROUP_SIZE", 0) : 0;
    int64_t vectors = schedule ? kgen_schedule_macro(schedule, "VECTORS_PER_ITEM", 0) : 0;
    if (items < 1 || items > UINT16_MAX || vectors < 1 || vectors > UINT16_MAX)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle has no usable schedule\ngenerate it again");
    uint64_t group_floats = 4 * items * vectors;
    uint64_t needed = (count + group_floats - 1) / group_floats;
    if (needed > INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%zu floats need more groups than a launch can have\n"
                         "raise schedule.group_size or schedule.vectors_per_item",
                         count);
    *groups = (uint32_t)needed;
    return KGEN_OK;
}

kgen_status kgen_vecadd(kgen_stream *stream, kgen_program *program, const kgen_schedule *schedule,
                        const kgen_buffer *a, const kgen_buffer *b, kgen_buffer *sum, size_t count,
                        kgen_error *error)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(program));
    if (strcmp(manifest->family, "vecadd") != 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE, "the bundle %s is of the family %s, not vecadd",
                         manifest->name, manifest->family);
    if (!schedule)
        schedule = kgen_program_schedule(program);

    kgen_grid grid = {0};
    kgen_kernel *kernel;
    kgen_status status = check_buffer("a", a, count, error);
    if (status == KGEN_OK)
        status = check_buffer("b", b, count, error);
    if (status == KGEN_OK)
        status = check_buffer("sum", sum, count, error);
    if (status == KGEN_OK)
        status = count_groups(schedule, count, &grid.groups[0], error);
    if (status == KGEN_OK)
        status = kgen_program_kernel(program, "vecadd", schedule, &kernel, error);
    if (status != KGEN_OK)
        return status;
    kgen_argument arguments[] = {kgen_pass_buffer(a), kgen_pass_buffer(b), kgen_pass_buffer(sum),
                                 kgen_pass_u64(count)};
    return kgen_launch(stream, kernel, grid, arguments, sizeof arguments / sizeof arguments[0],
                       error);
}
