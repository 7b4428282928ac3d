/* Obstacles. A bundle carries each mesh as its file had it, beside the transform into the spec's
 * units, so it needs no other file and a setting can still move the mesh or refine the grid. */
#include "gen/lbm/keys.h"
#include "gen/lbm/stl.h"
#include "gen/spec/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SCALE, ROTATE, TRANSLATE, STL, WHERE, FIELDS };

typedef struct {
    const char *name, *where, *file; /* one of the last two is empty */
    double placement[3][3];          /* by SCALE, ROTATE and TRANSLATE */
    const double *corners;
    size_t triangles;
} obstacle;

typedef struct {
    obstacle *items;
    size_t count;
} obstacle_list;

/* Placement ---------------------------------------------------------------------------------- */

/* By Taylor's series, as libm's differ between machines. Right angles are exact. */
static void sine_and_cosine(double degrees, double *sine, double *cosine)
{
    int quarter;
    double x = remquo(fmod(degrees, 360), 90, &quarter) * (M_PI / 180), s = 1, c = 1;
    for (int n = 20; n > 0; n -= 2) {
        s = 1 - s * x * x / (n * (n + 1));
        c = 1 - c * x * x / (n * (n - 1));
    }
    const double turn[] = {s * x, c, -s * x, -c};
    *sine = turn[quarter & 3];
    *cosine = turn[(quarter + 1) & 3];
}

static void derive_transform(const obstacle *o, double rows[3][4])
{
    for (int axis = 0; axis < 3; axis++) {
        rows[axis][axis] = o->placement[SCALE][axis];
        rows[axis][3] = o->placement[TRANSLATE][axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        double sine, cosine, *a = rows[(axis + 1) % 3], *b = rows[(axis + 2) % 3];
        sine_and_cosine(o->placement[ROTATE][axis], &sine, &cosine);
        for (int column = 0; column < 3; column++) {
            double turned = cosine * a[column] - sine * b[column];
            b[column] = sine * a[column] + cosine * b[column];
            a[column] = turned;
        }
    }
}

/* A lone number scales every axis, or turns about z. Two dimensions may leave z out. */
static bool read_placement(job *j, const spec *s, int field, const spec_node *node,
                           const char *what, double *values)
{
    values[0] = values[1] = values[2] = field == SCALE;
    bool ok = true;
    if (node->kind == NODE_SCALAR && field != TRANSLATE) {
        ok = node_real(j, node, what, &values[2]);
        if (field == SCALE)
            values[0] = values[1] = values[2];
    } else {
        size_t count = node->count == 3 || field == ROTATE ? 3 : (size_t)lbm_axes(s);
        ok = node_list(j, node, what, count);
        for (size_t axis = 0; ok && axis < count; axis++)
            ok = node_real(j, node->items[axis], what, &values[axis]);
    }
    for (int axis = 0; ok && axis < 3; axis++)
        ok = node_in_range(j, node, what, values[axis], -1e15, 1e15);
    if (!ok || field != SCALE || values[0] * values[1] * values[2] != 0)
        return ok;
    fail_input(j, node->where, "%s is 0, which leaves nothing of the mesh", what);
    return advise(j, "it multiplies the file's coordinates: 0.001 takes millimetres to metres");
}

/* One obstacle ------------------------------------------------------------------------------- */

static bool read_mesh(job *j, const spec *s, const spec_node *node, const char *what, obstacle *o)
{
    if (node->kind != NODE_SCALAR || !*node->text)
        return node_mismatch(j, node, what, "the path of an STL file");
    stl_mesh mesh;
    if (!stl_read(j, spec_path(j, s, node->text, node->where), &mesh))
        return lbm_blame_key(j, node->where);
    o->where = "";
    o->file = node->text;
    o->corners = job_copy(j, mesh.corners, 9 * mesh.count * sizeof(double));
    o->triangles = mesh.count;
    free(mesh.corners);
    return true;
}

static bool read_obstacle(job *j, const spec *s, const spec_node *node, obstacle *o)
{
    static const char *const names[FIELDS + 1] = {"scale", "rotate", "translate", "stl", "where"};
    const char *key = job_format(j, "obstacles.%s", o->name), *what[FIELDS];
    const spec_node *fields[FIELDS];
    if (!node_fields(j, node, key, names, fields))
        return false;
    for (int field = 0; field < FIELDS; field++)
        what[field] = job_format(j, "%s.%s", key, names[field]);
    if (fields[WHERE] ? fields[STL] != NULL : !fields[STL] && !*o->file && !*o->where) {
        fail_input(j, node->where, "%s needs either `where` or `stl`", key);
        return advise(j, "write {where: FORMULA}, negative inside, or {stl: FILE}");
    }
    if (fields[STL] && !read_mesh(j, s, fields[STL], what[STL], o))
        return false;
    if (fields[WHERE]) {
        if (!node_formula(j, fields[WHERE], what[WHERE], coordinate_names(s)))
            return false;
        *o = (obstacle){o->name, fields[WHERE]->text, "", .placement = {{1, 1, 1}}};
    }
    for (int field = SCALE; field <= TRANSLATE; field++) {
        if (fields[field] && *o->where) {
            fail_input(j, fields[field]->where, "%s moves only a mesh", what[field]);
            return advise(j, "write the place and size into the formula");
        }
        if (fields[field] &&
            !read_placement(j, s, field, fields[field], what[field], o->placement[field]))
            return false;
    }
    return true;
}

/* All of them -------------------------------------------------------------------------------- */

static obstacle_list bundled_obstacles(job *j, const spec *s)
{
    obstacle_list list = {0};
    const kgen_parameter *names = spec_parameter(s, "obstacles");
    const double *corners = part_of(j, s, "obstacles", "triangles")->reals;
    for (size_t k = 0; k < names->count; k++) {
        obstacle o = {names->texts[k], spec_parameter(s, "obstacles.where")->texts[k],
                      spec_parameter(s, "obstacles.stl")->texts[k], .corners = corners,
                      .triangles =
                          (size_t)spec_parameter(s, "obstacles.triangle_counts")->integers[k]};
        memcpy(o.placement, &spec_parameter(s, "obstacles.placements")->reals[9 * k],
               sizeof o.placement);
        corners += 9 * o.triangles;
        JOB_APPEND(j, list.items, list.count, o);
    }
    return list;
}

static bool add_parameters(job *j, spec *s, obstacle_list list, const spec_node *origin)
{
    size_t count = list.count, total = 0;
    for (size_t k = 0; k < count; k++)
        total += list.items[k].triangles;
    if (total > STL_MOST_TRIANGLES) {
        fail_input(j, origin->where, "the meshes have %zu triangles, which is more than %d", total,
                   STL_MOST_TRIANGLES);
        return advise(j, "simplify them: triangles smaller than a cell add nothing");
    }
    const char **texts = JOB_NEW(j, const char *, 3 * count);
    double *placements = JOB_NEW(j, double, 9 * count), *corners = JOB_NEW(j, double, 9 * total);
    double(*transforms)[3][4] = job_allocate(j, count, sizeof *transforms);
    int64_t *triangles = JOB_NEW(j, int64_t, count);
    for (size_t k = 0, done = 0; k < count; done += list.items[k++].triangles) {
        const obstacle *o = &list.items[k];
        texts[k] = o->name;
        texts[count + k] = o->where;
        texts[2 * count + k] = o->file;
        memcpy(&placements[9 * k], o->placement, sizeof o->placement);
        derive_transform(o, transforms[k]);
        triangles[k] = (int64_t)o->triangles;
        if (o->triangles)
            memcpy(&corners[9 * done], o->corners, 9 * o->triangles * sizeof(double));
    }
    add_texts(j, s, "obstacles", NULL, texts, count, origin);
    add_texts(j, s, "obstacles", "where", texts + count, count, origin);
    add_texts(j, s, "obstacles", "stl", texts + 2 * count, count, origin);
    add_reals(j, s, "obstacles", "placements", placements, 9 * count, origin);
    add_reals(j, s, "obstacles", "transforms", (double *)transforms, 12 * count, origin);
    add_integers(j, s, "obstacles", "triangle_counts", triangles, count, origin);
    add_reals(j, s, "obstacles", "triangles", corners, 9 * total, origin);
    return true;
}

/* A dotted setting changes only what it names of a bundle's obstacles, as it would of a spec's. */
bool read_obstacles(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    bool enabled = !is_word(node, "none");
    add_switch(j, s, key->name, enabled, node);
    if (!enabled) {
        add_texts(j, s, key->name, NULL, NULL, 0, node);
        return true;
    }
    if (!check_names(j, node, key->name, KGEN_LBM_MOST_OBSTACLES))
        return false;
    obstacle_list list = {0};
    if (s->bundled && node->implied)
        list = bundled_obstacles(j, s->bundled);
    for (size_t i = 0, kept = list.count; i < node->count; i++) {
        const obstacle fresh = {node->keys[i]->text, "", "", .placement = {{1, 1, 1}}};
        size_t k = 0;
        while (k < kept && strcmp(list.items[k].name, fresh.name) != 0)
            k++;
        if (k == kept) {
            k = list.count;
            JOB_APPEND(j, list.items, list.count, fresh);
        } else if (!node->items[i]->implied)
            list.items[k] = fresh;
        if (!read_obstacle(j, s, node->items[i], &list.items[k]))
            return false;
    }
    return add_parameters(j, s, list, node);
}
