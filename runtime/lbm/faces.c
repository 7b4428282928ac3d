/* The numbers that kernels need at the faces of the box. */
#include "runtime/lbm/formulas.h"
#include "runtime/lbm/list.h"
#include "runtime/lbm/parameters.h"
#include "runtime/lbm/tables.h"

#include <math.h>
#include <stdio.h>

enum { PIECE = 4096 };

/* An open outlet returns to its density at this share of the rate at which sound crosses the box
 * (Poinsot and Lele, J. Comput. Phys. 101, 1992). A larger one reflects more. */
static const double outlet_stiffness = 0.25;

typedef struct {
    const physics *p;
    slab held;
    int face;
    key_name key;
    formula *components[3];
    float points[3][PIECE], velocity[3][PIECE];
} inlet;

static void put(const physics *p, tables *t, size_t index, double value)
{
    if (p->real_bytes == sizeof(double))
        ((double *)t->faces)[index] = value;
    else
        ((float *)t->faces)[index] = (float)value;
}

/* The held cells of a face, along an axis. */
static uint32_t extent(const physics *p, slab held, int face, uint32_t axis)
{
    if (axis == (uint32_t)face / 2)
        return 1;
    return axis == p->axes - 1 ? slab_layers(held) : p->size[axis];
}

static size_t face_cells(const physics *p, slab held, int face)
{
    return (size_t)extent(p, held, face, 0) * extent(p, held, face, 1) * extent(p, held, face, 2);
}

static void place_points(inlet *in, const int *arriving, size_t first, size_t count)
{
    const physics *p = in->p;
    for (size_t k = 0; k < count; k++) {
        size_t rest = first + k;
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t across = extent(p, in->held, in->face, axis), at = (uint32_t)(rest % across);
            rest /= across;
            if (axis == (uint32_t)in->face / 2)
                at = in->face % 2 ? p->size[axis] - 1 : 0;
            else if (axis == p->axes - 1)
                at = slab_layer(in->held, p->size[axis], at);
            in->points[axis][k] = (float)(at + 0.5 - 0.5 * arriving[axis]);
        }
    }
}

static kgen_status refuse_speed(const inlet *in, const kgen_lbm_config *config, size_t k,
                                double speed, kgen_error *error)
{
    char place[96];
    int length = 0;
    for (uint32_t axis = 0; axis < in->p->axes; axis++) {
        double at = in->points[axis][k] * config->length_unit;
        length += snprintf(place + length, sizeof place - (size_t)length, "%s%c = %g",
                           axis ? ", " : "", "xyz"[axis], at);
    }
    if (isnan(speed))
        return kgen_fail(
            error, KGEN_ERROR_ARGUMENT,
            "%s is not a number at %s\nit must be one all over the face, edges included",
            in->key.text, place);
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "%s has the speed %g at %s, but that of sound on this grid is %g\n"
                     "use up to about %g",
                     in->key.text, speed * config->speed_unit, place,
                     sqrt(in->p->sound_speed_squared) * config->speed_unit,
                     0.1 * config->speed_unit);
}

static kgen_status fill_direction(inlet *in, const kgen_lbm_config *config, const int *arriving,
                                  tables *t, size_t start, kgen_error *error)
{
    const physics *p = in->p;
    const float *const points[3] = {in->points[0], in->points[1], in->points[2]};
    size_t cells = face_cells(p, in->held, in->face);
    for (size_t first = 0; first < cells; first += PIECE) {
        size_t count = cells - first < PIECE ? cells - first : PIECE;
        place_points(in, arriving, first, count);
        for (uint32_t axis = 0; axis < p->axes; axis++)
            TRY(formula_at(in->components[axis], points, count, in->velocity[axis], error));
        for (size_t k = 0; k < count; k++) {
            double along = 0, square = 0;
            for (uint32_t axis = 0; axis < p->axes; axis++) {
                double u = in->velocity[axis][k];
                along += arriving[axis] * u;
                square += u * u;
            }
            if (!(square < p->sound_speed_squared))
                return refuse_speed(in, config, k, sqrt(square), error);
            put(p, t, start + first + k, along);
        }
    }
    return KGEN_OK;
}

static kgen_status fill_directions(inlet *in, const kgen_lbm_config *config, tables *t,
                                   size_t start, kgen_error *error)
{
    const physics *p = in->p;
    in->key = face_key(in->face, ".inlet");
    for (uint32_t axis = 0; axis < p->axes; axis++) {
        const char *text = config->inlet_velocity[in->face][axis];
        TRY(formula_create(p, config, in->key.text, text ? text : "0", config->speed_unit,
                           &in->components[axis], error));
    }
    for (uint32_t i = 0; i < p->directions; i++)
        if (arrives_through(p, i, in->face))
            TRY(fill_direction(in, config, p->velocity[i], t,
                               start + i * face_cells(p, in->held, in->face), error));
    return KGEN_OK;
}

static kgen_status fill_inlet(const physics *p, const kgen_lbm_config *config, slab held, int face,
                              tables *t, size_t start, kgen_error *error)
{
    inlet *in = calloc(1, sizeof *in);
    if (!in)
        return no_memory_for_boundaries(error);
    in->p = p;
    in->held = held;
    in->face = face;
    kgen_status status = fill_directions(in, config, t, start, error);
    for (int axis = 0; axis < 3; axis++)
        formula_destroy(in->components[axis]);
    free(in);
    return status;
}

kgen_status tables_fill_faces(const physics *p, const kgen_lbm_config *config, slab held, tables *t,
                              kgen_error *error)
{
    size_t starts[KGEN_LBM_FACE_COUNT];
    t->face_count = FIRST_INLET;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        starts[face] = t->face_count;
        if (p->faces[face] == FACE_INLET)
            t->face_count += p->directions * face_cells(p, held, face);
    }
    t->faces = calloc(t->face_count, p->real_bytes);
    if (!t->faces)
        return no_memory_for_boundaries(error);

    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        size_t first = (size_t)face * FACE_NUMBERS;
        int kind = p->faces[face], normal = face / 2;
        if (kind == FACE_WALL)
            for (uint32_t axis = 0; axis < p->axes; axis++)
                put(p, t, first + axis, config->wall_velocity[face][axis]);
        if (kind == FACE_PRESSURE_OUTLET || kind == FACE_OPEN_OUTLET)
            put(p, t, first, config->outlet_density[face] - 1);
        if (kind == FACE_OPEN_OUTLET)
            put(p, t, first + 1, outlet_stiffness / p->size[normal]);
        if (kind == FACE_INLET)
            TRY(fill_inlet(p, config, held, face, t, starts[face], error));
    }
    return KGEN_OK;
}
