#include "tools/lbm/obstacle_warnings.h"

#include "tools/lbm/parameters.h"

#include <kgen/lbm_geometry.h>

/* Less is usual at a trailing edge. */
static const double least_thin_share = 0.02;

static const char *box_text(job *j, const double *low, const double *high, int axes, double unit)
{
    const char *text = "";
    for (int axis = 0; axis < axes; axis++)
        text = job_format(j, "%s%s%c %.4g to %.4g", text, axis ? ", " : "", "xyz"[axis],
                          low[axis] * unit, high[axis] * unit);
    return text;
}

static void warn_of_place(job *j, const kgen_lbm_config *config, int axes, const kgen_lbm_survey *s)
{
    double origin[3] = {0}, size[3] = {0};
    bool outside = false, encloses = true;
    for (int axis = 0; axis < axes; axis++) {
        size[axis] = config->size[axis];
        outside |= s->high[axis] <= 0 || s->low[axis] >= size[axis];
        encloses &= s->high[axis] - s->low[axis] > 4 * size[axis];
    }
    const char *trouble = outside            ? "lies outside the box"
                          : !s->holds_a_cell ? "holds no cell's centre, so the flow cannot feel it"
                          : encloses         ? "is far larger than the box"
                                             : NULL;
    if (trouble)
        warn_input(j, NOWHERE,
                   "the obstacle %s %s: it spans %s, and the box %s; check the mesh's units, and "
                   "`scale` and `translate`",
                   s->name, trouble, box_text(j, s->low, s->high, axes, config->length_unit),
                   box_text(j, origin, size, axes, config->length_unit));
}

static void warn_of_survey(job *j, const kgen_lbm_config *config, int axes,
                           const kgen_lbm_survey *s)
{
    if (s->is_mesh)
        warn_of_place(j, config, axes, s);
    else if (!s->holds_a_cell)
        warn_input(j, NOWHERE,
                   "the obstacle %s holds no cell's centre, so the flow cannot feel it: `where` "
                   "must be negative inside; check its sign and its units",
                   s->name);
    if (s->open_edges)
        warn_input(j, NOWHERE,
                   "the mesh of the obstacle %s is open along %" PRIu64 " edges: kgen has closed "
                   "its holes, so look at the solid cells, or repair the mesh",
                   s->name, s->open_edges);
    if (s->thin_share >= least_thin_share)
        warn_input(j, NOWHERE,
                   "the obstacle %s is thinner than a cell over %.0f%% of its area, where fluid "
                   "may pass through it: use smaller cells, or thicken it",
                   s->name, 100 * s->thin_share);
}

bool lbm_warn_of_obstacles(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config)
{
    if (config->obstacle_count == 0)
        return true;
    kgen_error error;
    kgen_lbm_geometry *geometry;
    kgen_status status = kgen_lbm_geometry_create(bundle, config, &geometry, &error);
    for (size_t k = 0; k < config->obstacle_count && status == KGEN_OK; k++) {
        kgen_lbm_survey survey;
        status = kgen_lbm_geometry_survey(geometry, k, &survey, &error);
        if (status == KGEN_OK)
            warn_of_survey(j, config, lbm_bundle_axes(bundle), &survey);
    }
    kgen_lbm_geometry_destroy(geometry);
    return status == KGEN_OK || fail_runtime(j, &error);
}
