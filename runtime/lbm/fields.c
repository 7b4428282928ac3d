/* Density and velocity, to and from the device. They pass through the spare grid: the density
 * first, then the velocity. */
#include "ir/infix.h"
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static kgen_buffer *spare_grid(const kgen_lbm *flow)
{
    return flow->grids[!flow->current];
}

static kgen_status convert(kgen_lbm *flow, const char *name, kgen_buffer *from, kgen_buffer *to,
                           kgen_error *error)
{
    const kgen_argument arguments[] = {
        kgen_pass_buffer(from), kgen_pass_buffer(to), kgen_pass_u32(flow->info.size[0]),
        kgen_pass_u32(flow->info.size[1]), kgen_pass_u32(flow->pitch)};
    return flow_launch_over(flow, name, flow->info.cells, arguments,
                            sizeof arguments / sizeof *arguments, error);
}

static kgen_status check_cells(const kgen_lbm *flow, uint64_t first, size_t count,
                               const float *density, const float *velocity, kgen_error *error)
{
    for (size_t k = 0; k < count; k++) {
        double ux = velocity[AXES * k], uy = velocity[AXES * k + 1];
        bool dense = density[k] > 0 && density[k] < INFINITY;
        if (dense && ux * ux + uy * uy < flow->physics.sound_speed_squared)
            continue;
        uint64_t x = (first + k) % flow->info.size[0], y = (first + k) / flow->info.size[0];
        if (!dense)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "initial.density is %g at x = %" PRIu64 ".5, y = %" PRIu64 ".5\n"
                             "it must be positive everywhere, and should stay near 1",
                             (double)density[k], x, y);
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "initial.velocity is [%g, %g] at x = %" PRIu64 ".5, y = %" PRIu64 ".5\n"
                         "speeds are in cells a step and must stay below that of sound: use up to "
                         "about 0.1",
                         ux, uy, x, y);
    }
    return KGEN_OK;
}

static kgen_status upload(kgen_lbm *flow, uint64_t first, size_t count, const float *density,
                          const float *velocity, kgen_error *error)
{
    TRY(check_cells(flow, first, count, density, velocity, error));
    kgen_status status = kgen_buffer_write(flow->stream, spare_grid(flow), first * sizeof(float),
                                           density, count * sizeof(float), error);
    if (status == KGEN_OK)
        status = kgen_buffer_write(flow->stream, spare_grid(flow),
                                   (flow->info.cells + AXES * first) * sizeof(float), velocity,
                                   AXES * count * sizeof(float), error);
    return flow_finish(flow, status, error);
}

static kgen_status start_from_upload(kgen_lbm *flow, kgen_error *error)
{
    TRY(convert(flow, "lbm_from_fields", spare_grid(flow), flow->grids[flow->current], error));
    for (int side = 0; side < 2; side++)
        TRY(kgen_buffer_fill(flow->stream, flow->faults[side], 0, 0, sizeof(uint64_t), error));
    flow->info.steps = flow->failed_step = 0;
    return kgen_stream_wait(flow->stream, error);
}

kgen_status kgen_lbm_set_fields(kgen_lbm *flow, const float *density, const float *velocity,
                                kgen_error *error)
{
    if (!density || !velocity)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a flow needs both density and velocity");
    TRY(upload(flow, 0, flow->info.cells, density, velocity, error));
    return start_from_upload(flow, error);
}

kgen_status kgen_lbm_read_fields(kgen_lbm *flow, float *density, float *velocity, kgen_error *error)
{
    TRY(kgen_lbm_wait(flow, error));
    kgen_buffer *fields = spare_grid(flow);
    size_t bytes = flow->info.cells * sizeof(float);
    kgen_status status = convert(flow, "lbm_to_fields", flow->grids[flow->current], fields, error);
    if (status == KGEN_OK && density)
        status = kgen_buffer_read(flow->stream, fields, 0, density, bytes, error);
    if (status == KGEN_OK && velocity)
        status = kgen_buffer_read(flow->stream, fields, bytes, velocity, AXES * bytes, error);
    return flow_finish(flow, status, error);
}

/* Formulas are evaluated a piece at a time, so host memory does not grow with the grid. */
enum { PIECE_CELLS = 1 << 16 };

typedef struct {
    float centres[AXES][PIECE_CELLS];
    float results[1 + AXES][PIECE_CELLS];
    float velocity[PIECE_CELLS][AXES];
} piece;

static kgen_status parse_formulas(const kgen_lbm_config *config, ir_builder *b, ir_value *values,
                                  kgen_error *error)
{
    static const char *const names[2 * AXES] = {KGEN_LBM_FORMULA_NAMES};
    ir_binding bindings[2 * AXES];
    for (int axis = 0; axis < AXES; axis++) {
        bindings[axis] = (ir_binding){names[axis], ir_input(b, IR_F32, names[axis])};
        bindings[AXES + axis] =
            (ir_binding){names[AXES + axis], ir_f32(b, (float)config->size[axis])};
    }
    for (int field = 0; field <= AXES; field++) {
        const char *text = field ? config->initial_velocity[field - 1] : config->initial_density;
        ir_syntax_error syntax;
        values[field] = ir_parse_infix(b, text ? text : "", bindings, 2 * AXES, &syntax);
        if (values[field] == IR_NONE)
            return kgen_fail(error, ir_failure(b) ? KGEN_ERROR_MEMORY : KGEN_ERROR_ARGUMENT,
                             "initial.%s, at character %zu: %s%s%s", field ? "velocity" : "density",
                             syntax.offset + 1, syntax.cause, *syntax.remedy ? "\n" : "",
                             syntax.remedy);
    }
    return KGEN_OK;
}

static kgen_status upload_formulas(kgen_lbm *flow, const kgen_lbm_config *config, ir_builder *b,
                                   piece *p, kgen_error *error)
{
    ir_value values[1 + AXES] = {IR_NONE};
    TRY(parse_formulas(config, b, values, error));
    const void *const columns[AXES] = {p->centres[0], p->centres[1]};
    uint32_t x = 0, y = 0;
    for (uint64_t first = 0; first < flow->info.cells; first += PIECE_CELLS) {
        size_t count =
            flow->info.cells - first < PIECE_CELLS ? flow->info.cells - first : PIECE_CELLS;
        for (size_t k = 0; k < count; k++) {
            p->centres[0][k] = (float)x + 0.5f;
            p->centres[1][k] = (float)y + 0.5f;
            x = x + 1 == flow->info.size[0] ? 0 : x + 1;
            y += x == 0;
        }
        for (int field = 0; field <= AXES; field++)
            if (!ir_evaluate(b, values[field], columns, count, p->results[field]))
                return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the initial fields");
        for (size_t k = 0; k < count; k++)
            for (int axis = 0; axis < AXES; axis++)
                p->velocity[k][axis] = p->results[1 + axis][k];
        TRY(upload(flow, first, count, p->results[0], (const float *)p->velocity, error));
    }
    return start_from_upload(flow, error);
}

kgen_status fields_from_formulas(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    ir_builder *b = ir_create();
    piece *p = malloc(sizeof *p);
    kgen_status status =
        b && p ? upload_formulas(flow, config, b, p, error)
               : kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the initial fields");
    free(p);
    ir_destroy(b);
    return status;
}
