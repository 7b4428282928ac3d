/* The obstacles of a config, each a formula or a mesh, taken together. */
#include "runtime/lbm/geometry.h"

#include "runtime/lbm/formulas.h"
#include "runtime/lbm/list.h"
#include "runtime/lbm/mesh.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Bisection leaves 1/4096 of a link, within which a straight line finds the root. */
enum { BATCH = 1024, BISECTIONS = 12 };

typedef struct {
    char *name;
    formula *where;
    mesh *mesh;
} shape;

/* Links whose roots are sought together. Side 0 is outside the obstacle, and side 1 inside. */
typedef struct {
    crossing *links[BATCH];
    float at[BATCH], values[BATCH], points[3][BATCH];
    float ends[2][BATCH], end_values[2][BATCH];
    size_t count;
} root_batch;

struct kgen_lbm_geometry {
    physics physics;
    size_t layer_cells, count;
    shape *shapes;
    float *values; /* of a formula, over a layer */
    bool has_meshes;
    list rays;
    root_batch batch;
};

static kgen_status shape_create(kgen_lbm_geometry *g, const kgen_lbm_config *config, size_t index,
                                kgen_error *error)
{
    const kgen_lbm_obstacle *o = &config->obstacles[index];
    const char *name = g->shapes[index].name = strdup(o->name ? o->name : "(unnamed)");
    if (!name)
        return no_memory_for_boundaries(error);
    char key[160];
    snprintf(key, sizeof key, "obstacles.%.120s%s", name, o->where ? ".where" : "");
    if (!o->where) {
        g->has_meshes = true;
        return mesh_create(key, o, g->physics.axes, &g->shapes[index].mesh, error);
    }
    if (!g->values)
        g->values = calloc(g->layer_cells, sizeof *g->values);
    if (!g->values)
        return no_memory_for_boundaries(error);
    return formula_create(&g->physics, config, key, o->where, 1, &g->shapes[index].where, error);
}

kgen_status geometry_create(const physics *p, const kgen_lbm_config *config,
                            kgen_lbm_geometry **made, kgen_error *error)
{
    kgen_lbm_geometry *g = calloc(1, sizeof *g);
    *made = NULL;
    if (g)
        g->shapes = calloc(config->obstacle_count + 1, sizeof *g->shapes);
    if (!g || !g->shapes) {
        free(g);
        return no_memory_for_boundaries(error);
    }
    g->physics = *p;
    g->layer_cells = (size_t)p->size[0] * layer_rows(p);
    g->count = config->obstacle_count;
    for (size_t k = 0; k < g->count; k++) {
        kgen_status status = shape_create(g, config, k, error);
        if (status != KGEN_OK) {
            kgen_lbm_geometry_destroy(g);
            return status;
        }
    }
    *made = g;
    return KGEN_OK;
}

kgen_status kgen_lbm_geometry_create(const kgen_bundle *bundle, const kgen_lbm_config *config,
                                     kgen_lbm_geometry **geometry, kgen_error *error)
{
    physics p;
    kgen_lbm_config loaded = *config;
    void *storage;
    *geometry = NULL;
    TRY(physics_derive(bundle, config, &p, error));
    TRY(kgen_lbm_load_obstacles(bundle, &loaded, &storage, error));
    kgen_status status = geometry_create(&p, &loaded, geometry, error);
    free(storage);
    return status;
}

void kgen_lbm_geometry_destroy(kgen_lbm_geometry *geometry)
{
    if (!geometry)
        return;
    for (size_t k = 0; k < geometry->count; k++) {
        formula_destroy(geometry->shapes[k].where);
        mesh_destroy(geometry->shapes[k].mesh);
        free(geometry->shapes[k].name);
    }
    free(geometry->shapes);
    free(geometry->values);
    free(geometry->rays.items);
    free(geometry);
}

/* Gives the obstacle's cells to it, whoever had them. */
static kgen_status paint(kgen_lbm_geometry *g, size_t obstacle, uint32_t layer, uint16_t *bodies,
                         kgen_error *error)
{
    const shape *s = &g->shapes[obstacle];
    uint16_t body = (uint16_t)(obstacle + 1);
    const uint32_t size[2] = {g->physics.size[0], layer_rows(&g->physics)};
    if (s->mesh)
        return mesh_paint(s->mesh, size, layer, body, bodies, error);
    TRY(formula_over_layer(s->where, layer, g->values, error));
    for (size_t k = 0; k < g->layer_cells; k++)
        bodies[k] = g->values[k] < 0 ? body : bodies[k];
    return KGEN_OK;
}

kgen_status kgen_lbm_geometry_layer(kgen_lbm_geometry *geometry, uint32_t layer, uint16_t *bodies,
                                    kgen_error *error)
{
    uint32_t layers = geometry->physics.size[geometry->physics.axes - 1];
    if (layer >= layers)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "there is no layer %" PRIu32 " in a grid of %" PRIu32, layer, layers);
    memset(bodies, 0, geometry->layer_cells * sizeof *bodies);
    for (size_t k = geometry->count; k-- > 0;)
        TRY(paint(geometry, k, layer, bodies, error));
    return KGEN_OK;
}

static kgen_status find_a_cell(kgen_lbm_geometry *g, size_t obstacle, uint16_t *bodies, bool *found,
                               kgen_error *error)
{
    /* From the middle, where obstacles tend to be. */
    uint32_t layers = g->physics.size[g->physics.axes - 1];
    for (uint32_t k = 0; k < layers && !*found; k++) {
        uint32_t layer = (k + layers / 2) % layers;
        if (g->shapes[obstacle].mesh && !mesh_reaches(g->shapes[obstacle].mesh, layer))
            continue;
        TRY(paint(g, obstacle, layer, bodies, error));
        uint16_t any = 0;
        for (size_t cell = 0; cell < g->layer_cells; cell++)
            any |= bodies[cell];
        *found = any != 0;
    }
    return KGEN_OK;
}

kgen_status kgen_lbm_geometry_survey(kgen_lbm_geometry *geometry, size_t obstacle,
                                     kgen_lbm_survey *survey, kgen_error *error)
{
    if (obstacle >= geometry->count)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "there is no obstacle %zu among %zu", obstacle,
                         geometry->count);
    *survey = (kgen_lbm_survey){0};
    if (geometry->shapes[obstacle].mesh)
        TRY(mesh_survey(geometry->shapes[obstacle].mesh, survey, error));
    survey->name = geometry->shapes[obstacle].name;
    survey->is_mesh = geometry->shapes[obstacle].mesh != NULL;
    uint16_t *bodies = calloc(geometry->layer_cells, sizeof *bodies);
    if (!bodies)
        return no_memory_for_boundaries(error);
    kgen_status status = find_a_cell(geometry, obstacle, bodies, &survey->holds_a_cell, error);
    free(bodies);
    return status;
}

/* What carries the far half of a link back into the box. */
static double wrap_of(const physics *p, const crossing *c, int axis)
{
    int64_t end = (int64_t)c->cell[axis] + c->step[axis];
    return end < 0 ? p->size[axis] : end == p->size[axis] ? -(double)p->size[axis] : 0;
}

static bool wraps(const physics *p, const crossing *c)
{
    return wrap_of(p, c, 0) != 0 || wrap_of(p, c, 1) != 0 || wrap_of(p, c, 2) != 0;
}

static kgen_status evaluate_batch(kgen_lbm_geometry *g, formula *where, kgen_error *error)
{
    root_batch *b = &g->batch;
    for (size_t k = 0; k < b->count; k++)
        for (int axis = 0; axis < 3; axis++) {
            const crossing *c = b->links[k];
            double wrap = b->at[k] > 0.5f ? wrap_of(&g->physics, c, axis) : 0;
            b->points[axis][k] =
                (float)(c->cell[axis] + 0.5 + wrap + b->at[k] * (float)c->step[axis]);
        }
    const float *const points[3] = {b->points[0], b->points[1], b->points[2]};
    return b->count ? formula_at(where, points, b->count, b->values, error) : KGEN_OK;
}

/* At a periodic face a formula jumps, so a root just past one needs the value on that side. */
static bool starts_at_face(const kgen_lbm_geometry *g, size_t k)
{
    return g->batch.ends[0][k] == 0.5f && wraps(&g->physics, g->batch.links[k]);
}

static kgen_status step_past_faces(kgen_lbm_geometry *g, formula *where, kgen_error *error)
{
    root_batch *b = &g->batch;
    for (size_t k = 0; k < b->count; k++)
        b->at[k] = nextafterf(0.5f, 1);
    TRY(evaluate_batch(g, where, error));
    for (size_t k = 0; k < b->count; k++)
        if (starts_at_face(g, k) && !(b->values[k] < 0)) {
            b->ends[0][k] = b->at[k];
            b->end_values[0][k] = b->values[k];
        }
    return KGEN_OK;
}

static kgen_status find_roots(kgen_lbm_geometry *g, formula *where, kgen_error *error)
{
    root_batch *b = &g->batch;
    for (size_t k = 0; k < b->count; k++)
        b->at[k] = 1;
    TRY(evaluate_batch(g, where, error));
    size_t inside = 0;
    for (size_t k = 0; k < b->count; k++)
        if (b->values[k] < 0) {
            b->links[inside] = b->links[k];
            b->ends[1][inside] = 1;
            b->end_values[1][inside] = b->values[k];
            b->ends[0][inside] = b->end_values[0][inside] = b->at[inside] = 0;
            inside++;
        }
    b->count = inside;

    for (int round = 0; round <= BISECTIONS; round++) {
        TRY(evaluate_batch(g, where, error));
        for (size_t k = 0; k < b->count; k++) {
            int side = b->values[k] < 0;
            b->ends[side][k] = b->at[k];
            b->end_values[side][k] = b->values[k];
            b->at[k] = (b->ends[0][k] + b->ends[1][k]) / 2;
        }
    }
    TRY(step_past_faces(g, where, error));
    for (size_t k = 0; k < b->count; k++) {
        double outside = b->end_values[0][k], share = outside / (outside - b->end_values[1][k]);
        double q =
            b->ends[0][k] + (isfinite(share) ? share : 0.5) * (b->ends[1][k] - b->ends[0][k]);
        if (starts_at_face(g, k))
            q = 0.5; /* the box cuts the obstacle here */
        if (q < b->links[k]->q)
            b->links[k]->q = q;
    }
    b->count = 0;
    return KGEN_OK;
}

static kgen_status measure_formula(kgen_lbm_geometry *g, size_t obstacle, crossing *crossings,
                                   size_t count, kgen_error *error)
{
    root_batch *b = &g->batch;
    b->count = 0;
    for (size_t k = 0; k < count; k++) {
        if (!crossings[k].reflected && crossings[k].obstacle <= obstacle)
            b->links[b->count++] = &crossings[k];
        if (b->count == BATCH || k + 1 == count)
            TRY(find_roots(g, g->shapes[obstacle].where, error));
    }
    return KGEN_OK;
}

/* A ray for each link, or one for each half of a link through a periodic face. */
static kgen_status make_rays(kgen_lbm_geometry *g, crossing *crossings, size_t count,
                             kgen_error *error)
{
    g->rays.count = 0;
    for (crossing *c = crossings; c < crossings + count; c++) {
        if (c->reflected)
            continue;
        double origins[2][3], step[3];
        bool halved = wraps(&g->physics, c);
        for (int axis = 0; axis < 3; axis++) {
            step[axis] = c->step[axis];
            origins[0][axis] = c->cell[axis] + 0.5;
            origins[1][axis] = origins[0][axis] + wrap_of(&g->physics, c, axis);
        }
        for (int half = 0; half <= halved; half++) {
            ray *r = list_extend(&g->rays, 1, sizeof *r);
            if (!r)
                return no_memory_for_boundaries(error);
            *r = ray_create(g->physics.axes, origins[half], step, &c->q);
            r->obstacle = c->obstacle;
            r->from = half ? 0.5 : 0;
            r->to = halved && !half ? 0.5 : 1;
        }
    }
    rays_sort(g->rays.items, g->rays.count);
    return KGEN_OK;
}

kgen_status geometry_measure(kgen_lbm_geometry *g, crossing *crossings, size_t count,
                             kgen_error *error)
{
    if (count == 0)
        return KGEN_OK;
    for (size_t k = 0; k < count; k++)
        crossings[k].q = INFINITY;
    if (g->has_meshes)
        TRY(make_rays(g, crossings, count, error));
    for (size_t k = 0; k < g->count; k++)
        if (g->shapes[k].mesh)
            mesh_cast(g->shapes[k].mesh, (uint32_t)k, g->rays.items, g->rays.count);
    /* No triangle lies where the box cuts a mesh, or where a hole in it was closed. */
    for (size_t k = 0; k < count; k++)
        if (crossings[k].q > 1)
            crossings[k].q = g->shapes[crossings[k].obstacle].mesh ? 0.5 : 1;
    for (size_t k = 0; k < g->count; k++)
        if (g->shapes[k].where)
            TRY(measure_formula(g, k, crossings, count, error));
    return KGEN_OK;
}
