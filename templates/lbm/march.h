/* Several steps a sweep, for a plain box in two dimensions. A work-group marches up its strip, a
 * work-item to a column, carrying STEPS_PER_SWEEP time levels at once, each a row behind the one
 * before. Only the first level reads the grid and only the last one writes it. Between levels,
 * populations move sideways through local memory and upwards by waiting in registers.
 *
 * Each level spoils one more column at either side, and needs one more row at either end, so
 * neighbouring groups overlap. Every cell goes through the operations of step_cell(), so the bits
 * are those of single steps.
 *
 * On a CPU every turn is a whole, careful one: PoCL miscompiles barriers under conditions. */
#include "lbm/cell.h"

#if REACH != 1 || GROUP_ITEMS - STRIP_COLUMNS < 2 * (STEPS_PER_SWEEP - 1)
#error "the halo must cover a column for each level after the first"
#endif

#define HALO_COLUMNS ((GROUP_ITEMS - STRIP_COLUMNS) / 2)
#define LEAD_ROWS (STEPS_PER_SWEEP - 1)
#define WALLS_X (WALL_FACES & FACES_OF(0))
#define WALLS_Y (WALL_FACES & FACES_OF(1))

KGEN_INLINE uint walls_at(const flow *box, uint x, bool first_row, bool last_row)
{
    return faces_touched_along(box, 0, x) | ((first_row << 2 | last_row << 3) & WALLS_Y);
}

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
                        uint at, float *f)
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
    const uint below = (at & FACES_OF(0)) | (at & 4) << 1;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        if (CY[i] < 0 && faces_crossed(i, below))
            f[i] = waiting->next[MIRRORED[2][i]];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        const float turned = bounce(box, i, at, leaving[OPPOSITE[i]]);
        if (CY[i] < 0 && faces_crossed(i, at))
            waiting->later[MIRRORED[2][i]] = turned;
        if (CY[i] >= 0 && faces_crossed(i, at))
            waiting->next[i] = turned;
    }
}

/* A work-item on its way up. */
typedef struct {
    __global const float *source;
    __global float *target;
    __local lane_row *lanes;
    uint x;
    bool delivers, failed;
    uint y_ahead;            /* the row that the first level takes on the next turn */
    float ahead[DIRECTIONS]; /* its populations, loaded early to hide the wait for memory */
    uint seams; /* bit t: on the last turn, level t - 1 was in the first row and level t in the last
                 */
    queue waiting[LEAD_ROWS];
} marcher;

KGEN_INLINE void load_ahead(const flow *box, marcher *m)
{
    const view v = {box, {{m->x, m->y_ahead}}, m->source};
    pull(&v, faces_touched(box, v.p), m->ahead);
}

KGEN_INLINE void take_ahead(const marcher *m, float *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = m->ahead[i];
}

KGEN_INLINE void deliver(const flow *box, marcher *m, uint y, float *f)
{
    if (!m->delivers)
        return;
    collide(f, box->rates);
    const cell p = {{m->x, y}};
    store(box, m->target, p, f);
    m->failed |= blown_up(f);
}

/* Any turn: it minds walls and seams, and leaves out the levels that have yet to begin. */
KGEN_INLINE void careful_turn(const flow *box, marcher *m, uint turn, uint y_out)
{
    float f[DIRECTIONS];
    take_ahead(m, f);
    m->y_ahead = upstream(m->y_ahead, -1, box->size[1]);
    m->seams = m->seams << 1 | (m->y_ahead == 0);
    const bool at_x_wall = WALLS_X && (m->x == 0 || m->x == box->size[0] - 1);
    const uint near_wall = at_x_wall ? ~0u : WALLS_Y ? m->seams | m->seams >> 1 : 0;
    if (KGEN_RARELY(near_wall & 1))
        push_from_walls(box, walls_at(box, m->x, m->seams & 2, m->seams & 1), f);
    load_ahead(box, m);

    KGEN_UNROLL_ON_GPU
    for (uint level = 0; level < LEAD_ROWS; level++) {
        if (!KGEN_CPU && turn < 2 * level)
            continue;
        collide(f, box->rates);
        stream(box, m->lanes + level % 2 * SIDEWAYS, &m->waiting[level], near_wall >> level & 1,
               walls_at(box, m->x, m->seams >> level & 2, m->seams >> level & 1), f);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the next turn starts with the first set of lanes again */
    if (turn >= 2 * LEAD_ROWS)
        deliver(box, m, y_out, f);
}

/* Two turns far from any wall or seam, where nearly all of the time goes. Two, so that the queues
 * rotate by renaming and not by moves. */
KGEN_INLINE void plain_turns(const flow *box, marcher *m)
{
    KGEN_UNROLL_ON_GPU
    for (uint turn = 0; turn < 2; turn++) {
        float f[DIRECTIONS];
        take_ahead(m, f);
        m->y_ahead++;
        KGEN_UNROLL
        for (int i = 0; i < DIRECTIONS; i++)
            m->ahead[i] = *PLACE(const, box, m->source, i, upstream(m->x, CX[i], box->size[0]),
                                 m->y_ahead - CY[i]);
        KGEN_UNROLL_ON_GPU
        for (uint level = 0; level < LEAD_ROWS; level++) {
            collide(f, box->rates);
            stream(box, m->lanes + (turn * LEAD_ROWS + level) % 2 * SIDEWAYS, &m->waiting[level],
                   false, 0, f);
        }
        deliver(box, m, m->y_ahead - STEPS_PER_SWEEP, f);
    }
}

KGEN_INLINE bool advance_tile(const flow *box, __global const float *source, __global float *target,
                              tile own, __local lane_row *lanes)
{
    const uint lane = (uint)get_local_id(0), column = lane - HALO_COLUMNS;
    const uint x = own.corner.at[0], y = own.corner.at[1];
    if (lane < 2 * SIDEWAYS)
        lanes[lane][0] = lanes[lane][GROUP_ITEMS + 1] = 0.0f;
    marcher m = {source,
                 target,
                 lanes,
                 wrap_back(x + lane, HALO_COLUMNS, box->size[0]),
                 column < STRIP_COLUMNS && x + column < box->size[0],
                 false,
                 wrap_back(y, LEAD_ROWS, box->size[1])};
    m.seams = m.y_ahead == 0;
    load_ahead(box, &m);

    const bool meets_x_wall =
        WALLS_X && (x <= HALO_COLUMNS || x + GROUP_ITEMS - HALO_COLUMNS >= box->size[0]);
    const uint turns = own.layers ? own.layers + 2 * LEAD_ROWS : 0;
    for (uint turn = 0; turn < turns; turn++) {
        if (!KGEN_CPU && !meets_x_wall && turn >= 2 * LEAD_ROWS && m.y_ahead >= STEPS_PER_SWEEP) {
            m.seams = 0;
            for (; turn + 2 <= turns && m.y_ahead + 3 < box->size[1]; turn += 2)
                plain_turns(box, &m);
            if (turn == turns)
                break;
        }
        careful_turn(box, &m, turn, y + turn - 2 * LEAD_ROWS);
    }
    return m.failed;
}
