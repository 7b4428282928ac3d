/* Density and velocity, to and from the device. They pass through a staging buffer some layers at a
 * time: the density first, then the velocity. */
#include "runtime/lbm/flow.h"
#include "runtime/lbm/formulas.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Kernels that take only a whole grid get the layers in the spare one, as a grid of their own. */
static kgen_status convert_whole(kgen_lbm *flow, uint32_t first, uint32_t count, bool outwards,
                                 kgen_error *error)
{
    kgen_buffer *spare = flow->grids[!flow->current];
    if (outwards)
        TRY(layers_copy(flow, first, count, spare, true, error));
    flow->current ^= 1;
    flow->values.size[1] = kgen_pass_u32(count);
    kgen_status status = chore_launch(flow, outwards ? TO_FIELDS : FROM_FIELDS, 0, count,
                                      count * flow->info.layer_cells, error);
    flow->values.size[1] = kgen_pass_u32(flow->held[1]);
    flow->current ^= 1;
    return outwards || status != KGEN_OK ? status
                                         : layers_copy(flow, first, count, spare, false, error);
}

static kgen_status convert(kgen_lbm *flow, uint32_t first, uint32_t count, kgen_buffer *staging,
                           bool outwards, kgen_error *error)
{
    flow->values.fields = kgen_pass_buffer(staging);
    if (flow->whole_grid_only)
        return convert_whole(flow, first, count, outwards, error);
    return chore_launch(flow, outwards ? GET_LAYERS : SET_LAYERS, first, count,
                        count * flow->info.layer_cells, error);
}

static kgen_status move_layers(kgen_lbm *flow, const kgen_lbm_layers *layers, bool outwards,
                               kgen_error *error)
{
    uint32_t first = layers->first, most, axes = flow->info.axes;
    TRY(layers_locate(flow, &first, layers->count, error));
    size_t layer_bytes = flow->info.layer_cells * flow->info.real_bytes;
    kgen_buffer *staging = memory_staging(flow, (1 + axes) * layer_bytes, &most);
    for (uint32_t done = 0; done < layers->count; done += most) {
        uint32_t count = layers->count - done < most ? layers->count - done : most;
        size_t bytes = count * layer_bytes;
        char *density = layers->density ? (char *)layers->density + done * layer_bytes : NULL;
        char *velocity =
            layers->velocity ? (char *)layers->velocity + done * layer_bytes * axes : NULL;
        if (!outwards) {
            TRY(kgen_buffer_write(flow->stream, staging, 0, density, bytes, error));
            TRY(kgen_buffer_write(flow->stream, staging, bytes, velocity, axes * bytes, error));
        }
        TRY(convert(flow, first + done, count, staging, outwards, error));
        if (outwards && density)
            TRY(kgen_buffer_read(flow->stream, staging, 0, density, bytes, error));
        if (outwards && velocity)
            TRY(kgen_buffer_read(flow->stream, staging, bytes, velocity, axes * bytes, error));
    }
    return KGEN_OK;
}

static kgen_status refuse_cell(const kgen_lbm *flow, const kgen_lbm_layers *layers, size_t k,
                               bool dense, kgen_error *error)
{
    const kgen_lbm_info *info = &flow->info;
    uint64_t cell = layers->first * info->layer_cells + k;
    char place[96], velocity[96];
    int place_length = 0, velocity_length = 0;
    for (uint32_t axis = 0; axis < info->axes; cell /= info->size[axis++]) {
        const char *comma = axis ? ", " : "";
        place_length +=
            snprintf(place + place_length, sizeof place - (size_t)place_length,
                     "%s%c = %" PRIu64 ".5", comma, "xyz"[axis], cell % info->size[axis]);
        velocity_length +=
            snprintf(velocity + velocity_length, sizeof velocity - (size_t)velocity_length, "%s%g",
                     comma, real_at(layers->velocity, info->real_bytes, info->axes * k + axis));
    }
    if (!dense)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "initial.density is %g at %s\n"
                         "it must be positive everywhere, and should stay near 1",
                         real_at(layers->density, info->real_bytes, k), place);
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "initial.velocity is [%s] at %s\n"
                     "speeds are in cells a step and must stay below that of sound: use up to "
                     "about 0.1",
                     velocity, place);
}

static kgen_status check_layers(const kgen_lbm *flow, const kgen_lbm_layers *layers,
                                kgen_error *error)
{
    if (!layers->density || !layers->velocity)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a flow needs both density and velocity");
    const size_t axes = flow->info.axes, real_bytes = flow->info.real_bytes;
    for (size_t k = 0; k < layers->count * flow->info.layer_cells; k++) {
        double density = real_at(layers->density, real_bytes, k), squared = 0;
        for (size_t axis = 0; axis < axes; axis++) {
            double u = real_at(layers->velocity, real_bytes, axes * k + axis);
            squared += u * u;
        }
        bool dense = density > 0 && density < INFINITY;
        if (!dense || !(squared < flow->info.sound_speed_squared))
            return refuse_cell(flow, layers, k, dense, error);
    }
    return KGEN_OK;
}

kgen_status kgen_lbm_write_layers(kgen_lbm *flow, const kgen_lbm_layers *layers, kgen_error *error)
{
    TRY(layers_locate(flow, &(uint32_t){layers->first}, layers->count, error));
    TRY(check_layers(flow, layers, error));
    return flow_finish(flow, move_layers(flow, layers, false, error), error);
}

kgen_status kgen_lbm_read_layers(kgen_lbm *flow, const kgen_lbm_layers *layers, kgen_error *error)
{
    return flow_finish(flow, move_layers(flow, layers, true, error), error);
}

/* Room for that many layers of the flow's own numbers. The caller frees the density. */
static kgen_status allocate_layers(const kgen_lbm *flow, uint32_t count, kgen_lbm_layers *made,
                                   kgen_error *error)
{
    size_t bytes = count * flow->info.layer_cells * flow->info.real_bytes;
    char *numbers = calloc(1 + flow->info.axes, bytes);
    *made = (kgen_lbm_layers){flow->slab.first, count, numbers, numbers ? numbers + bytes : NULL};
    if (numbers)
        return KGEN_OK;
    kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the fields");
    return KGEN_ERROR_MEMORY;
}

/* Every stride'th of the flow's numbers, from floats. */
static void spread(const kgen_lbm *flow, const float *from, size_t count, void *to, size_t first,
                   size_t stride)
{
    if (flow->info.real_bytes == sizeof(double))
        for (size_t k = 0; k < count; k++)
            ((double *)to)[first + k * stride] = from[k];
    else
        for (size_t k = 0; k < count; k++)
            ((float *)to)[first + k * stride] = from[k];
}

kgen_status kgen_lbm_set_fields(kgen_lbm *flow, const float *density, const float *velocity,
                                kgen_error *error)
{
    kgen_lbm_layers all = {flow->slab.first, flow->slab.own, (void *)density, (void *)velocity};
    size_t cells = all.count * flow->info.layer_cells;
    bool widens = flow->info.real_bytes == sizeof(double) && density && velocity;
    if (widens) {
        TRY(allocate_layers(flow, all.count, &all, error));
        spread(flow, density, cells, all.density, 0, 1);
        spread(flow, velocity, cells * flow->info.axes, all.velocity, 0, 1);
    }
    kgen_status status = ranks_agree(flow, check_layers(flow, &all, error), error);
    if (status == KGEN_OK)
        status = flow_finish(flow, move_layers(flow, &all, false, error), error);
    if (widens)
        free(all.density);
    return status == KGEN_OK ? kgen_lbm_restart(flow, 0, error) : status;
}

kgen_status kgen_lbm_read_fields(kgen_lbm *flow, float *density, float *velocity, kgen_error *error)
{
    TRY(kgen_lbm_wait(flow, error));
    kgen_lbm_layers all = {flow->slab.first, flow->slab.own, density, velocity};
    if (flow->info.real_bytes == sizeof(float))
        return kgen_lbm_read_layers(flow, &all, error);
    TRY(allocate_layers(flow, all.count, &all, error));
    kgen_status status = kgen_lbm_read_layers(flow, &all, error);
    size_t cells = all.count * flow->info.layer_cells;
    for (size_t k = 0; density && k < cells; k++)
        density[k] = (float)((const double *)all.density)[k];
    for (size_t k = 0; velocity && k < cells * flow->info.axes; k++)
        velocity[k] = (float)((const double *)all.velocity)[k];
    free(all.density);
    return status;
}

/* Formulas are evaluated a piece at a time, so host memory does not grow with the grid. */
static kgen_status write_formulas(kgen_lbm *flow, formula *const *formulas, kgen_lbm_layers piece,
                                  float *values, kgen_error *error)
{
    const size_t cells = flow->info.layer_cells, axes = flow->info.axes;
    for (uint32_t end = flow->slab.first + flow->slab.own; piece.first < end;
         piece.first += piece.count) {
        piece.count = end - piece.first < piece.count ? end - piece.first : piece.count;
        for (uint32_t k = 0; k < piece.count; k++)
            for (size_t field = 0; field <= axes; field++) {
                TRY(formula_over_layer(formulas[field], piece.first + k, values, error));
                if (field == 0)
                    spread(flow, values, cells, piece.density, k * cells, 1);
                else
                    spread(flow, values, cells, piece.velocity, k * cells * axes + field - 1, axes);
            }
        TRY(kgen_lbm_write_layers(flow, &piece, error));
    }
    return KGEN_OK;
}

kgen_status fields_from_formulas(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    enum { PIECE_CELLS = 1 << 16 };
    formula *formulas[4] = {0};
    kgen_status status =
        formula_create(&flow->physics, config, "initial.density", config->initial_density,
                       config->density_unit, formulas, error);
    for (uint32_t axis = 0; axis < flow->info.axes && status == KGEN_OK; axis++)
        status = formula_create(&flow->physics, config, "initial.velocity",
                                config->initial_velocity[axis], config->speed_unit,
                                &formulas[1 + axis], error);
    kgen_lbm_layers piece = {0}, scratch = {0};
    if (status == KGEN_OK)
        status = allocate_layers(flow, (uint32_t)divide_up(PIECE_CELLS, flow->info.layer_cells),
                                 &piece, error);
    if (status == KGEN_OK)
        status = allocate_layers(flow, 1, &scratch, error);
    if (status == KGEN_OK)
        status = write_formulas(flow, formulas, piece, scratch.density, error);
    free(scratch.density);
    free(piece.density);
    for (int field = 0; field < 4; field++)
        formula_destroy(formulas[field]);
    return status;
}
