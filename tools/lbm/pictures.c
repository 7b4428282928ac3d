#include "tools/lbm/pictures.h"

#include "tools/formats/formats.h"

#include <math.h>

/* Corners and walls have the most vorticity by far, and would leave the rest without colour. */
static const double VORTICITY_DEVIATIONS = 3;

enum { KEPT_ROWS = 3 };

typedef struct {
    float across, up; /* the velocity in the section */
    bool solid;
} point;

/* Each pixel sums a square of `shrink` cells a side. A solid cell makes it NaN. */
struct pictures {
    size_t width, height, shrink, columns, rows;
    size_t up_axis;
    point *kept; /* the latest rows, in a ring */
    double *speed, *vorticity;
    float top_speed;
};

pictures *pictures_start(job *j, const simulation *s)
{
    const uint32_t *size = s->info->size;
    pictures *p = JOB_NEW(j, pictures, 1);
    p->up_axis = s->info->axes == 3 && size[2] > size[0] && size[2] > size[1] ? 2 : 1;
    p->width = size[0];
    p->height = size[p->up_axis];
    p->shrink = ((p->width > p->height ? p->width : p->height) - 1) / PNG_MOST_PIXELS + 1;
    p->columns = (p->width - 1) / p->shrink + 1;
    p->rows = (p->height - 1) / p->shrink + 1;
    p->kept = JOB_NEW(j, point, KEPT_ROWS * p->width);
    p->speed = JOB_NEW(j, double, p->columns * p->rows);
    p->vorticity = JOB_NEW(j, double, p->columns * p->rows);
    return p;
}

static point *kept_row(const pictures *p, size_t row)
{
    return p->kept + row % KEPT_ROWS * p->width;
}

static double slope(float from, float to, size_t cells)
{
    return cells ? (to - from) / (double)cells : 0;
}

/* By central differences, and by one-sided ones at the edges. */
static void add_vorticity(pictures *p, size_t row)
{
    size_t low = row - (row > 0), high = row + (row + 1 < p->height);
    const point *below = kept_row(p, low), *here = kept_row(p, row), *above = kept_row(p, high);
    for (size_t x = 0; x < p->width; x++) {
        size_t left = x - (x > 0), right = x + (x + 1 < p->width);
        double curl = slope(here[left].up, here[right].up, right - left) -
                      slope(below[x].across, above[x].across, high - low);
        p->vorticity[row / p->shrink * p->columns + x / p->shrink] += here[x].solid ? NAN : curl;
    }
}

static void add_row(pictures *p, const simulation *s, size_t row, size_t first,
                    const uint8_t *solid)
{
    size_t axes = s->info->axes;
    for (size_t x = 0; x < p->width; x++) {
        float u[3] = {0};
        for (size_t axis = 0; axis < axes; axis++)
            u[axis] = (float)number_at(s, s->velocity, (first + x) * axes + axis);
        float speed = sqrtf(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
        p->top_speed = fmaxf(p->top_speed, speed);
        p->speed[row / p->shrink * p->columns + x / p->shrink] += solid[first + x] ? NAN : speed;
        kept_row(p, row)[x] = (point){u[0], u[p->up_axis], solid[first + x]};
    }
    if (row > 0)
        add_vorticity(p, row - 1);
    if (row + 1 == p->height)
        add_vorticity(p, row);
}

void pictures_add(pictures *p, const simulation *s, layer_range piece, const uint8_t *solid)
{
    const kgen_lbm_info *info = s->info;
    for (uint32_t k = 0; k < piece.count; k++) {
        size_t first = k * info->layer_cells, layer = piece.first + k;
        if (p->up_axis == info->axes - 1)
            add_row(p, s, layer, first + info->layer_cells / p->width / 2 * p->width, solid);
        else if (layer == info->layers / 2)
            for (size_t y = 0; y < p->height; y++)
                add_row(p, s, y, first + y * p->width, solid);
    }
}

static double cells_in(size_t pixel, size_t shrink, size_t cells)
{
    return fmin((double)shrink, (double)(cells - pixel * shrink));
}

static float *means_of(job *j, const pictures *p, const double *sums)
{
    float *means = JOB_NEW(j, float, p->columns * p->rows);
    for (size_t k = 0; k < p->columns * p->rows; k++)
        means[k] = (float)(sums[k] / cells_in(k % p->columns, p->shrink, p->width) /
                           cells_in(k / p->columns, p->shrink, p->height));
    return means;
}

static float vorticity_scale(const float *values, size_t count)
{
    double most = 0, squares = 0;
    for (size_t k = 0; k < count; k++)
        if (!isnan(values[k])) {
            most = fmax(most, fabsf(values[k]));
            squares += (double)values[k] * values[k];
        }
    return most > 0 ? (float)fmin(most, VORTICITY_DEVIATIONS * sqrt(squares / (double)count)) : 1;
}

bool pictures_write(job *j, const pictures *p, FILE *speed, FILE *vorticity)
{
    const float *curl = means_of(j, p, p->vorticity);
    return png_write_field(j, speed, means_of(j, p, p->speed), p->columns, p->rows,
                           p->top_speed > 0 ? p->top_speed : 1) &&
           png_write_signed_field(j, vorticity, curl, p->columns, p->rows,
                                  vorticity_scale(curl, p->columns * p->rows));
}
