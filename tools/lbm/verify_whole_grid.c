/* The kernels that a plain box exports for programs that launch lbm_sweep themselves. The library
 * has others for the same jobs, so no other case runs these. */
#include "tools/lbm/oracle.h"
#include "tools/lbm/verify.h"

#include <math.h>
#include <string.h>

enum { GIVEN, GRID, FOUND, FORCES, BUFFERS, FACES = 4 };

static const double tolerance = 2e-7; /* as for any flow in f32 */

typedef struct {
    const workbench *bench;
    kgen_buffer *buffers[BUFFERS];
    float *copies[BUFFERS];
    size_t floats[BUFFERS];
    kgen_error error;
} host;

static bool launch(host *h, const char *name, size_t items, const kgen_argument *arguments,
                   size_t count)
{
    kgen_kernel *kernel;
    if (kgen_program_kernel(h->bench->program, name, NULL, &kernel, &h->error))
        return false;
    size_t group = kgen_kernel_describe(kernel)->group_size[0];
    kgen_grid grid = {.groups = {(uint32_t)((items + group - 1) / group)}};
    return !kgen_launch(h->bench->stream, kernel, grid, arguments, count, &h->error);
}

static bool run(host *h, const kgen_lbm_config *config, uint32_t pitch)
{
    kgen_stream *stream = h->bench->stream;
    for (int k = 0; k < BUFFERS; k++)
        if (kgen_buffer_create(h->bench->device, sizeof(float) * h->floats[k], &h->buffers[k],
                               &h->error))
            return false;
    uint32_t nx = config->size[0], ny = config->size[1];
    kgen_argument arguments[5 + FACES] = {kgen_pass_buffer(h->buffers[GIVEN]),
                                          kgen_pass_buffer(h->buffers[GRID]), kgen_pass_u32(nx),
                                          kgen_pass_u32(ny), kgen_pass_u32(pitch)};
    for (int face = 0; face < FACES; face++)
        arguments[5 + face] = kgen_pass_f32((float)config->wall_velocity[face][face < 2]);
    if (kgen_buffer_write(stream, h->buffers[GIVEN], 0, h->copies[GIVEN],
                          sizeof(float) * h->floats[GIVEN], &h->error) ||
        !launch(h, LBM_FROM_FIELDS, (size_t)nx * ny, arguments, 5))
        return false;
    arguments[0] = arguments[1];
    arguments[1] = kgen_pass_buffer(h->buffers[FOUND]);
    if (!launch(h, "lbm_to_fields", (size_t)nx * ny, arguments, 5))
        return false;
    arguments[1] = kgen_pass_buffer(h->buffers[FORCES]);
    bool ok = launch(h, "lbm_wall_forces", h->floats[FORCES] / 2, arguments, COUNT_OF(arguments));
    for (int k = FOUND; ok && k <= FORCES; k++)
        ok = !kgen_buffer_read(stream, h->buffers[k], 0, h->copies[k], sizeof(float) * h->floats[k],
                               &h->error);
    return ok && !kgen_stream_wait(stream, &h->error);
}

static bool judge(job *j, const host *h, oracle *o)
{
    for (size_t i = 0; i < h->floats[GIVEN]; i++)
        if (!(fabsf(h->copies[FOUND][i] - h->copies[GIVEN][i]) <= tolerance))
            return fail_run(j, "number %zu of the fields went in as %.9g, and came out as %.9g", i,
                            h->copies[GIVEN][i], h->copies[FOUND][i]);
    oracle_load loads[KGEN_LBM_FACE_COUNT + SHAPES];
    oracle_loads(o, loads);
    const float *shares = h->copies[FORCES];
    for (int face = 0; face < FACES; face++) {
        double force[2] = {0};
        for (long k = 0; k < 2 * o->size[face < 2]; k++)
            force[k % 2] += *shares++;
        for (int axis = 0; axis < 2; axis++)
            if (!(fabs(force[axis] - loads[face].load.force[axis]) <=
                  tolerance * sqrt((double)loads[face].links)))
                return fail_run(j, "the %c force on face %d is %.9g, but the oracle has %.9g",
                                "xy"[axis], face, force[axis], loads[face].load.force[axis]);
    }
    return true;
}

bool check_whole_grid(trial *t, const void *data)
{
    job *j = t->job;
    kgen_lbm_config config;
    if (!case_config(t, data, 1 << 22, &config) || t->skipped)
        return t->skipped != NULL;
    fields start = fields_create(j, 2, config.size);
    fields_seed(&start, 3, 0.05f);
    oracle o;
    if (!oracle_create(j, t->bench->bundle, &config, &(shapes){0}, &start, &o))
        return false;

    uint32_t pitch = (config.size[0] + 31) / 32 * 32;
    host h = {t->bench, .floats = {[GIVEN] = 3 * start.cells,
                                   [GRID] = (size_t)o.method.directions * pitch * start.ny,
                                   [FOUND] = 3 * start.cells,
                                   [FORCES] = 4 * (start.nx + start.ny)}};
    for (int k = 0; k < BUFFERS; k++)
        h.copies[k] = JOB_NEW(j, float, h.floats[k]);
    memcpy(h.copies[GIVEN], start.density, start.cells * sizeof(float));
    memcpy(h.copies[GIVEN] + start.cells, start.velocity, 2 * start.cells * sizeof(float));
    bool ran = run(&h, &config, pitch);
    kgen_stream_wait(t->bench->stream, NULL);
    for (int k = 0; k < BUFFERS; k++)
        kgen_buffer_destroy(h.buffers[k]);
    if (!ran)
        return fail_runtime(j, &h.error);
    digest_add_f32(&t->digest, "fields", 0, h.copies[FOUND], h.floats[FOUND]);
    digest_add_f32(&t->digest, "forces", 0, h.copies[FORCES], h.floats[FORCES]);
    t->judge = "the fields that went in, and an f64 oracle";
    return judge(j, &h, &o);
}
