#include "tools/lbm/fields.h"

#include <inttypes.h>
#include <string.h>

fields fields_create(job *j, const uint32_t size[2])
{
    size_t cells = (size_t)size[0] * size[1];
    return (fields){size[0], size[1], cells, JOB_NEW(j, float, cells),
                    JOB_NEW(j, float, 2 * cells)};
}

void fields_seed(fields *f, uint64_t seed, float speed)
{
    for (size_t cell = 0; cell < f->cells; cell++) {
        f->density[cell] = 1 + 0.01f * seeded_uniform(seed, 3 * cell);
        f->velocity[2 * cell] = speed * seeded_uniform(seed, 3 * cell + 1);
        f->velocity[2 * cell + 1] = speed * seeded_uniform(seed, 3 * cell + 2);
    }
}

bool fields_read(job *j, kgen_lbm *flow, fields *f)
{
    kgen_error error;
    return kgen_lbm_read_fields(flow, f->density, f->velocity, &error) == KGEN_OK ||
           fail_runtime(j, &error);
}

void fields_digest(const fields *f, digest *d)
{
    digest_add_f32(d, "density", 0, f->density, f->cells);
    digest_add_f32(d, "velocity", 0, f->velocity, 2 * f->cells);
}

double fields_mass(const fields *f)
{
    double excess = 0;
    for (size_t cell = 0; cell < f->cells; cell++)
        excess += (double)f->density[cell] - 1;
    return (double)f->cells + excess;
}

bool lbm_defaults(job *j, const kgen_bundle *bundle, kgen_lbm_config *config)
{
    kgen_error error;
    return kgen_lbm_defaults(bundle, config, &error) == KGEN_OK || fail_runtime(j, &error);
}

uint64_t lbm_count(const kgen_bundle *bundle, const char *key)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, key, KGEN_PARAMETER_INTEGERS, 1);
    return found ? (uint64_t)found->integers[0] : 0;
}

int lbm_bundle_axes(const kgen_bundle *bundle)
{
    return lbm_count(bundle, "lattice.axes") == 3 ? 3 : 2;
}

static const char *text_of(const kgen_bundle *bundle, const char *name)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_TEXTS, 1);
    return found ? found->texts[0] : "";
}

bool lbm_has_walls_across(const kgen_bundle *bundle, int axis)
{
    return strcmp(text_of(bundle, axis ? "boundaries.y-" : "boundaries.x-"), "wall") == 0;
}

const kgen_schedule *lbm_single_steps(const kgen_bundle *bundle)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    return manifest->schedule_count ? &manifest->schedules[manifest->schedule_count - 1] : NULL;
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
    return kgen_lbm_step(flow, steps, &error) == KGEN_OK ? fields_read(j, flow, end)
                                                         : fail_runtime(j, &error);
}

const char *lbm_case_name(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config)
{
    static const char *const boundaries[2][2] = {{"periodic", "channel"}, {"channel", "cavity"}};
    return job_format(j, "%s %s %" PRIu32 "x%" PRIu32 " %s", text_of(bundle, "lattice"),
                      text_of(bundle, "collision"), config->size[0], config->size[1],
                      boundaries[lbm_has_walls_across(bundle, 0)][lbm_has_walls_across(bundle, 1)]);
}
