#include "tools/lbm/fields.h"

fields fields_create(job *j, int axes, const uint32_t size[3])
{
    fields f = {(size_t)axes, size[0], size[1], .nz = axes == 3 ? size[2] : 1};
    f.cells = f.nx * f.ny * f.nz;
    f.density = JOB_NEW(j, float, f.cells);
    f.velocity = JOB_NEW(j, float, f.axes *f.cells);
    return f;
}

void fields_seed(fields *f, uint64_t seed, float speed)
{
    uint64_t position = 0;
    for (size_t cell = 0; cell < f->cells; cell++) {
        f->density[cell] = 1 + 0.01f * seeded_uniform(seed, position++);
        for (size_t axis = 0; axis < f->axes; axis++)
            f->velocity[f->axes * cell + axis] = speed * seeded_uniform(seed, position++);
    }
}

void fields_digest(const fields *f, digest *d)
{
    digest_add_f32(d, "density", 0, f->density, f->cells);
    digest_add_f32(d, "velocity", 0, f->velocity, f->axes * f->cells);
}

double fields_mass(const fields *f)
{
    double excess = 0;
    for (size_t cell = 0; cell < f->cells; cell++)
        excess += (double)f->density[cell] - 1;
    return (double)f->cells + excess;
}

kgen_lbm *lbm_start(job *j, const workbench *bench, const kgen_lbm_config *config,
                    const fields *start)
{
    kgen_error error;
    kgen_lbm *flow;
    if (kgen_lbm_create(bench->program, bench->stream, config, &flow, &error) == KGEN_OK &&
        (!start || kgen_lbm_set_fields(flow, start->density, start->velocity, &error) == KGEN_OK))
        return flow;
    kgen_lbm_destroy(flow);
    fail_runtime(j, &error);
    return NULL;
}

bool lbm_advance(job *j, kgen_lbm *flow, uint64_t steps, fields *end)
{
    kgen_error error;
    return (kgen_lbm_step(flow, steps, &error) == KGEN_OK &&
            kgen_lbm_read_fields(flow, end->density, end->velocity, &error) == KGEN_OK) ||
           fail_runtime(j, &error);
}
