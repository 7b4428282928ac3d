/* The kernels that take a work-item to each link that ends at a boundary. `links` holds two words
 * for each: its cell's row, and its cell's x with the direction that arrives. */
#include "lbm/arguments.h"
#include "lbm/cell.h"

KGEN_INLINE cell cell_of_link(const flow *box, __global const uint *link)
{
    const cell p = {{link[1] & ((1 << LINK_DIRECTION_SHIFT) - 1),
                     AXES == 2 ? link[0] : link[0] % box->size[1],
                     AXES == 2 ? 0 : link[0] / box->size[1]}};
    return p;
}

/* What receive() makes of the population that was pulled in one direction. */
KGEN_INLINE real receive_one(const view *v, uint touched, uint mark, int direction, sent pulled)
{
    const outflow out = measure_outflow(v, touched);
    const sent opposed = mark > MARK_SOLID ? arriving(v, OPPOSITE[direction], 0) : 0;
    sent arrived[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        arrived[i] = i == direction ? pulled : opposed;
    real f[DIRECTIONS], received = 0;
    receive(v, &out, touched, mark, arrived, f);
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        received = i == direction ? f[i] : received;
    return received;
}

/* What will arrive along each link in the coming step. With `exchange`, what left along it is
 * added, which makes the momentum that the boundary takes. */
FIELD_KERNEL lbm_follow_links(__global const word *restrict grid,
                              __global const uint *restrict links, __global real *restrict arrivals,
                              uint link_count, uint exchange, FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    const size_t n = get_global_id(0);
    if (n >= link_count)
        return;
    const view v = {&box, cell_of_link(&box, links + 2 * n), (__global const stored *)grid};
    const int direction = links[2 * n + 1] >> LINK_DIRECTION_SHIFT;
    const uint touched = faces_touched(&box, v.p);
    const uint segment = segment_mark(&box, v.p);
    const sent pulled = arriving(&v, direction, touched);
    const uint mark = cell_mark(&box, segment, v.p);
    real arrival = RECEIVE(pulled);
    if (touched & (INLET_FACES | OUTLET_FACES) || mark > MARK_SOLID)
        arrival = receive_one(&v, touched, mark, direction, pulled);
    if (exchange || PUSH_IS_PATCHED)
        arrival = pushed_by_walls(&box, direction, touched, arrival);
    arrivals[n] = exchange ? left_here(&v, OPPOSITE[direction]) + arrival : arrival;
}

#if !MOMENTS
/* Puts the arrivals where a step in place will find them. The shifts are those after the step.
 * The last links come first, as the cache still holds what they were read from. */
FIELD_KERNEL lbm_patch_links(__global word *restrict grid, __global const uint *restrict links,
                             __global const real *restrict arrivals, uint link_count,
                             FLOW_ARGUMENTS)
{
    DECLARE_FLOW(true);
    const size_t n = link_count - 1 - get_global_id(0);
    if (get_global_id(0) < link_count)
        store_value(&box, (__global stored *)grid, links[2 * n + 1] >> LINK_DIRECTION_SHIFT,
                    cell_of_link(&box, links + 2 * n), narrow(arrivals[n]));
}
#endif
