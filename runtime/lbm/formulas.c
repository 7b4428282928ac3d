/* Formulas at points, and over layers.
 *
 * Over a layer, a formula is cut into parts that lack an axis, and the rest. A part is evaluated
 * only along its own axes and then spread over the layer, and just once if it is the same in every
 * layer. So sin(x) * cos(y) * cos(z) costs a cell one multiplication. */
#include "runtime/lbm/formulas.h"

#include "ir/graph.h"
#include "ir/infix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 32 }; /* each takes a layer of floats */

typedef struct {
    ir_value value;
    unsigned axes; /* a bit for each that it depends on */
} part;

struct formula {
    uint32_t axes, width, height; /* of a layer */
    ir_builder *whole, *rest;     /* the inputs of the rest are the parts */
    ir_value value, rest_value;
    part parts[MOST_PARTS];
    size_t part_count;
    float *planes; /* a layer for each part, then one for each axis; NULL before the first layer */
};

static kgen_status fail_memory(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for a formula");
}

static kgen_status parse(formula *f, const physics *p, double cell, const char *key,
                         const char *text, kgen_error *error)
{
    static const char *const names[] = {KGEN_LBM_FORMULA_NAMES_3D};
    ir_builder *b = f->whole;
    ir_binding bindings[6];
    for (uint32_t axis = 0; axis < f->axes; axis++) {
        ir_value place = ir_input(b, IR_F32, names[axis]);
        bindings[axis] =
            (ir_binding){names[axis], cell == 1 ? place : ir_mul(b, place, ir_f32(b, (float)cell))};
        bindings[f->axes + axis] =
            (ir_binding){names[3 + axis], ir_f32(b, (float)(p->size[axis] * cell))};
    }
    ir_syntax_error syntax;
    f->value = ir_parse_infix(b, text ? text : "", bindings, (size_t)2 * f->axes, &syntax);
    if (f->value != IR_NONE)
        return KGEN_OK;
    return kgen_fail(error, ir_failure(b) ? KGEN_ERROR_MEMORY : KGEN_ERROR_ARGUMENT,
                     "%s, at character %zu: %s%s%s", key, syntax.offset + 1, syntax.cause,
                     *syntax.remedy ? "\n" : "", syntax.remedy);
}

kgen_status formula_create(const physics *p, const kgen_lbm_config *config, const char *key,
                           const char *text, double unit, formula **made, kgen_error *error)
{
    *made = NULL;
    formula *f = malloc(sizeof *f);
    if (!f)
        return fail_memory(error);
    *f = (formula){p->axes, p->size[0], layer_rows(p), .whole = ir_create()};
    kgen_status status =
        f->whole ? parse(f, p, config->length_unit, key, text, error) : fail_memory(error);
    if (status == KGEN_OK && unit != 1)
        f->value = ir_div(f->whole, f->value, ir_f32(f->whole, (float)unit));
    if (status == KGEN_OK && ir_failure(f->whole))
        status = fail_memory(error);
    if (status == KGEN_OK)
        *made = f;
    else
        formula_destroy(f);
    return status;
}

void formula_destroy(formula *f)
{
    if (!f)
        return;
    ir_destroy(f->whole);
    ir_destroy(f->rest);
    free(f->planes);
    free(f);
}

kgen_status formula_at(formula *f, const float *const points[3], size_t count, float *values,
                       kgen_error *error)
{
    const void *const columns[] = {points[0], points[1], f->axes == 3 ? points[2] : NULL};
    return ir_evaluate(f->whole, f->value, columns, count, values) ? KGEN_OK : fail_memory(error);
}

/* Cutting ------------------------------------------------------------------------------------ */

typedef struct {
    uint8_t axes;
    bool in_rest, is_part;
} role;

/* From the result down, as far as the parts. The last few places are kept for the coordinates. */
static void find_parts(formula *f, role *roles)
{
    const ir_node *nodes = f->whole->nodes;
    for (ir_value value = 1; value <= f->value; value++) {
        if (nodes[value].operation == OP_INPUT)
            roles[value].axes = (uint8_t)(1u << nodes[value].column);
        for (int i = 0; i < MAX_OPERANDS; i++)
            roles[value].axes |= roles[nodes[value].operands[i]].axes;
    }
    roles[f->value].in_rest = true;
    for (ir_value value = f->value; value > IR_NONE; value--) {
        role *r = &roles[value];
        bool lacks_axis = r->axes != 0 && r->axes != (1u << f->axes) - 1;
        bool fits = nodes[value].operation == OP_INPUT || f->part_count < MOST_PARTS - f->axes;
        r->is_part = r->in_rest && lacks_axis && fits && nodes[value].type == IR_F32;
        f->part_count += r->is_part;
        for (int i = 0; r->in_rest && !r->is_part && i < MAX_OPERANDS; i++)
            roles[nodes[value].operands[i]].in_rest = true;
    }
}

static void copy_rest(formula *f, const role *roles, ir_value *copies)
{
    f->part_count = 0;
    for (ir_value value = 1; value <= f->value; value++)
        if (roles[value].is_part) {
            char name[24];
            snprintf(name, sizeof name, "%zu", f->part_count);
            copies[value] = ir_input(f->rest, IR_F32, name);
            f->parts[f->part_count++] = (part){value, roles[value].axes};
        } else if (roles[value].in_rest)
            copies[value] = ir_copy_node(f->rest, &f->whole->nodes[value], copies);
    f->rest_value = copies[f->value];
}

static bool cut(formula *f)
{
    role *roles = calloc(f->value + (size_t)1, sizeof *roles);
    ir_value *copies = calloc(f->value + (size_t)1, sizeof *copies);
    ir_destroy(f->rest);
    f->rest = ir_create();
    f->part_count = 0;
    if (roles && copies && f->rest) {
        find_parts(f, roles);
        copy_rest(f, roles, copies);
        if (!ir_failure(f->rest))
            f->planes = calloc((size_t)f->width * f->height, (f->part_count + 3) * sizeof(float));
    }
    free(copies);
    free(roles);
    return f->planes;
}

/* Layers ------------------------------------------------------------------------------------- */

static float *plane(const formula *f, size_t index)
{
    return f->planes + index * f->width * f->height;
}

static void fill(float *row, size_t count, float value)
{
    for (size_t k = 0; k < count; k++)
        row[k] = value;
}

static bool spread_part(const formula *f, size_t index, uint32_t layer)
{
    const part *p = &f->parts[index];
    size_t width = p->axes & 1 ? f->width : 1, height = p->axes & 2 ? f->height : 1;
    float *values = plane(f, index), *places[3];
    for (size_t axis = 0; axis < 3; axis++)
        places[axis] = plane(f, f->part_count + axis);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            places[0][y * width + x] = (float)x + 0.5f;
            places[1][y * width + x] = (float)y + 0.5f;
        }
    fill(places[f->axes - 1], width * height, (float)layer + 0.5f);
    const void *const columns[] = {places[0], places[1], places[2]};
    if (!ir_evaluate(f->whole, p->value, columns, width * height, values))
        return false;
    /* From the end, since the values lie packed at the start. */
    for (size_t y = f->height; y-- > 0;) {
        const float *row = values + (height > 1 ? y : 0) * width;
        if (width == 1)
            fill(values + y * f->width, f->width, *row);
        else
            memmove(values + y * f->width, row, width * sizeof *row);
    }
    return true;
}

kgen_status formula_over_layer(formula *f, uint32_t layer, float *values, kgen_error *error)
{
    bool is_first = !f->planes, ok = f->planes || cut(f);
    const void *columns[MOST_PARTS];
    for (size_t k = 0; ok && k < f->part_count; k++) {
        columns[k] = plane(f, k);
        if (is_first || f->parts[k].axes >> (f->axes - 1))
            ok = spread_part(f, k, layer);
    }
    if (ok && ir_evaluate(f->rest, f->rest_value, columns, (size_t)f->width * f->height, values))
        return KGEN_OK;
    free(f->planes);
    f->planes = NULL;
    return fail_memory(error);
}
