#include "runtime/rpn/bundle.h"

kgen_status kgen_rpn_describe(const kgen_bundle *bundle, kgen_rpn_columns *columns,
                              kgen_error *error)
{
    *columns = (kgen_rpn_columns){0};
    kgen_status status = rpn_bundle_check(bundle, NULL, error);
    const kgen_parameter *inputs =
        kgen_bundle_parameter(bundle, "programs.inputs", KGEN_PARAMETER_TEXTS, 0);
    const kgen_parameter *outputs =
        kgen_bundle_parameter(bundle, "programs.outputs", KGEN_PARAMETER_TEXTS, 0);
    if (status == KGEN_OK && inputs && outputs)
        *columns = (kgen_rpn_columns){inputs->texts, inputs->count, outputs->texts, outputs->count};
    return status;
}

static kgen_status check_columns(const char *name, const kgen_buffer *buffer, size_t count,
                                 size_t stride, size_t rows, kgen_error *error)
{
    if (count == 0 || rows == 0)
        return KGEN_OK;
    if (stride < rows)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the stride of `%s`, %zu, is less than the %zu rows", name, stride, rows);
    size_t held = buffer ? kgen_buffer_size(buffer) / sizeof(float) : 0;
    if (held >= rows && (held - rows) / stride >= count - 1)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "`%s` holds %zu floats: too few for %zu columns of %zu rows, %zu apart", name,
                     held, count, rows, stride);
}

static kgen_status count_groups(const kgen_bundle *bundle, const kgen_kernel *kernel, size_t rows,
                                uint32_t *groups, kgen_error *error)
{
    const kgen_parameter *held =
        kgen_bundle_parameter(bundle, "programs.rows_per_item", KGEN_PARAMETER_INTEGERS, 1);
    size_t group_rows =
        held ? (size_t)(uint8_t)held->integers[0] * kgen_kernel_describe(kernel)->group_size[0] : 0;
    if (group_rows == 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE, "the bundle is damaged\ngenerate it again");
    if (rows / group_rows >= INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%zu rows are too many for one launch", rows);
    *groups = (uint32_t)((rows + group_rows - 1) / group_rows);
    return KGEN_OK;
}

kgen_status kgen_rpn_evaluate(kgen_stream *stream, kgen_program *program, const kgen_buffer *inputs,
                              size_t input_stride, kgen_buffer *outputs, size_t output_stride,
                              size_t rows, kgen_error *error)
{
    const kgen_bundle *bundle = kgen_program_bundle(program);
    kgen_rpn_columns columns;
    kgen_status status = rpn_bundle_check(bundle, "compiled", error);
    if (status == KGEN_OK)
        status = kgen_rpn_describe(bundle, &columns, error);
    if (status != KGEN_OK)
        return status;
    if (columns.output_count == 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle %s has no programs\nadd them under the spec's `programs`",
                         kgen_bundle_manifest(bundle)->name);
    if (columns.input_count > 0 && inputs == outputs && rows > 0)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "`inputs` and `outputs` are the same buffer");

    kgen_kernel *kernel;
    kgen_grid grid = {0};
    status = check_columns("inputs", inputs, columns.input_count, input_stride, rows, error);
    if (status == KGEN_OK)
        status =
            check_columns("outputs", outputs, columns.output_count, output_stride, rows, error);
    if (status == KGEN_OK)
        status = kgen_program_kernel(program, "rpn_compiled", NULL, &kernel, error);
    if (status == KGEN_OK)
        status = count_groups(bundle, kernel, rows, &grid.groups[0], error);
    if (status != KGEN_OK || rows == 0)
        return status;
    kgen_argument arguments[] = {kgen_pass_buffer(columns.input_count ? inputs : outputs),
                                 kgen_pass_u64(input_stride), kgen_pass_buffer(outputs),
                                 kgen_pass_u64(output_stride), kgen_pass_u64(rows)};
    return kgen_launch(stream, kernel, grid, arguments, sizeof arguments / sizeof arguments[0],
                       error);
}
