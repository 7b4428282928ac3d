/* Several steps a sweep, for any flow. A work-group climbs a tower of tiles, a work-item to a cell,
 * carrying several time levels at once, each a layer behind the one before. Only the first level
 * reads the grid and only the last one writes it. Each of the others pulls from a ring of layers in
 * local memory, through the code that pulls from a grid, so the bits are those of single steps.
 *
 * A level needs a rim one cell wider than the next. Work-items are seated from the tile outwards,
 * so a level is taken by the first so many of them, and whole warps deliver aligned rows.
 *
 * Where the grid holds moments, an extra level comes first, which only unfolds them. */
#include "lbm/cell.h"

#define LEVELS (STEPS_PER_SWEEP + (MOMENTS > 0))
#define RIM(level) (LEVELS - 1 - (level))
#define WIDTH(rim) (STRIP_COLUMNS + 2 * (rim))
#define CELLS(rim) (WIDTH(rim) * (AXES == 2 ? 1 : STRIP_ROWS + 2 * (rim)))

#if REACH != 1 || GROUP_ITEMS < CELLS(RIM(0))
#error "a work-item takes each cell of the tile and of its widest rim"
#endif

/* A work-item's place, from the corner of the tile. */
typedef struct {
    int x, y;
} seat;

/* A rim is its two rows, then its two columns. */
KGEN_INLINE seat seat_of(int item)
{
    seat s = {item % STRIP_COLUMNS, AXES == 2 ? 0 : item / STRIP_COLUMNS};
    KGEN_UNROLL
    for (int rim = 1; rim < LEVELS; rim++) {
        const int k = item - CELLS(rim - 1), in_rows = AXES == 2 ? 0 : 2 * WIDTH(rim);
        if (k >= in_rows) {
            s.x = k % 2 ? STRIP_COLUMNS - 1 + rim : -rim;
            s.y = AXES == 2 ? 0 : (k - in_rows) / 2 - (rim - 1);
        } else if (k >= 0) {
            s.x = k % WIDTH(rim) - rim;
            s.y = k < WIDTH(rim) ? -rim : STRIP_ROWS - 1 + rim;
        }
    }
    return s;
}

/* A work-item on its way up. */
typedef struct {
    __global const stored *source;
    __global stored *target;
    __local sent *rings;
    seat seat;
    cell ahead;                       /* that the first level takes on the next turn */
    stored loaded[VALUES];            /* for it, early, to hide the wait for memory */
    uint segment;                     /* likewise */
    uint layer[LEVELS], mark[LEVELS]; /* of each level's cell */
    int of_2, of_3;
    bool beside_face; /* whether any work-item's column is */
    bool delivers, failed;
} climber;

KGEN_INLINE bool takes(int level)
{
    return get_local_id(0) < CELLS(RIM(level));
}

/* The ring that a level fills. */
KGEN_INLINE ring ring_of(const climber *c, int level)
{
    const int rim = RIM(level);
    int first = 0;
    KGEN_UNROLL
    for (int earlier = 0; earlier < LEVELS; earlier++)
        first += earlier < level ? RING_LAYERS * CELLS(RIM(earlier)) : 0;
    const int place = c->seat.x + rim + (AXES == 2 ? 0 : (c->seat.y + rim) * WIDTH(rim));
    const ring r = {c->rings + first + place, WIDTH(rim), CELLS(rim), c->of_2, c->of_3};
    return r;
}

KGEN_INLINE void load_ahead(const flow *box, climber *c)
{
    c->segment = segment_mark(box, c->ahead);
#if MOMENTS
    KGEN_UNROLL
    for (int k = 0; k < MOMENTS; k++)
        c->loaded[k] = load_value(box, c->source, k, c->ahead);
#else
    /* The whole group goes one way: a warp that went both would wait for the first way's loads. */
    const view v = {box, c->ahead, c->source};
    if (c->beside_face || faces_touched_along(box, LAST_AXIS, c->ahead.at[LAST_AXIS]))
        pull(&v, faces_touched(box, c->ahead), c->loaded);
    else
        pull(&v, 0, c->loaded);
#endif
}

/* Leaves in f what the first level sends on. */
KGEN_INLINE void first_level(const flow *box, climber *c, real *f)
{
    c->mark[0] = cell_mark(box, c->segment, c->ahead);
#if MOMENTS
    KGEN_UNROLL
    for (int k = 0; k < MOMENTS; k++)
        f[k] = widen(c->loaded[k]);
#else
    const view v = {box, c->ahead, c->source};
    const uint touched = faces_touched(box, c->ahead);
    const outflow out = measure_outflow(&v, touched);
    receive(&v, &out, touched, c->mark[0], c->loaded, f);
    push_from_walls(box, touched, f);
    settle(box, c->mark[0], f);
#endif
    c->ahead.at[LAST_AXIS] = upstream(c->ahead.at[LAST_AXIS], -1, box->size[LAST_AXIS]);
}

KGEN_INLINE void send_on(const climber *c, int level, real *f)
{
    if (MOMENTS && level > 0) {
        KGEN_UNROLL
        for (int k = 0; k < MOMENTS; k++)
            f[k] = widen(narrow(f[k]));
    }
    unfold(f);
    const ring r = ring_of(c, level);
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        *ring_place(r, i, 0) = SEND(f[i]);
}

KGEN_INLINE void later_level(const flow *box, climber *c, int level)
{
    view v = {box, c->ahead, 0, true, ring_of(c, level - 1)};
    v.p.at[LAST_AXIS] = c->layer[level];
    const uint touched = faces_touched(box, v.p);
    const outflow out = measure_outflow(&v, touched);
    sent arrived[DIRECTIONS];
    pull_and_correct(&v, touched, arrived);
    real f[DIRECTIONS];
    receive(&v, &out, touched, c->mark[level], arrived, f);
    push_from_walls(box, touched, f);
    settle(box, c->mark[level], f);
    if (level < LEVELS - 1) {
        send_on(c, level, f);
    } else {
        store(box, c->target, v.p, f);
        c->failed |= blown_up(f);
    }
}

/* Every work-item meets every barrier: PoCL miscompiles barriers under conditions. */
KGEN_INLINE void climb(const flow *whole, climber *c, uint turn)
{
    KGEN_UNROLL
    for (int level = LEVELS - 1; level > 0; level--) {
        c->layer[level] = c->layer[level - 1];
        c->mark[level] = c->mark[level - 1];
    }
    c->layer[0] = c->ahead.at[LAST_AXIS];

    /* A periodic flow in 16 bits has registers to spare, and no instructions. */
    const bool roomy = HALF_STORAGE && !HAS_BOUNDARIES;
    const flow fresh = roomy ? *whole : forget_addresses(whole, &c->ahead), *box = &fresh;
    real f[DIRECTIONS];
    first_level(box, c, f);
    if (MOMENTS)
        load_ahead(box, c);
    if (LEVELS == 2) /* with more, another level's barrier parts a ring's loads from its stores */
        barrier(CLK_LOCAL_MEM_FENCE);
    if (takes(0))
        send_on(c, 0, f);
    if (!MOMENTS) /* these wait until f has left the registers */
        load_ahead(box, c);
    KGEN_UNROLL
    for (int level = 1; level < LEVELS; level++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((level < LEVELS - 1 ? takes(level) : c->delivers) && turn >= 2 * level)
            later_level(box, c, level);
    }
    c->of_2 ^= 1;
    c->of_3 = c->of_3 == 2 ? 0 : c->of_3 + 1;
}

/* `at` may lie past either end of the axis. Nothing crosses a closed face, so a seat beyond one
 * takes a cell that is near in memory and has no boundary's work to do. */
KGEN_INLINE uint cell_of_seat(int axis, uint at, uint n)
{
    if (at < n || !(CLOSED_FACES & FACES_OF(axis)))
        return wrap_back(at + RIM(0), RIM(0), n);
    return (int)at < 0 ? min(1u, n - 1) : max(n, 2u) - 2;
}

KGEN_INLINE bool advance_tile(const flow *box, __global const stored *source,
                              __global stored *target, tile own, __local sent *rings)
{
    /* Spare work-items shadow the last one. Left idle, they would wipe the others' loads on PoCL 5.
     */
    const int item = min((int)get_local_id(0), CELLS(RIM(0)) - 1);
    climber c = {source, target, rings, seat_of(item)};
    c.delivers = takes(LEVELS - 1);
    KGEN_UNROLL
    for (int axis = 0; axis < LAST_AXIS; axis++) {
        const uint corner = own.corner.at[axis], n = box->size[axis];
        const uint at = corner + (axis ? c.seat.y : c.seat.x),
                   span = axis ? STRIP_ROWS : STRIP_COLUMNS;
        c.ahead.at[axis] = cell_of_seat(axis, at, n);
        c.delivers &= at < n;
        c.beside_face |=
            CLOSED_FACES & FACES_OF(axis) && (corner <= RIM(0) || corner + span + RIM(0) >= n);
    }
    c.ahead.at[LAST_AXIS] = wrap_back(own.corner.at[LAST_AXIS], RIM(0), box->size[LAST_AXIS]);
    load_ahead(box, &c);
    /* A tower of no layers delivers nothing, but a way round the loop would upset PoCL. */
    uint turn = 0;
    do
        climb(box, &c, turn);
    while (++turn < own.layers + 2 * RIM(0));
    return c.failed;
}
