/* Marks and links, a layer at a time, from the solid cells of that layer and the two beside it. */
#include "runtime/lbm/tables.h"

#include "runtime/lbm/geometry.h"
#include "runtime/lbm/list.h"

#include <string.h>

typedef struct {
    uint16_t *bodies;
    bool *row_has_solid;
    uint64_t solid_cells;
} layer_map;

typedef struct {
    const physics *p;
    uint32_t last_axis, rows, segments; /* rows of a layer, and segments of a row */
    kgen_lbm_geometry *geometry;        /* NULL without obstacles */
    uint32_t layer, held_layer;
    layer_map maps[3];    /* of the layer below, this one, and the one above */
    uint16_t *near;       /* for a row: not 0 where one of the rows round it is solid */
    uint32_t solid_block; /* the words that all wholly solid segments share; 0 until needed */
    list crossings;       /* of the layer */
    list marks, links, runs;
} builder;

static void cell_at(const builder *b, uint32_t row, uint32_t x, uint32_t cell[3])
{
    cell[0] = x;
    cell[1] = b->last_axis == 2 ? row : b->layer;
    cell[2] = b->last_axis == 2 ? b->layer : 0;
}

static uint32_t row_of(const builder *b, const uint32_t cell[3])
{
    return b->last_axis == 2 ? cell[1] : 0;
}

typedef struct {
    bool beyond;    /* a face that is neither periodic nor slip; then the rest is 0 */
    bool reflected; /* by a slip face */
    uint16_t body;
} source;

/* Where the population that arrives at a cell of the layer comes from. */
static source source_of(const builder *b, const uint32_t cell[3], uint32_t direction)
{
    const physics *p = b->p;
    source s = {0};
    uint32_t at[3] = {0};
    int map = 1;
    for (uint32_t axis = 0; axis < p->axes; axis++) {
        int step = -p->velocity[direction][axis];
        at[axis] = cell[axis] + (uint32_t)step;
        if (at[axis] >= p->size[axis]) {
            int kind = p->faces[2 * axis + (step > 0)];
            if (kind == FACE_PERIODIC) {
                at[axis] = step > 0 ? 0 : p->size[axis] - 1;
            } else if (kind == FACE_SLIP) {
                at[axis] = cell[axis];
                s.reflected = true;
                step = 0;
            } else {
                return (source){.beyond = true};
            }
        }
        if (axis == b->last_axis)
            map += step;
    }
    s.body = b->maps[map].bodies[(size_t)row_of(b, at) * p->size[0] + at[0]];
    return s;
}

static kgen_status map_layer(builder *b, uint32_t layer, layer_map *map, kgen_error *error)
{
    TRY(kgen_lbm_geometry_layer(b->geometry, layer, map->bodies, error));
    map->solid_cells = 0;
    for (uint32_t row = 0; row < b->rows; row++) {
        const uint16_t *bodies = map->bodies + (size_t)row * b->p->size[0];
        uint32_t solid = 0;
        for (size_t x = 0; x < b->p->size[0]; x++)
            solid += bodies[x] != 0;
        map->row_has_solid[row] = solid > 0;
        map->solid_cells += solid;
    }
    return KGEN_OK;
}

/* Fills `near`, unless it returns false: nothing round this row is solid. */
static bool gather_near(builder *b, uint32_t row)
{
    size_t nx = b->p->size[0];
    bool any = false;
    for (int map = 0; map < 3; map++)
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t other = (row + b->rows - 1 + k) % b->rows;
            if (!b->maps[map].row_has_solid[other])
                continue;
            if (!any)
                memset(b->near, 0, nx * sizeof *b->near);
            any = true;
            for (size_t x = 0; x < nx; x++)
                b->near[x] |= b->maps[map].bodies[other * nx + x];
        }
    return any;
}

static kgen_status add_crossings(builder *b, uint32_t row, uint32_t x, kgen_error *error)
{
    uint32_t cell[3];
    cell_at(b, row, x, cell);
    for (uint32_t i = 0; i < b->p->directions; i++) {
        source s = source_of(b, cell, i);
        if (!s.body)
            continue;
        crossing *c = list_extend(&b->crossings, 1, sizeof *c);
        if (!c)
            return no_memory_for_boundaries(error);
        *c = (crossing){.obstacle = s.body - 1u, .direction = (uint8_t)i, .reflected = s.reflected};
        for (int axis = 0; axis < 3; axis++) {
            c->cell[axis] = cell[axis];
            c->step[axis] = (int8_t)-b->p->velocity[i][axis];
        }
    }
    return KGEN_OK;
}

static kgen_status find_crossings(builder *b, kgen_error *error)
{
    uint32_t nx = b->p->size[0];
    b->crossings.count = 0;
    for (uint32_t row = 0; row < b->rows; row++) {
        if (!gather_near(b, row))
            continue;
        const uint16_t *bodies = b->maps[1].bodies + (size_t)row * nx, *near = b->near;
        for (uint32_t x = 0; x < nx; x++)
            if (!bodies[x] && (near[x ? x - 1 : nx - 1] || near[x] || near[x + 1 < nx ? x + 1 : 0]))
                TRY(add_crossings(b, row, x, error));
    }
    return geometry_measure(b->geometry, b->crossings.items, b->crossings.count, error);
}

static float interpolation_weight(const builder *b, const crossing *c)
{
    if (c->reflected)
        return 0;
    if (c->q >= 0.5)
        return (float)(1 / (2 * c->q) - 1);
    source other = source_of(b, c->cell, b->p->opposite[c->direction]);
    return other.beyond || other.reflected || other.body ? 0 : (float)(1 - 2 * c->q);
}

static kgen_status add_marks(builder *b, const void *words, size_t count, uint32_t *index,
                             kgen_error *error)
{
    if (b->marks.count + count > UINT32_MAX)
        return kgen_fail(error, KGEN_ERROR_MEMORY,
                         "the obstacles need more than 2^32 marks on one device\n"
                         "use more ranks or a coarser grid");
    *index = (uint32_t)b->marks.count;
    uint32_t *added = list_extend(&b->marks, count, sizeof *added);
    if (!added)
        return no_memory_for_boundaries(error);
    if (words)
        memcpy(added, words, count * sizeof *added);
    else
        memset(added, 0, count * sizeof *added);
    return KGEN_OK;
}

/* Takes the crossings of one cell, from *next on. */
static kgen_status add_record(builder *b, size_t *next, uint32_t *index, kgen_error *error)
{
    const crossing *all = b->crossings.items, *first = &all[*next];
    struct {
        uint32_t directions;
        float weights[32];
    } record = {0};
    size_t count = 0;
    for (; *next < b->crossings.count && !memcmp(all[*next].cell, first->cell, sizeof first->cell);
         ++*next) {
        record.directions |= 1u << all[*next].direction;
        record.weights[count++] = interpolation_weight(b, &all[*next]);
    }
    return add_marks(b, &record, 1 + count, index, error);
}

static bool next_is_before(const builder *b, size_t next, uint32_t row, uint32_t x)
{
    const crossing *all = b->crossings.items;
    return next < b->crossings.count && row_of(b, all[next].cell) == row && all[next].cell[0] < x;
}

static kgen_status mark_segment(builder *b, uint32_t row, uint32_t segment, size_t *next,
                                kgen_error *error)
{
    uint32_t nx = b->p->size[0], first = segment * SEGMENT_CELLS;
    uint32_t words[SEGMENT_CELLS] = {MARK_FLUID}, solid = 0, index = 0;
    for (uint32_t k = 0; k < SEGMENT_CELLS && first + k < nx; k++)
        if (b->maps[1].bodies[(size_t)row * nx + first + k]) {
            words[k] = MARK_SOLID;
            solid++;
        }
    if (!solid && !next_is_before(b, *next, row, first + SEGMENT_CELLS))
        return KGEN_OK;
    if (solid == SEGMENT_CELLS && b->solid_block)
        index = b->solid_block;
    else
        TRY(add_marks(b, words, SEGMENT_CELLS, &index, error));
    if (solid == SEGMENT_CELLS)
        b->solid_block = index;
    while (next_is_before(b, *next, row, first + SEGMENT_CELLS)) {
        uint32_t x = ((const crossing *)b->crossings.items)[*next].cell[0], record = 0;
        TRY(add_record(b, next, &record, error));
        ((uint32_t *)b->marks.items)[index + x - first] = record;
    }
    size_t held_row = (size_t)b->held_layer * b->rows + row;
    ((uint32_t *)b->marks.items)[held_row * b->segments + segment] = index;
    return KGEN_OK;
}

static kgen_status mark_layer(builder *b, kgen_error *error)
{
    size_t next = 0;
    for (uint32_t row = 0; row < b->rows; row++)
        if (b->maps[1].row_has_solid[row] || next_is_before(b, next, row, UINT32_MAX))
            for (uint32_t segment = 0; segment < b->segments; segment++)
                TRY(mark_segment(b, row, segment, &next, error));
    return KGEN_OK;
}

static kgen_status add_link(builder *b, uint32_t body, const uint32_t cell[3], uint32_t direction,
                            kgen_error *error)
{
    link_run *run = b->runs.count ? (link_run *)b->runs.items + b->runs.count - 1 : NULL;
    if (!run || run->body != body || run->layer != b->layer) {
        run = list_extend(&b->runs, 1, sizeof *run);
        if (!run)
            return no_memory_for_boundaries(error);
        *run = (link_run){body, b->layer, 0};
    }
    link *added = list_extend(&b->links, 1, sizeof *added);
    if (!added)
        return no_memory_for_boundaries(error);
    *added = (link){b->held_layer * b->rows + row_of(b, cell),
                    cell[0] | direction << LINK_DIRECTION_SHIFT};
    run->count++;
    return KGEN_OK;
}

static kgen_status link_face(builder *b, int face, kgen_error *error)
{
    const physics *p = b->p;
    uint32_t normal = (uint32_t)face / 2, at = face % 2 ? p->size[normal] - 1 : 0;
    uint32_t from[2] = {0, 0}, to[2] = {p->size[0], b->rows}; /* x, and the row */
    if (p->faces[face] == FACE_PERIODIC || (normal == b->last_axis && at != b->layer))
        return KGEN_OK;
    if (normal != b->last_axis) {
        from[normal] = at;
        to[normal] = at + 1;
    }
    uint32_t arriving[LBM_MOST_DIRECTIONS], count = 0, cell[3];
    for (uint32_t i = 0; i < p->directions; i++)
        if (arrives_through(p, i, face))
            arriving[count++] = i;
    for (uint32_t row = from[1]; row < to[1]; row++)
        for (uint32_t x = from[0]; x < to[0]; x++) {
            if (b->geometry && b->maps[1].bodies[(size_t)row * p->size[0] + x])
                continue;
            cell_at(b, row, x, cell);
            for (uint32_t k = 0; k < count; k++)
                if (!b->geometry || !source_of(b, cell, arriving[k]).body)
                    TRY(add_link(b, (uint32_t)face, cell, arriving[k], error));
        }
    return KGEN_OK;
}

static int by_obstacle_then_place(const void *left, const void *right)
{
    const crossing *a = left, *b = right;
    const uint32_t keys[][2] = {{a->obstacle, b->obstacle},
                                {a->cell[1], b->cell[1]},
                                {a->cell[0], b->cell[0]},
                                {a->direction, b->direction}};
    for (size_t k = 0; k < sizeof keys / sizeof *keys; k++)
        if (keys[k][0] != keys[k][1])
            return keys[k][0] < keys[k][1] ? -1 : 1;
    return 0;
}

static kgen_status link_layer(builder *b, size_t obstacle_count, kgen_error *error)
{
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        TRY(link_face(b, face, error));
    crossing *all = b->crossings.items;
    if (obstacle_count > 1 && b->crossings.count)
        qsort(all, b->crossings.count, sizeof *all, by_obstacle_then_place);
    for (size_t k = 0; k < b->crossings.count; k++)
        TRY(add_link(b, KGEN_LBM_FACE_COUNT + all[k].obstacle, all[k].cell, all[k].direction,
                     error));
    return KGEN_OK;
}

/* Leaves the first two layers where advance() will move them down from. */
static kgen_status start_maps(builder *b, const kgen_lbm_config *config, slab held,
                              kgen_error *error)
{
    const physics *p = b->p;
    TRY(geometry_create(p, config, &b->geometry, error));
    b->near = calloc(p->size[0], sizeof *b->near);
    for (int k = 0; k < 3; k++) {
        layer_map *map = &b->maps[k];
        map->bodies = calloc((size_t)b->rows * p->size[0], sizeof *map->bodies);
        map->row_has_solid = calloc(b->rows, sizeof *map->row_has_solid);
        if (!b->near || !map->bodies || !map->row_has_solid)
            return no_memory_for_boundaries(error);
        if (k > 0)
            TRY(map_layer(b, slab_layer(held, p->size[b->last_axis], k - 2), map, error));
    }
    return KGEN_OK;
}

static kgen_status advance(builder *b, kgen_error *error)
{
    layer_map spare = b->maps[0];
    b->maps[0] = b->maps[1];
    b->maps[1] = b->maps[2];
    b->maps[2] = spare;
    return map_layer(b, (b->layer + 1) % b->p->size[b->last_axis], &b->maps[2], error);
}

static kgen_status build_layers(builder *b, const kgen_lbm_config *config, slab held,
                                uint64_t *solid_cells, kgen_error *error)
{
    const physics *p = b->p;
    uint32_t start;
    if (p->has_obstacles)
        TRY(add_marks(b, NULL, (size_t)slab_layers(held) * b->rows * b->segments, &start, error));
    if (p->has_obstacles && config->obstacle_count)
        TRY(start_maps(b, config, held, error));
    for (uint32_t k = 0; k < slab_layers(held); k++) {
        b->held_layer = k;
        b->layer = slab_layer(held, p->size[b->last_axis], k);
        if (b->geometry) {
            TRY(advance(b, error));
            TRY(find_crossings(b, error));
            TRY(mark_layer(b, error));
        }
        if (k >= held.below && k < held.below + held.own) {
            TRY(link_layer(b, config->obstacle_count, error));
            *solid_cells += b->maps[1].solid_cells;
        }
    }
    return KGEN_OK;
}

kgen_status tables_build(const physics *p, const kgen_lbm_config *config, slab held, tables *made,
                         kgen_error *error)
{
    *made = (tables){0};
    TRY(tables_fill_faces(p, config, held, made, error));
    builder b = {.p = p,
                 .last_axis = p->axes - 1,
                 .rows = layer_rows(p),
                 .segments = (p->size[0] + SEGMENT_CELLS - 1) / SEGMENT_CELLS};
    kgen_status status = build_layers(&b, config, held, &made->solid_cells, error);
    made->marks = b.marks.items;
    made->mark_count = b.marks.count;
    made->links = b.links.items;
    made->link_count = b.links.count;
    made->runs = b.runs.items;
    made->run_count = b.runs.count;
    for (int k = 0; k < 3; k++) {
        free(b.maps[k].bodies);
        free(b.maps[k].row_has_solid);
    }
    free(b.near);
    free(b.crossings.items);
    kgen_lbm_geometry_destroy(b.geometry);
    return status;
}

void tables_free(tables *t)
{
    free(t->faces);
    free(t->marks);
    free(t->links);
    free(t->runs);
    *t = (tables){0};
}
