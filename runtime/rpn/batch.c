#include "runtime/rpn/bundle.h"

_Static_assert(sizeof(kgen_rpn_state) == 1040, "Knowledge3D's layout");

/* Instances number the items of a pool in 32 bits. */
static uint32_t items_in(const kgen_buffer *buffer, size_t item_bytes)
{
    size_t count = buffer ? kgen_buffer_size(buffer) / item_bytes : 0;
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

kgen_status kgen_rpn_run_batch(kgen_stream *stream, kgen_program *program,
                               const kgen_rpn_batch *batch, kgen_error *error)
{
    kgen_kernel *kernel;
    kgen_status status = rpn_bundle_check(kgen_program_bundle(program), "drop_in", error);
    if (status == KGEN_OK)
        status = kgen_program_kernel(program, "modular_rpn_batch_kernel", NULL, &kernel, error);
    if (status != KGEN_OK || batch->count == 0)
        return status;
    uint32_t instances = items_in(batch->instances, sizeof(kgen_rpn_instance));
    uint32_t states = items_in(batch->states, sizeof(kgen_rpn_state));
    if (instances < batch->count || states < batch->count)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "cannot run %zu instances: `instances` holds %u, and `states` %u",
                         batch->count, instances, states);

    /* The kernel reads nothing from a pool without items, so any buffer can stand for it. */
    const kgen_buffer *other = batch->instances;
    kgen_argument arguments[] = {kgen_pass_buffer(batch->opcodes ? batch->opcodes : other),
                                 kgen_pass_u32(items_in(batch->opcodes, sizeof(uint16_t))),
                                 kgen_pass_buffer(batch->scalars ? batch->scalars : other),
                                 kgen_pass_u32(items_in(batch->scalars, sizeof(float))),
                                 kgen_pass_buffer(batch->vectors ? batch->vectors : other),
                                 kgen_pass_u32(items_in(batch->vectors, RPN_LANES * sizeof(float))),
                                 kgen_pass_buffer(batch->instances),
                                 kgen_pass_buffer(batch->states),
                                 kgen_pass_u32((uint32_t)batch->count)};
    size_t group_size = kgen_kernel_describe(kernel)->group_size[0];
    if (group_size == 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE, "the bundle is damaged\ngenerate it again");
    kgen_grid grid = {.groups = {(uint32_t)((batch->count + group_size - 1) / group_size)}};
    return kgen_launch(stream, kernel, grid, arguments, sizeof arguments / sizeof arguments[0],
                       error);
}
