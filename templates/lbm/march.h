/* Several steps a sweep. A work-group marches up its strip, a work-item to a column, carrying
 * STEPS_PER_SWEEP time levels at once, each a row behind the one before. Only the first level reads
 * the grid and only the last one writes it. Between levels, populations move sideways through local
 * memory and upwards by waiting in registers.
 *
 * Each level spoils one more column at either side, and needs one more row at either end, so
 * neighbouring groups overlap. Every cell goes through the operations of step_cell(), so the bits
 * are those of single steps. */
#include "lbm/grid.h"

#if REACH != 1 || GROUP_ITEMS - STRIP_COLUMNS < 2 * (STEPS_PER_SWEEP - 1)
#error "the halo must cover a column for each level after the first"
#endif

#define HALO_COLUMNS ((GROUP_ITEMS - STRIP_COLUMNS) / 2)
#define LEAD_ROWS (STEPS_PER_SWEEP - 1)

/* One direction's populations on their way sideways, with a spare column at each end. Exchanges
 * alternate between two sets of these, so one barrier serves each. */
typedef float lane_row[GROUP_ITEMS + 2];

/* What a level has sent to rows that the next level has yet to reach. Only the entries that the
 * code touches take registers. */
typedef struct {
    float next[DIRECTIONS];  /* CY >= 0: for the row that the next level takes on the next turn */
    float later[DIRECTIONS]; /* CY > 0: for the row after that */
} queue;

/* Streams f, which one level has just made for some row, and replaces it with all that arrives in
 * the row below. */
KGEN_INLINE void stream(const flow *box, __local lane_row *lanes, queue *waiting, bool near_wall,
                        walls at, float *f)
{
    const uint lane = (uint)get_local_id(0) + 1;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        if (CX[i] != 0)
            lanes[SIDEWAYS_SLOT[i]][lane] = f[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    float leaving[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        leaving[i] = f[i];
        const float arriving = CX[i] == 0 ? f[i] : lanes[SIDEWAYS_SLOT[i]][(int)lane - CX[i]];
        f[i] = CY[i] < 0 ? arriving : waiting->next[i];
        waiting->next[i] = CY[i] > 0 ? waiting->later[i] : arriving;
        waiting->later[i] = arriving;
    }
    if (!KGEN_RARELY(near_wall))
        return;

    /* A population that comes back moving down is needed on the next turn, and has no place in the
     * queue. It borrows that of its mirror image, which the same wall keeps from arriving. */
    const walls below = {at.x_minus, at.x_plus, false, at.y_minus};
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        if (CY[i] < 0 && from_wall(i, below))
            f[i] = waiting->next[MIRROR[i]];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        const float turned = bounce(box, i, at, leaving[OPPOSITE[i]]);
        if (CY[i] < 0 && from_wall(i, at))
            waiting->later[MIRROR[i]] = turned;
        if (CY[i] >= 0 && from_wall(i, at))
            waiting->next[i] = turned;
    }
}

KGEN_INLINE uint wrap_back(uint at, uint back, uint n)
{
    return (at + (n - 1) * back) % n;
}

KGEN_INLINE void pull_row(const flow *box, __global const float *restrict source, uint x, uint y,
                          float *f)
{
    const walls at = walls_at(box, x, y == 0, y == box->ny - 1);
    const walls none = {false, false, false, false};
    if (KGEN_RARELY(at.x_minus || at.x_plus || at.y_minus || at.y_plus))
        pull(box, source, x, y, at, f);
    else
        pull(box, source, x, y, none, f);
}

KGEN_INLINE bool advance_tile(const flow *box, __global const float *restrict source,
                              __global float *restrict target, tile own, __local lane_row *lanes)
{
    const uint lane = (uint)get_local_id(0);
    const uint column = lane - HALO_COLUMNS;
    const bool delivers = column < STRIP_COLUMNS && own.x + column < box->nx;
    const uint x = wrap_back(own.x + lane, HALO_COLUMNS, box->nx);
    const bool at_x_wall = WALLS_X && (x == 0 || x == box->nx - 1);
    if (lane < 2 * SIDEWAYS)
        lanes[lane][0] = lanes[lane][GROUP_ITEMS + 1] = 0.0f;

    queue waiting[LEAD_ROWS] = {0};
    float ahead[DIRECTIONS]; /* loaded a turn early, to hide the wait for memory */
    uint y_ahead = wrap_back(own.y, LEAD_ROWS, box->ny);
    pull_row(box, source, x, y_ahead, ahead);
    /* Bit t is set when level t is in the last row, bit t + 1 when it is in the first. */
    uint seams = y_ahead == 0;
    bool failed = false;

    /* Two turns a round, so that the queues rotate by renaming and not by moves. */
    for (int round = -2 * LEAD_ROWS; round < (int)own.rows; round += 2) {
        KGEN_UNROLL
        for (int turn = 0; turn < 2; turn++) {
            float f[DIRECTIONS];
            KGEN_UNROLL
            for (int i = 0; i < DIRECTIONS; i++)
                f[i] = ahead[i];
            y_ahead = upstream(y_ahead, -1, box->ny);
            seams = seams << 1 | (y_ahead == 0);
            const uint near_wall = at_x_wall ? ~0u : WALLS_Y ? seams | seams >> 1 : 0;
            if (KGEN_RARELY(near_wall & 1))
                push_from_walls(box, walls_at(box, x, seams & 2, seams & 1), f);
            pull_row(box, source, x, y_ahead, ahead);

            KGEN_UNROLL
            for (int level = 0; level < LEAD_ROWS; level++) {
#if TRIM
                if (round + 2 * LEAD_ROWS >= 2 * level)
#endif
                    collide(f, box->rates);
                stream(box, lanes + (turn * LEAD_ROWS + level) % 2 * SIDEWAYS, &waiting[level],
                       near_wall >> level & 1,
                       walls_at(box, x, seams >> level & 2, seams >> level & 1), f);
            }
            const uint row = (uint)(round + turn);
            if (delivers && row < own.rows) {
                collide(f, box->rates);
                store(box, target, x, own.y + row, f);
                failed |= blown_up(f);
            }
        }
    }
    return failed;
}
