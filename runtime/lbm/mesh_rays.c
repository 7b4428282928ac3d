/* Lines through a mesh: along rows to find the cells inside, and short rays to find the surface. */
#include "runtime/lbm/mesh.h"

#include <math.h>

/* Rays meet triangles that they miss by this share, so that none slips between two. */
static const double slack = 1e-9;

/* The first triangle from `next` on that reaches the layer, or NULL. */
static const triangle *next_in_layer(const mesh *m, int64_t layer, size_t *next)
{
    while (*next < m->count && m->triangles[*next].first_layer <= layer) {
        if (m->block_ends[*next / MESH_BLOCK] < layer)
            *next += MESH_BLOCK - *next % MESH_BLOCK;
        else if (m->triangles[(*next)++].last_layer >= layer)
            return &m->triangles[*next - 1];
    }
    return NULL;
}

/* A triangle in cells. */
typedef struct {
    double corners[3][3];
} facet;

static facet facet_of(const mesh *m, const triangle *t)
{
    facet f;
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            f.corners[corner][axis] = (double)m->vertices[t->corners[corner]][axis] / MESH_UNIT;
    return f;
}

typedef struct {
    double low[2], high[2];
} rectangle;

/* Bounds the part between two heights along the last axis. Returns false if there is none. */
static bool bound_between(const facet *f, double bottom, double top, rectangle *r)
{
    *r = (rectangle){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int corner = 0; corner < 3; corner++) {
        const double *a = f->corners[corner], *b = f->corners[(corner + 1) % 3];
        if ((a[2] < bottom && b[2] < bottom) || (a[2] > top && b[2] > top))
            continue;
        for (int end = 0; end < 2; end++) {
            const double *from = end ? b : a, *to = end ? a : b;
            double height = from[2] < bottom ? bottom : from[2] > top ? top : from[2];
            double share = height == from[2] ? 0 : (height - from[2]) / (to[2] - from[2]);
            for (int axis = 0; axis < 2; axis++) {
                double at = from[axis] + share * (to[axis] - from[axis]);
                r->low[axis] = at < r->low[axis] ? at : r->low[axis];
                r->high[axis] = at > r->high[axis] ? at : r->high[axis];
            }
        }
    }
    return r->low[0] <= r->high[0];
}

typedef struct {
    uint32_t row;
    uint32_t x;   /* the first cell past the triangle */
    int32_t sign; /* which way the triangle faces */
} hit;

/* Twice the area of a, b and the point (y, z), seen along x. Where that is 0, the sign is that for
 * a point moved a little along y and far less along z, so a line through an edge or a vertex meets
 * just the triangles that a line beside it would. */
static int area_sign(const int64_t *a, const int64_t *b, int64_t y, int64_t z, double *area)
{
    __int128 exact = (__int128)(b[1] - a[1]) * (z - a[2]) - (__int128)(b[2] - a[2]) * (y - a[1]);
    *area = (double)exact;
    if (exact == 0)
        exact = a[2] != b[2] ? a[2] - b[2] : b[1] - a[1];
    return (exact > 0) - (exact < 0);
}

static bool meet_row(const mesh *m, const triangle *t, uint32_t nx, uint32_t layer, hit *h)
{
    const int64_t *p[3] = {m->vertices[t->corners[0]], m->vertices[t->corners[1]],
                           m->vertices[t->corners[2]]};
    int64_t y = (int64_t)h->row * MESH_UNIT + MESH_UNIT / 2;
    int64_t z = (int64_t)layer * MESH_UNIT + MESH_UNIT / 2;
    double weights[3];
    h->sign = area_sign(p[1], p[2], y, z, &weights[0]);
    if (h->sign == 0 || area_sign(p[2], p[0], y, z, &weights[1]) != h->sign ||
        area_sign(p[0], p[1], y, z, &weights[2]) != h->sign)
        return false;
    double along =
        weights[1] * (double)(p[1][0] - p[0][0]) + weights[2] * (double)(p[2][0] - p[0][0]);
    double x = ((double)p[0][0] + along / (weights[0] + weights[1] + weights[2])) / MESH_UNIT;
    h->x = x <= 0 ? 0 : x >= nx ? nx : (uint32_t)ceil(x - 0.5);
    return true;
}

static int by_row_then_x(const void *left, const void *right)
{
    const hit *a = left, *b = right;
    return a->row != b->row ? (a->row < b->row ? -1 : 1) : (a->x > b->x) - (a->x < b->x);
}

static kgen_status find_hits(mesh *m, uint32_t nx, uint32_t rows, uint32_t layer, kgen_error *error)
{
    size_t next = 0;
    m->hits.count = 0;
    for (const triangle *t; (t = next_in_layer(m, layer, &next));) {
        facet f = facet_of(m, t);
        rectangle r;
        if (!bound_between(&f, layer + 0.5, layer + 0.5, &r))
            continue;
        int64_t first = (int64_t)floor(r.low[1]), last = (int64_t)floor(r.high[1]);
        for (int64_t row = first < 0 ? 0 : first; row <= last && row < rows; row++) {
            hit h = {.row = (uint32_t)row};
            if (!meet_row(m, t, nx, layer, &h))
                continue;
            hit *added = list_extend(&m->hits, 1, sizeof h);
            if (!added)
                return no_memory_for_boundaries(error);
            *added = h;
        }
    }
    return KGEN_OK;
}

/* Inside is where the surface winds round a point, so shells that overlap add up. Where the
 * triangles disagree on their winding, it is where an odd number of them lie before it. */
kgen_status mesh_paint(mesh *m, const uint32_t size[2], uint32_t layer, uint16_t body,
                       uint16_t *bodies, kgen_error *error)
{
    if (!mesh_reaches(m, layer))
        return KGEN_OK;
    TRY(find_hits(m, size[0], size[1], layer, error));
    hit *hits = m->hits.items;
    if (m->hits.count)
        qsort(hits, m->hits.count, sizeof *hits, by_row_then_x);
    int64_t winding = 0; /* 0 again at the end of each row, since the mesh is closed */
    for (size_t k = 0; k + 1 < m->hits.count; k++) {
        winding += hits[k].sign;
        if (m->oriented ? winding != 0 : winding % 2 != 0)
            for (uint32_t x = hits[k].x; x < hits[k + 1].x; x++)
                bodies[(size_t)hits[k].row * size[0] + x] = body;
    }
    return KGEN_OK;
}

ray ray_create(uint32_t axes, const double origin[3], const double step[3], double *nearest)
{
    ray r = {.to = 1};
    r.nearest = nearest;
    for (int axis = 0; axis < 3; axis++) {
        int given = axes == 3 || axis == 0 ? axis : 3 - axis;
        r.origin[axis] = origin[given];
        r.step[axis] = step[given];
        r.cell[axis] = (int64_t)floor(origin[given]);
    }
    return r;
}

static int compare_cells(const int64_t *a, const int64_t *b)
{
    for (int axis = 2; axis >= 0; axis--)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

static int by_cell(const void *left, const void *right)
{
    return compare_cells(((const ray *)left)->cell, ((const ray *)right)->cell);
}

void rays_sort(ray *rays, size_t count)
{
    if (count)
        qsort(rays, count, sizeof *rays, by_cell);
}

static const ray *first_from(const ray *first, const ray *end, int64_t x, int64_t row,
                             int64_t layer)
{
    const int64_t cell[3] = {x, row, layer};
    while (first < end) {
        const ray *middle = first + (end - first) / 2;
        if (compare_cells(middle->cell, cell) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double *a, const double *b, double *product)
{
    for (int axis = 0; axis < 3; axis++)
        product[axis] =
            a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

typedef struct {
    const double *corner;
    double sides[2][3], normal[3], twice_area;
} plane;

static plane plane_of(const facet *f)
{
    plane p = {.corner = f->corners[0]};
    for (int k = 0; k < 6; k++)
        p.sides[k / 3][k % 3] = f->corners[1 + k / 3][k % 3] - f->corners[0][k % 3];
    cross(p.sides[0], p.sides[1], p.normal);
    p.twice_area = sqrt(dot(p.normal, p.normal));
    return p;
}

static void meet_ray(const plane *p, const ray *r)
{
    double approach = dot(p->normal, r->step), offset[3], turned[3];
    if (!(fabs(approach) > (r->least_cosine + slack) * p->twice_area))
        return;
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = p->corner[axis] - r->origin[axis];
    double t = dot(p->normal, offset) / approach;
    if (t < r->from - slack || t > r->to + slack || t >= *r->nearest)
        return;
    cross(offset, r->step, turned);
    double u = dot(p->sides[1], turned) / approach, v = -dot(p->sides[0], turned) / approach;
    if (u >= -slack && v >= -slack && u + v <= 1 + slack)
        *r->nearest = t < r->from ? r->from : t > r->to ? r->to : t;
}

/* The rays all start in one layer. */
static void cast_layer(const mesh *m, uint32_t obstacle, const ray *first, const ray *end)
{
    int64_t layer = first->cell[2];
    size_t next = 0;
    for (const triangle *t; (t = next_in_layer(m, layer, &next));) {
        facet f = facet_of(m, t);
        rectangle near;
        if (t->closes_a_hole || !bound_between(&f, (double)layer - 1, (double)layer + 2, &near))
            continue;
        plane p = plane_of(&f);
        int64_t left = (int64_t)floor(near.low[0] - 1), right = (int64_t)floor(near.high[0] + 1);
        int64_t last_row = (int64_t)floor(near.high[1] + 1);
        const ray *r = first_from(first, end, left, (int64_t)floor(near.low[1] - 1), layer);
        while (r < end && r->cell[1] <= last_row) {
            if (r->cell[0] < left || r->cell[0] > right)
                r = first_from(r, end, left, r->cell[1] + (r->cell[0] > right), layer);
            else if (r++->obstacle <= obstacle)
                meet_ray(&p, r - 1);
        }
    }
}

void mesh_cast(const mesh *m, uint32_t obstacle, const ray *rays, size_t count)
{
    for (size_t k = 0, next; k < count; k = next) {
        next =
            (size_t)(first_from(rays + k, rays + count, 0, INT64_MIN, rays[k].cell[2] + 1) - rays);
        if (mesh_reaches(m, rays[k].cell[2]))
            cast_layer(m, obstacle, rays + k, rays + next);
    }
}

/* Rays go inwards from points spread evenly over the area, and look for a surface that is nearly
 * parallel: a sharp edge is no plate. */
kgen_status mesh_survey(const mesh *m, kgen_lbm_survey *survey, kgen_error *error)
{
    enum { SAMPLES = 2048 };
    ray *rays = calloc(SAMPLES, sizeof *rays);
    if (!rays)
        return no_memory_for_boundaries(error);
    double depths[SAMPLES], total = 0, passed = 0;
    size_t count = 0, thin = 0;
    for (size_t k = 0; k < 2 * m->count; k++) {
        const triangle *t = &m->triangles[k % m->count];
        facet f = facet_of(m, t);
        plane p = plane_of(&f);
        *(k < m->count ? &total : &passed) += t->closes_a_hole ? 0 : p.twice_area;
        for (; count < SAMPLES && ((double)count + 0.5) * total < passed * SAMPLES; count++) {
            double centre[3], inwards[3];
            for (int axis = 0; axis < 3; axis++) {
                centre[axis] = p.corner[axis] + (p.sides[0][axis] + p.sides[1][axis]) / 3;
                inwards[axis] = (m->inside_out ? 1 : -1) * p.normal[axis] / p.twice_area;
            }
            depths[count] = 1;
            rays[count] = ray_create(3, centre, inwards, &depths[count]);
            rays[count].from = 1e-4;
            rays[count].least_cosine = 0.9;
        }
    }
    rays_sort(rays, count);
    mesh_cast(m, 0, rays, count);
    free(rays);
    for (size_t k = 0; k < count; k++)
        thin += depths[k] < 0.99;
    *survey = m->survey;
    survey->thin_share = (double)thin / SAMPLES;
    return KGEN_OK;
}
