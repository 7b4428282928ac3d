/* `kgen run --dry-run`: the grid that a case would have, without a device or a compiler. */
#include "gen/build.h"
#include "gen/support/files.h"
#include "tools/formats/formats.h"
#include "tools/lbm/case.h"
#include "tools/lbm/parameters.h"
#include "tools/subject/progress.h"

#include <kgen/lbm_geometry.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SKETCH_COLUMNS = 72, SKETCH_ROWS = 24, PICTURE_PIXELS = 2048, MOST_LISTED = 16 };
static const double most_scanned_cells = 0x1p36; /* some minutes' work */

/* The solids seen along one axis, counted in blocks of cells. */
typedef struct {
    int across, up;
    double block_width, block_height;
    size_t width, height;
    float *counts;
} view;

enum { SHADOW, PICTURE, SKETCH_FROM_Z, SKETCH_FROM_Y, VIEWS };

typedef struct {
    const lbm_case *c;
    int flow_axis;
    view views[VIEWS];
    uint64_t *cells; /* of each obstacle */
    uint64_t solid_cells;
} voxels;

static view view_create(job *j, const uint32_t *size, int along, double block_width,
                        double block_height)
{
    view v = {.across = along == 0, .up = along == 2 ? 1 : 2, block_width, block_height};
    v.width = (size_t)((size[v.across] - 0.5) / block_width) + 1;
    v.height = (size_t)((size[v.up] - 0.5) / block_height) + 1;
    v.counts = JOB_NEW(j, float, v.width *v.height);
    return v;
}

/* A character is about twice as high as it is wide. */
static view sketch_create(job *j, const uint32_t *size, int along)
{
    double block = fmax((double)size[0] / SKETCH_COLUMNS, size[3 - along] / (2.0 * SKETCH_ROWS));
    return view_create(j, size, along, fmax(block, 1), 2 * fmax(block, 1));
}

static void view_add(view *v, const uint32_t *cell)
{
    size_t column = (size_t)((cell[v->across] + 0.5) / v->block_width);
    v->counts[(size_t)((cell[v->up] + 0.5) / v->block_height) * v->width + column]++;
}

static double cell_count(const lbm_case *c)
{
    return (double)c->config.size[0] * c->config.size[1] * c->config.size[2];
}

/* Scanning ----------------------------------------------------------------------------------- */

static voxels voxels_create(job *j, const lbm_case *c)
{
    const uint32_t *size = c->config.size;
    double pixel = ceil(fmax(size[0], size[1]) / PICTURE_PIXELS);
    voxels v = {c, case_upstream_face(c) / 2,
                .cells = JOB_NEW(j, uint64_t, c->config.obstacle_count)};
    v.views[SHADOW] = view_create(j, size, v.flow_axis, 1, 1);
    v.views[PICTURE] = view_create(j, size, 2, pixel, pixel);
    v.views[SKETCH_FROM_Z] = sketch_create(j, size, 2);
    v.views[SKETCH_FROM_Y] = sketch_create(j, size, 1);
    return v;
}

static void add_layer(voxels *v, uint32_t layer, const uint16_t *bodies, size_t count, bool *solid)
{
    uint32_t width = v->c->config.size[0];
    for (size_t k = 0; k < count; k++) {
        solid[k] = bodies[k];
        if (!solid[k])
            continue;
        uint32_t cell[3] = {(uint32_t)(k % width), (uint32_t)(k / width), 0};
        cell[v->c->axes - 1] = layer;
        for (int which = 0; which < VIEWS; which++)
            view_add(&v->views[which], cell);
        v->cells[bodies[k] - 1]++;
        v->solid_cells++;
    }
}

/* `array` may be NULL. */
static bool scan(job *j, kgen_lbm_geometry *geometry, voxels *v, FILE *array)
{
    const lbm_case *c = v->c;
    const size_t shape[] = {c->config.size[2], c->config.size[1], c->config.size[0]};
    uint32_t layers = c->config.size[c->axes - 1];
    size_t count = (size_t)cell_count(c) / layers;
    uint16_t *bodies = JOB_NEW(j, uint16_t, count);
    bool *solid = JOB_NEW(j, bool, count), ok = true;
    if (array)
        npy_write_header(array, NPY_BOOL, shape + 3 - c->axes, c->axes);
    progress line = progress_start("finding solid cells", layers);
    for (uint32_t layer = 0; ok && layer < layers; layer++) {
        kgen_error error;
        ok = kgen_lbm_geometry_layer(geometry, layer, bodies, &error) == KGEN_OK ||
             fail_runtime(j, &error);
        if (ok)
            add_layer(v, layer, bodies, count, solid);
        if (array)
            fwrite(solid, 1, count, array);
        progress_update(&line, layer, "");
    }
    progress_end(&line);
    return ok;
}

static bool scan_into(job *j, kgen_lbm_geometry *geometry, voxels *v, const char *folder)
{
    FILE *array =
        folder_create(j, folder) ? file_stage(j, job_format(j, "%s/solid.npy", folder)) : NULL;
    FILE *picture = array ? file_stage(j, job_format(j, "%s/solid.png", folder)) : NULL;
    if (!picture || !scan(j, geometry, v, array))
        return false;
    const view *p = &v->views[PICTURE];
    float top = 1;
    for (size_t k = 0; k < p->width * p->height; k++)
        top = fmaxf(top, p->counts[k]);
    return png_write_field(j, picture, p->counts, p->width, p->height, top);
}

/* Reporting ---------------------------------------------------------------------------------- */

static void print_sketch(FILE *out, const view *v)
{
    fprintf(out, "%c to the right, %c up:\n", "xyz"[v->across], "xyz"[v->up]);
    for (size_t row = v->height; row-- > 0;) {
        for (size_t column = 0; column < v->width; column++)
            fputc(v->counts[row * v->width + column] > 0 ? '#' : '.', out);
        fputc('\n', out);
    }
}

static void report_solids(job *j, const voxels *v, FILE *out, json_t *report)
{
    const lbm_case *c = v->c;
    const view *shadow = &v->views[SHADOW];
    double dark = 0;
    for (size_t k = 0; k < shadow->width * shadow->height; k++)
        dark += shadow->counts[k] > 0;
    double blockage = dark / (double)(shadow->width * shadow->height);
    double frontal = dark * c->units.length * (c->axes == 3 ? c->units.length : 1);
    print_sketch(out, &v->views[SKETCH_FROM_Z]);
    if (c->axes == 3)
        print_sketch(out, &v->views[SKETCH_FROM_Y]);
    fprintf(out, "%" PRIu64 " solid cells", v->solid_cells);
    json_t *obstacles = json_object();
    for (size_t k = 0; k < c->config.obstacle_count; k++) {
        const char *name = c->config.obstacles[k].name;
        json_object_set_new(obstacles, name, json_integer((json_int_t)v->cells[k]));
        if (c->config.obstacle_count <= MOST_LISTED)
            fprintf(out, "%s %s %" PRIu64, k ? "," : ":", name, v->cells[k]);
    }
    fprintf(out, "\nblockage %.3g%% along %c, from a frontal %s of %.4g %s\n", 100 * blockage,
            "xyz"[v->flow_axis], c -> axes == 3 ? "area" : "width", frontal,
            !c->units.si   ? "cells"
            : c->axes == 3 ? "m2"
                           : "m");
    json_object_update_new(report, json_pack("{sI so sf sf}", "solid_cells",
                                             (json_int_t)v->solid_cells, "obstacles", obstacles,
                                             "blockage", blockage, "frontal_area", frontal));
    if ((double)v->solid_cells == cell_count(c))
        warn_input(j, NOWHERE, "every cell is solid: `where` must be negative only inside");
}

static const char *bytes_text(job *j, double bytes)
{
    int power = 0;
    for (; bytes >= 999.5 && power < 6; power++)
        bytes /= 1000;
    return job_format(j, "%.3g %.*sB", bytes, power > 0, &" kMGTPE"[power]);
}

static void report_memory(job *j, const spec *s, const lbm_case *c, FILE *out, json_t *report)
{
    bool has_moments = strcmp(spec_parameter(s, "collision")->texts[0], "regularized_moments") == 0;
    size_t values = has_moments ? (c->axes + 1) * (c->axes + 2) / 2
                                : spec_parameter(s, "lattice.velocities")->count / c->axes;
    double grid = cell_count(c) * (double)values * (double)lbm_storage_bytes(c->bundle);
    json_t *bytes = json_pack("{sI}", "two_grids", (json_int_t)(2 * grid));
    fprintf(out, "memory %s with two grids", bytes_text(j, 2 * grid));
    if (!has_moments) {
        fprintf(out, ", %s in place", bytes_text(j, grid));
        json_object_set_new(bytes, "in_place", json_integer((json_int_t)grid));
    }
    fputs(", and a few percent more for padding and boundaries\n", out);
    json_object_set_new(report, "memory_bytes", bytes);
}

static bool preview(job *j, const spec *s, const lbm_case *c, kgen_lbm_geometry *geometry,
                    run_request *request)
{
    bool scans = c->config.obstacle_count > 0 || request->output;
    if (scans && cell_count(c) > most_scanned_cells) {
        warn_input(j, NOWHERE,
                   "%.3g cells are too many to look through: to see the solids, use "
                   "a coarser grid",
                   cell_count(c));
        scans = false;
    } else if (!case_warn(j, s, c))
        return false;
    voxels v = scans ? voxels_create(j, c) : (voxels){0};
    if (scans && !(request->output ? scan_into(j, geometry, &v, request->output)
                                   : scan(j, geometry, &v, NULL)))
        return false;

    json_t *report = request->report, *size = json_array();
    for (uint32_t axis = 0; axis < c->axes; axis++)
        json_array_append_new(size, json_integer(c->config.size[axis]));
    json_object_update_new(report, json_pack("{sb so sI}", "dry_run", true, "size", size, "steps",
                                             (json_int_t)c->steps));
    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "%s: %.0f cells, %" PRIu64 " steps\n%s", lbm_case_name(j, c->bundle, &c->config),
            cell_count(c), c->steps, case_describe(j, c, report));
    if (c->config.obstacle_count == 0)
        json_object_update_new(report, json_pack("{si sf}", "solid_cells", 0, "blockage", 0.0));
    else if (scans)
        report_solids(j, &v, out, report);
    report_memory(j, s, c, out, report);
    if (scans && request->output)
        fprintf(out, "wrote solid.npy and solid.png to %s\n", request->output);
    request->summary = text_close(j, &text);
    return true;
}

/* The runtime reads a case from a bundle, and this one has parameters but no kernels. */
bool lbm_dry_run(job *j, const spec *s, run_request *request)
{
    const kgen_manifest manifest = {s->name, s->family->name, "kgen " KGEN_VERSION, s->parameters,
                                    .parameter_count = s->parameter_count};
    kgen_bytes bytes;
    kgen_bundle *bundle = NULL;
    kgen_lbm_geometry *geometry = NULL;
    kgen_error error;
    lbm_case c;
    bool ok = bundle_write(j, &manifest, &bytes) &&
              (kgen_bundle_open(bytes, &bundle, &error) == KGEN_OK || fail_runtime(j, &error)) &&
              case_read(j, bundle, &c) && case_find_files(j, s, false, &c) &&
              (kgen_lbm_geometry_create(bundle, &c.config, &geometry, &error) == KGEN_OK ||
               fail_runtime(j, &error)) &&
              preview(j, s, &c, geometry, request);
    kgen_lbm_geometry_destroy(geometry);
    kgen_bundle_close(bundle);
    return ok;
}
