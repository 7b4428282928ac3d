#include "tools/lbm/probes.h"

#include "tools/lbm/stencil.h"

#include <math.h>

enum { STORED_VALUES = 4 };
enum { DENSITY, PRESSURE, VELOCITY, SHOWN_VALUES = VELOCITY + 3 };

/* The cube round a probe. What lies outside the grid counts as no fluid. */
typedef struct {
    double fraction[3];
    uint64_t cells[STENCIL_CELLS];
    bool fluid[STENCIL_CELLS];
} surroundings;

static bool look_around(job *j, const simulation *s, const double point[3], uint8_t *solid,
                        surroundings *around)
{
    const kgen_lbm_info *info = s->info;
    int64_t corner[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        double from_centre = axis < info->axes ? point[axis] - 0.5 : 0;
        corner[axis] = (int64_t)floor(from_centre) - (STENCIL_REACH - 1);
        around->fraction[axis] = from_centre - floor(from_centre);
    }
    uint64_t layer_read = UINT64_MAX;
    for (int k = 0; k < STENCIL_CELLS; k++) {
        uint64_t x = corner[0] + k % STENCIL_SIDE, y = corner[1] + k / STENCIL_SIDE % STENCIL_SIDE,
                 z = corner[2] + k / STENCIL_SIDE / STENCIL_SIDE;
        if (x >= info->size[0] || y >= info->size[1] || z >= (info->axes == 3 ? info->size[2] : 1))
            continue;
        uint64_t cell = x + info->size[0] * (y + info->size[1] * z);
        uint64_t layer = cell / info->layer_cells;
        if (layer != layer_read && !solid_read(j, s, (layer_range){(uint32_t)layer, 1}, solid))
            return false;
        layer_read = layer;
        around->cells[k] = cell;
        around->fluid[k] = !solid[cell % info->layer_cells];
    }
    return true;
}

bool probe_log_start(job *j, const simulation *s, probe_log *log)
{
    *log = (probe_log){.samples.width = 1 + STORED_VALUES * s->c->probe_count};
    size_t term_count = 0;
    for (size_t p = 0; p < s->c->probe_count; p++) {
        surroundings around = {0};
        double weights[STENCIL_CELLS];
        if (!look_around(j, s, s->c->probes[p].point, (uint8_t *)s->density, &around))
            return false;
        if (!stencil_weights(around.fraction, around.fluid, weights)) {
            fail_input(j, NOWHERE, "probes.%s lies inside an obstacle", s->c->probes[p].name);
            return advise(j, "move it to the surface or into the fluid");
        }
        for (int k = 0; k < STENCIL_CELLS; k++)
            if (weights[k] != 0) {
                cell_sample_add(j, &log->cells, around.cells[k]);
                JOB_APPEND(j, log->terms, term_count, (probe_term){p, weights[k]});
            }
    }
    return true;
}

bool probe_log_add(job *j, const simulation *s, probe_log *log)
{
    if (log->cells.count > 0 && !cell_sample_read(j, s, &log->cells))
        return false;
    if (s->ranks->rank > 0)
        return true;
    double *values = series_add(j, &log->samples, s->info->steps);
    for (size_t k = 0; k < log->cells.count; k++) {
        const cell_state *state = &log->cells.states[k];
        double *sums = values + STORED_VALUES * log->terms[k].probe, weight = log->terms[k].weight;
        sums[0] += weight * (state->density - 1);
        for (int axis = 0; axis < 3; axis++)
            sums[1 + axis] += weight * state->velocity[axis];
    }
    return true;
}

static void convert(const simulation *s, const double *stored, double shown[SHOWN_VALUES])
{
    shown[DENSITY] = (1 + stored[0]) * s->c->units.density;
    shown[PRESSURE] = stored[0] * units_of(s).pressure;
    for (int axis = 0; axis < 3; axis++)
        shown[VELOCITY + axis] = stored[1 + axis] * units_of(s).speed;
}

void probe_log_print(FILE *stream, const simulation *s, const probe_log *log)
{
    fputs("step,time,name,density,pressure,ux,uy,uz\n", stream);
    for (size_t row = 0; row < log->samples.count; row++)
        for (size_t p = 0; p < s->c->probe_count; p++) {
            double shown[SHOWN_VALUES];
            convert(s, series_values(&log->samples, row) + STORED_VALUES * p, shown);
            series_print(stream, s, series_step(&log->samples, row), s->c->probes[p].name, shown,
                         SHOWN_VALUES);
        }
}

static json_t *describe(const simulation *s, const double *stored)
{
    double shown[SHOWN_VALUES];
    convert(s, stored, shown);
    return json_pack("{sf sf s[fff]}", "density", shown[DENSITY], "pressure", shown[PRESSURE],
                     "velocity", shown[VELOCITY], shown[VELOCITY + 1], shown[VELOCITY + 2]);
}

json_t *probe_log_report(const simulation *s, const probe_log *log, uint64_t average_from)
{
    size_t first = series_window(&log->samples, average_from);
    const double *last = series_values(&log->samples, log->samples.count - 1);
    json_t *report = json_object();
    for (size_t p = 0; p < s->c->probe_count; p++) {
        double mean[STORED_VALUES];
        for (size_t i = 0; i < STORED_VALUES; i++)
            mean[i] = series_mean(&log->samples, first, STORED_VALUES * p + i);
        json_object_set_new(report, s->c->probes[p].name,
                            json_pack("{so so}", "last", describe(s, last + STORED_VALUES * p),
                                      "mean", describe(s, mean)));
    }
    return report;
}
