/* Initial fields from .npy files, laid out and in units as a run writes them. */
#include "gen/lbm/lbm.h"
#include "tools/formats/npy_array.h"
#include "tools/lbm/case.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_CELLS = 1 << 19 };

static const char *const keys[INITIAL_FIELDS] = {"initial.density", "initial.velocity"};

static size_t components(const lbm_case *c, int field)
{
    return field == INITIAL_VELOCITY ? c->axes : 1;
}

static const char *shape_text(job *j, const uint64_t *shape, size_t rank)
{
    const char *text = "";
    for (size_t k = 0; k < rank; k++)
        text = job_format(j, "%s%s%" PRIu64, text, k ? ", " : "", shape[k]);
    return text;
}

static bool open_field(job *j, const lbm_case *c, int field, npy_array *array)
{
    if (!npy_array_open(j, c->initial_files[field], array))
        return false;
    uint64_t shape[NPY_KEPT_DIMENSIONS];
    size_t rank = c->axes + (field == INITIAL_VELOCITY);
    for (uint32_t axis = 0; axis < c->axes; axis++)
        shape[c->axes - 1 - axis] = c->config.size[axis];
    shape[c->axes] = c->axes;
    const npy_header *h = &array->header;
    if (h->rank == rank && memcmp(h->shape, shape, rank * sizeof *shape) == 0)
        return true;
    fail_input(j, (location){.file = c->initial_files[field]},
               "the array has the shape (%s), but %s needs (%s)", shape_text(j, h->shape, h->rank),
               keys[field], shape_text(j, shape, rank));
    return advise(j, "it is indexed [%sy][x]%s, as a run writes it", c->axes == 3 ? "z][" : "",
                  field == INITIAL_VELOCITY ? "[component]" : "");
}

bool case_find_files(job *j, const spec *s, bool may_resume, lbm_case *c)
{
    for (int field = 0; field < INITIAL_FIELDS; field++) {
        const char *name = job_format(j, "%s.file", keys[field]);
        const kgen_parameter *file = spec_parameter(s, name);
        if (!file)
            continue;
        c->initial_files[field] = spec_path(j, s, file->texts[0], spec_where(s, name));
        if (may_resume && access(c->initial_files[field], F_OK) != 0)
            continue;
        npy_array array;
        bool ok = open_field(j, c, field, &array);
        npy_array_close(&array);
        if (!ok)
            return lbm_blame_key(j, spec_where(s, name));
    }
    return true;
}

typedef struct {
    job *job;
    const lbm_case *c;
    const kgen_lbm_info *info;
    kgen_lbm_layers layers;
    double *values;
} loader;

static bool fail_cell(const loader *l, int field, uint64_t cell, double size)
{
    const lbm_case *c = l->c;
    uint64_t index[3], rest = l->layers.first * l->info->layer_cells + cell;
    for (uint32_t axis = 0; axis < c->axes; rest /= c->config.size[axis++])
        index[c->axes - 1 - axis] = rest % c->config.size[axis];
    fail_input(l->job, (location){.file = c->initial_files[field]}, "%s has the %s %g at [%s]",
               keys[field], field == INITIAL_DENSITY ? "value" : "speed", size,
               shape_text(l->job, index, c->axes));
    if (field == INITIAL_DENSITY)
        return advise(l->job,
                      "it must be positive everywhere, in solids too, and should stay near %g",
                      c->units.density);
    return advise(l->job, "speeds must be finite everywhere, in solids too, and well below %.3g %s",
                  c->sound_speed * c->config.speed_unit,
                  c->units.si ? "m/s; reference.speed raises that" : "cells a step");
}

static bool load_field(const loader *l, int field, const npy_array *array)
{
    bool is_density = field == INITIAL_DENSITY;
    void *to = is_density ? l->layers.density : l->layers.velocity;
    double unit = is_density ? l->c->units.density : l->c->config.speed_unit;
    size_t count = components(l->c, field);
    npy_array_read(array, l->layers.first, l->layers.count, l->values);
    for (uint64_t cell = 0; cell < l->layers.count * l->info->layer_cells; cell++) {
        double squares = 0;
        for (size_t k = cell * count; k < (cell + 1) * count; k++) {
            double value = l->values[k] / unit;
            squares += value * value;
            if (l->info->real_bytes == sizeof(double))
                ((double *)to)[k] = value;
            else
                ((float *)to)[k] = (float)value;
        }
        if (is_density && !(l->values[cell] > 0 && isfinite(squares)))
            return fail_cell(l, field, cell, l->values[cell]);
        if (!is_density && !(sqrt(squares) < l->c->sound_speed))
            return fail_cell(l, field, cell, sqrt(squares) * unit);
    }
    return true;
}

/* A field without a file keeps what its formula gave. */
static bool load_layers(job *j, const lbm_case *c, kgen_lbm *flow, const npy_array *arrays)
{
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    uint32_t most =
        info->layer_cells < PIECE_CELLS ? (uint32_t)(PIECE_CELLS / info->layer_cells) : 1;
    most = most < info->own_layers ? most : info->own_layers;
    size_t cells = most * info->layer_cells;
    loader l = {j, c, info, .values = JOB_NEW(j, double, c->axes *cells)};
    l.layers.density = job_allocate(j, cells, info->real_bytes);
    l.layers.velocity = job_allocate(j, c->axes * cells, info->real_bytes);
    bool has_both = c->initial_files[INITIAL_DENSITY] && c->initial_files[INITIAL_VELOCITY];
    kgen_error error;
    for (uint32_t done = 0; done < info->own_layers; done += l.layers.count) {
        l.layers.first = info->first_layer + done;
        l.layers.count = most < info->own_layers - done ? most : info->own_layers - done;
        if (!has_both && kgen_lbm_read_layers(flow, &l.layers, &error))
            return fail_runtime(j, &error);
        for (int field = 0; field < INITIAL_FIELDS; field++)
            if (c->initial_files[field] && !load_field(&l, field, &arrays[field]))
                return false;
        if (kgen_lbm_write_layers(flow, &l.layers, &error))
            return fail_runtime(j, &error);
    }
    return kgen_lbm_restart(flow, 0, &error) == KGEN_OK || fail_runtime(j, &error);
}

bool case_set_initial_fields(job *j, const lbm_case *c, kgen_lbm *flow)
{
    if (!c->initial_files[INITIAL_DENSITY] && !c->initial_files[INITIAL_VELOCITY])
        return true;
    npy_array arrays[INITIAL_FIELDS] = {0};
    bool ok = true;
    for (int field = 0; ok && field < INITIAL_FIELDS; field++)
        ok = !c->initial_files[field] || open_field(j, c, field, &arrays[field]);
    ok = ok && load_layers(j, c, flow, arrays);
    for (int field = 0; field < INITIAL_FIELDS; field++)
        npy_array_close(&arrays[field]);
    return ok;
}
