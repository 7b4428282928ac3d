/* The kernels that move layers to and from the host's forms. `fields` holds the layers' density,
 * then their velocity. A work-item takes a cell. */
#include "lbm/arguments.h"

KGEN_INLINE size_t cells_in(const flow *box, uint layers)
{
    return (size_t)box->size[0] * (AXES == 2 ? 1 : box->size[1]) * layers;
}

KGEN_INLINE cell nth_cell(const flow *box, uint first_layer, size_t n)
{
    const uint row = (uint)(n / box->size[0]), rows = AXES == 2 ? 1 : box->size[1];
    cell p = {{(uint)(n - (size_t)row * box->size[0]), row % rows}};
    p.at[LAST_AXIS] = first_layer + row / rows;
    return p;
}

KGEN_INLINE void set_cell(const flow *box, __global const real *fields, __global stored *grid,
                          uint first_layer, uint layer_count)
{
    const size_t n = get_global_id(0), cells = cells_in(box, layer_count);
    if (n >= cells)
        return;
    const cell p = nth_cell(box, first_layer, n);
    real state[1 + AXES] = {fields[n]}, f[DIRECTIONS], values[VALUES];
    KGEN_UNROLL
    for (int axis = 0; axis < AXES; axis++)
        state[1 + axis] = fields[cells + AXES * n + axis];
    equilibrium(f, state, box->rates);
#if MOMENTS
    take_moments(values, f);
#endif
    const bool solid = mark_of(box, p) == MARK_SOLID;
    KGEN_UNROLL
    for (int i = 0; i < VALUES; i++)
        values[i] = solid ? 0 : MOMENTS ? values[i] : f[i];
    store(box, grid, p, values);
}

/* The density, then the velocity. */
KGEN_INLINE void state_of(const flow *box, __global const stored *grid, cell p, real *state)
{
    real f[DIRECTIONS];
    load(box, grid, p, f);
    unfold(f);
    density_and_velocity(state, f, box->rates);
    const bool solid = mark_of(box, p) == MARK_SOLID;
    KGEN_UNROLL
    for (int k = 0; k <= AXES; k++)
        state[k] = solid ? k == 0 : state[k];
}

KGEN_INLINE void get_cell(const flow *box, __global const stored *grid, __global real *fields,
                          uint first_layer, uint layer_count)
{
    const size_t n = get_global_id(0), cells = cells_in(box, layer_count);
    if (n >= cells)
        return;
    real state[1 + AXES];
    state_of(box, grid, nth_cell(box, first_layer, n), state);
    fields[n] = state[0];
    KGEN_UNROLL
    for (int axis = 0; axis < AXES; axis++)
        fields[cells + AXES * n + axis] = state[1 + axis];
}

FIELD_KERNEL lbm_set_layers(__global const real *restrict fields, __global word *restrict grid,
                            FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    set_cell(&box, fields, (__global stored *)grid, first_layer, layer_count);
}

FIELD_KERNEL lbm_get_layers(__global const word *restrict grid, __global real *restrict fields,
                            FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    get_cell(&box, (__global const stored *)grid, fields, first_layer, layer_count);
}

/* Twice the kinetic energy, as [layer][lane]. A lane adds up every so many cells of its layer. */
FIELD_KERNEL lbm_energy(__global const word *restrict grid, __global real *restrict fields,
                        uint lanes, FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    const size_t n = get_global_id(0);
    if (n >= (size_t)lanes * layer_count)
        return;
    real sum = 0;
    for (uint y = 0; y < (AXES == 2 ? 1 : box.size[1]); y++)
        for (cell p = {{(uint)(n % lanes), y}}; p.at[0] < box.size[0]; p.at[0] += lanes) {
            p.at[LAST_AXIS] = first_layer + (uint)(n / lanes);
            real state[1 + AXES], squared = 0;
            state_of(&box, (__global const stored *)grid, p, state);
            KGEN_UNROLL
            for (int axis = 0; axis < AXES; axis++)
                squared = fma(state[1 + axis], state[1 + axis], squared);
            sum = fma(state[0], squared, sum);
        }
    fields[n] = sum;
}

#if !MOMENTS
/* Copies layers between a grid that has slid and the start of `fields`, where they lie as in one
 * that has not. */
FIELD_KERNEL lbm_copy_layers(__global word *restrict grid, __global word *restrict fields,
                             uint outwards, FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    const size_t n = get_global_id(0);
    if (n >= cells_in(&box, layer_count))
        return;
    const cell p = nth_cell(&box, first_layer, n);
    const uint row = row_of(&box, nth_cell(&box, 0, n));
    for (int i = 0; i < VALUES; i++) {
        __global stored *copy = PLACE(, &box, (__global stored *)fields, i, p.at[0], row);
        if (outwards)
            *copy = load_value(&box, (__global stored *)grid, i, p);
        else
            store_value(&box, (__global stored *)grid, i, p, *copy);
    }
}
#endif
