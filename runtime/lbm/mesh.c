/* From a heap of triangles to a closed mesh that can be searched by layer. */
#include "runtime/lbm/mesh.h"

#include <math.h>
#include <string.h>

/* Gives equal keys of three integers one number, counting from 0 in order of appearance. */
typedef struct {
    list keys;
    uint32_t *slots; /* 0, or 1 + a number */
    size_t slot_count;
} numbering;

typedef int64_t point[3];

static uint32_t *slot_for(const numbering *n, const int64_t *key)
{
    uint64_t hash = 0;
    for (int k = 0; k < 3; k++) {
        hash = (hash ^ (uint64_t)key[k]) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    point *keys = n->keys.items;
    for (;; hash++) {
        uint32_t *slot = &n->slots[hash & (n->slot_count - 1)];
        if (!*slot || !memcmp(keys[*slot - 1], key, sizeof(point)))
            return slot;
    }
}

static bool number_of(numbering *n, const int64_t *key, uint32_t *number)
{
    if (2 * n->keys.count >= n->slot_count) {
        free(n->slots);
        n->slot_count = n->slot_count ? 4 * n->slot_count : 64;
        n->slots = calloc(n->slot_count, sizeof *n->slots);
        if (!n->slots)
            return false;
        for (size_t k = 0; k < n->keys.count; k++)
            *slot_for(n, ((point *)n->keys.items)[k]) = (uint32_t)k + 1;
    }
    uint32_t *slot = slot_for(n, key);
    if (!*slot) {
        void *added = list_extend(&n->keys, 1, sizeof(point));
        if (!added)
            return false;
        memcpy(added, key, sizeof(point));
        *slot = (uint32_t)n->keys.count;
    }
    *number = *slot - 1;
    return true;
}

/* The side of a triangle, filed under the lower of its two vertices. */
typedef struct {
    uint32_t higher;
    int32_t sign; /* 1 if it runs towards the higher */
} side;

typedef struct {
    uint32_t ends[2];
    int32_t surplus; /* of the sides that run from the first end, over those that run back */
} open_edge;

/* Open edges that touch, or come within a quarter of a cell, are the rim of one hole. */
typedef struct {
    uint32_t parent;
    double sum[3], count;
} rim;

typedef struct {
    mesh *m;
    numbering vertices, rim_places;
    list triangles, open_edges;
    uint32_t *starts; /* of each vertex's sides */
    side *sides;
    rim *rims;
} assembly;

static kgen_status find_bounds(const char *key, const kgen_lbm_obstacle *o, kgen_lbm_survey *survey,
                               kgen_error *error)
{
    if (!o->triangles || o->triangle_count == 0 || o->triangle_count > KGEN_LBM_MOST_TRIANGLES)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s has %zu triangles\ngive it a formula, or from 1 to %d triangles", key,
                         o->triangles ? o->triangle_count : 0, KGEN_LBM_MOST_TRIANGLES);
    for (size_t k = 0; k < 9 * o->triangle_count; k++) {
        double value = o->triangles[k];
        if (!(fabs(value) < KGEN_LBM_FARTHEST_VERTEX))
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "triangle %zu of %s has a corner %g cells from the origin\n"
                             "the limit is 2^31: check the mesh's units and `scale`",
                             k / 9 + 1, key, value);
        if (k < 3 || value < survey->low[k % 3])
            survey->low[k % 3] = value;
        if (k < 3 || value > survey->high[k % 3])
            survey->high[k % 3] = value;
    }
    return KGEN_OK;
}

static bool add_triangle(assembly *a, triangle t)
{
    triangle *added = list_extend(&a->triangles, 1, sizeof t);
    if (added)
        *added = t;
    return added;
}

static bool weld(assembly *a, const kgen_lbm_obstacle *o, uint32_t axes)
{
    double middle = (a->m->survey.low[2] + a->m->survey.high[2]) / 2;
    for (size_t k = 0; k < o->triangle_count; k++) {
        triangle t = {0};
        for (size_t corner = 0; corner < 3; corner++) {
            const double *given = o->triangles + 9 * k + 3 * corner;
            const double section[3] = {given[0], given[2] - middle + 0.5, given[1]};
            point at;
            for (int axis = 0; axis < 3; axis++)
                at[axis] = (int64_t)floor((axes == 3 ? given : section)[axis] * MESH_UNIT + 0.5);
            if (!number_of(&a->vertices, at, &t.corners[corner]))
                return false;
        }
        const uint32_t *c = t.corners;
        if (c[0] != c[1] && c[1] != c[2] && c[2] != c[0] && !add_triangle(a, t))
            return false;
    }
    return true;
}

static bool file_sides(assembly *a)
{
    const triangle *triangles = a->triangles.items;
    size_t vertices = a->vertices.keys.count, count = 3 * a->triangles.count;
    a->starts = calloc(vertices + 1, sizeof *a->starts);
    a->sides = calloc(count + 1, sizeof *a->sides);
    if (!a->starts || !a->sides)
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t k = 0; k < count; k++) {
            const uint32_t *corners = triangles[k / 3].corners;
            uint32_t from = corners[k % 3], to = corners[(k + 1) % 3];
            uint32_t *start = &a->starts[from < to ? from : to];
            if (pass == 0)
                ++*start;
            else
                a->sides[--*start] = from < to ? (side){to, 1} : (side){from, -1};
        }
        for (size_t v = 0; pass == 0 && v < vertices; v++)
            a->starts[v + 1] += a->starts[v];
    }
    return true;
}

static int by_higher(const void *left, const void *right)
{
    uint32_t a = ((const side *)left)->higher, b = ((const side *)right)->higher;
    return (a > b) - (a < b);
}

/* An edge is open if an odd number of triangles share it. */
static bool find_open_edges(assembly *a)
{
    a->m->oriented = true;
    for (uint32_t v = 0; v < a->vertices.keys.count; v++) {
        side *s = a->sides + a->starts[v], *end = a->sides + a->starts[v + 1];
        qsort(s, (size_t)(end - s), sizeof *s, by_higher);
        while (s < end) {
            open_edge edge = {{v, s->higher}, 0};
            for (; s < end && s->higher == edge.ends[1]; s++)
                edge.surplus += s->sign;
            if (abs(edge.surplus) > 1)
                a->m->oriented = false;
            if (edge.surplus % 2 == 0)
                continue;
            open_edge *added = list_extend(&a->open_edges, 1, sizeof edge);
            if (!added)
                return false;
            *added = edge;
        }
    }
    a->m->survey.open_edges = a->open_edges.count;
    return true;
}

/* Returns NULL without memory. A rim's parent is 1 + its index, or 0 at a root. */
static rim *rim_of(assembly *a, uint32_t vertex)
{
    point place;
    uint32_t k;
    for (int axis = 0; axis < 3; axis++)
        place[axis] = ((point *)a->vertices.keys.items)[vertex][axis] / (MESH_UNIT / 4);
    if (!number_of(&a->rim_places, place, &k))
        return NULL;
    for (; a->rims[k].parent; k = a->rims[k].parent - 1)
        if (a->rims[a->rims[k].parent - 1].parent)
            a->rims[k].parent = a->rims[a->rims[k].parent - 1].parent;
    return &a->rims[k];
}

/* A fan from the middle of each rim leaves no edge open, whatever the rim's shape. */
static bool close_holes(assembly *a)
{
    /* The fan of a crack is a thin slit, which this keeps off the planes of cell centres. */
    static const point nudge = {MESH_UNIT / 97, MESH_UNIT / 43, MESH_UNIT / 29};
    const open_edge *edges = a->open_edges.items;
    size_t count = a->open_edges.count;
    a->rims = calloc(count + 1, sizeof *a->rims); /* every end is shared by two edges or more */
    if (!a->rims)
        return false;
    for (size_t k = 0; k < count; k++) {
        rim *first = rim_of(a, edges[k].ends[0]);
        rim *second = first ? rim_of(a, edges[k].ends[1]) : NULL;
        if (!second)
            return false;
        if (first != second)
            second->parent = (uint32_t)(first - a->rims) + 1;
    }
    for (size_t k = 0; k < 2 * count; k++) {
        uint32_t vertex = edges[k / 2].ends[k % 2];
        rim *r = rim_of(a, vertex);
        if (!r)
            return false;
        for (int axis = 0; axis < 3; axis++)
            r->sum[axis] += (double)((point *)a->vertices.keys.items)[vertex][axis];
        r->count++;
    }
    for (size_t k = 0; k < count; k++) {
        rim *r = rim_of(a, edges[k].ends[0]);
        if (!r)
            return false;
        point middle;
        for (int axis = 0; axis < 3; axis++)
            middle[axis] = (int64_t)(r->sum[axis] / r->count) + nudge[axis];
        bool back = edges[k].surplus > 0;
        triangle t = {{edges[k].ends[back], edges[k].ends[!back]}, .closes_a_hole = true};
        if (!number_of(&a->vertices, middle, &t.corners[2]) || !add_triangle(a, t))
            return false;
    }
    return true;
}

static bool encloses_negative_volume(const mesh *m)
{
    double volume = 0;
    for (size_t k = 0; k < m->count; k++) {
        double p[3][3];
        for (int corner = 0; corner < 3; corner++)
            for (int axis = 0; axis < 3; axis++)
                p[corner][axis] = (double)(m->vertices[m->triangles[k].corners[corner]][axis] -
                                           m->vertices[0][axis]);
        for (int axis = 0; axis < 3; axis++)
            volume += p[0][axis] * (p[1][(axis + 1) % 3] * p[2][(axis + 2) % 3] -
                                    p[1][(axis + 2) % 3] * p[2][(axis + 1) % 3]);
    }
    return volume < 0;
}

static int32_t clamped_layer(double layer)
{
    return layer < INT32_MIN ? INT32_MIN : layer > INT32_MAX ? INT32_MAX : (int32_t)floor(layer);
}

static int by_first_layer(const void *left, const void *right)
{
    const triangle *a = left, *b = right;
    if (a->first_layer != b->first_layer)
        return a->first_layer < b->first_layer ? -1 : 1;
    return memcmp(a->corners, b->corners, sizeof a->corners);
}

/* In two dimensions, keeps only the triangles that touch the section. */
static bool index_layers(mesh *m, uint32_t axes)
{
    size_t kept = 0;
    for (size_t k = 0; k < m->count; k++) {
        triangle t = m->triangles[k];
        int64_t low = INT64_MAX, high = INT64_MIN;
        int above = 0;
        for (int corner = 0; corner < 3; corner++) {
            const int64_t *at = m->vertices[t.corners[corner]];
            low = at[2] < low ? at[2] : low;
            high = at[2] > high ? at[2] : high;
            above += at[1] > MESH_UNIT / 2;
        }
        t.first_layer = clamped_layer((double)low / MESH_UNIT - 1);
        t.last_layer = clamped_layer((double)high / MESH_UNIT + 1);
        if (axes == 3 || above % 3)
            m->triangles[kept++] = t;
    }
    m->count = kept;
    if (kept)
        qsort(m->triangles, kept, sizeof *m->triangles, by_first_layer);
    m->block_ends = calloc(kept / MESH_BLOCK + 1, sizeof *m->block_ends);
    if (!m->block_ends)
        return false;
    m->first_layer = kept ? m->triangles[0].first_layer : INT32_MAX;
    m->last_layer = INT32_MIN;
    for (size_t k = 0; k < kept; k++) {
        int32_t last = m->triangles[k].last_layer, *end = &m->block_ends[k / MESH_BLOCK];
        *end = k % MESH_BLOCK == 0 || last > *end ? last : *end;
        m->last_layer = last > m->last_layer ? last : m->last_layer;
    }
    return true;
}

kgen_status mesh_create(const char *key, const kgen_lbm_obstacle *obstacle, uint32_t axes,
                        mesh **made, kgen_error *error)
{
    mesh *m = *made = calloc(1, sizeof *m);
    if (!m)
        return no_memory_for_boundaries(error);
    TRY(find_bounds(key, obstacle, &m->survey, error));
    assembly a = {.m = m};
    bool done =
        weld(&a, obstacle, axes) && file_sides(&a) && find_open_edges(&a) && close_holes(&a);
    m->vertices = a.vertices.keys.items;
    m->triangles = a.triangles.items;
    m->count = a.triangles.count;
    void *spent[] = {a.vertices.slots,
                     a.rim_places.slots,
                     a.rim_places.keys.items,
                     a.open_edges.items,
                     a.starts,
                     a.sides,
                     a.rims};
    for (size_t k = 0; k < sizeof spent / sizeof *spent; k++)
        free(spent[k]);
    m->inside_out = encloses_negative_volume(m);
    return done && index_layers(m, axes) ? KGEN_OK : no_memory_for_boundaries(error);
}

void mesh_destroy(mesh *m)
{
    if (!m)
        return;
    free(m->vertices);
    free(m->triangles);
    free(m->block_ends);
    free(m->hits.items);
    free(m);
}
