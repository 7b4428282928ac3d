#include "tools/lbm/fields.h"

#include "templates/lbm/layout.h"

#include <inttypes.h>
#include <string.h>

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

bool fields_read(job *j, kgen_lbm *flow, fields *f)
{
    kgen_error error;
    return kgen_lbm_read_fields(flow, f->density, f->velocity, &error) == KGEN_OK ||
           fail_runtime(j, &error);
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

int lbm_bundle_face(const kgen_bundle *bundle, int face)
{
    static const char *const kinds[] = {LBM_FACE_NAMES};
    char name[sizeof "boundaries.x-"];
    snprintf(name, sizeof name, "boundaries.%c%c", "xyz"[face / 2], "-+"[face % 2]);
    for (int kind = 0; kind < (int)COUNT_OF(kinds) && face < 2 * lbm_bundle_axes(bundle); kind++)
        if (strcmp(text_of(bundle, name), kinds[kind]) == 0)
            return kind;
    return FACE_PERIODIC;
}

bool lbm_has_walls_across(const kgen_bundle *bundle, int axis)
{
    return lbm_bundle_face(bundle, 2 * axis) == FACE_WALL &&
           lbm_bundle_face(bundle, 2 * axis + 1) == FACE_WALL;
}

int lbm_storage_bytes(const kgen_bundle *bundle)
{
    const char *storage = text_of(bundle, "storage");
    return strcmp(storage, "f16") == 0 ? 2 : strcmp(storage, "f64") == 0 ? 8 : 4;
}

bool lbm_streams_in_place(const kgen_schedule *schedule)
{
    for (size_t k = 0; k < schedule->macro_count; k++)
        if (strcmp(schedule->macros[k].name, "IN_PLACE") == 0)
            return schedule->macros[k].value != 0;
    return false;
}

const kgen_schedule *lbm_single_steps(const kgen_bundle *bundle)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    for (size_t k = manifest->schedule_count; k-- > 0;)
        if (!lbm_streams_in_place(&manifest->schedules[k]))
            return &manifest->schedules[k];
    return NULL;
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
    int axes = lbm_bundle_axes(bundle), walls = 0, periodic = 0;
    for (int face = 0; face < 2 * axes; face++) {
        walls += lbm_bundle_face(bundle, face) == FACE_WALL;
        periodic += lbm_bundle_face(bundle, face) == FACE_PERIODIC;
    }
    return job_format(j, "%s %s%s%s %" PRIu32 "x%" PRIu32 "%s %s%s", text_of(bundle, "lattice"),
                      text_of(bundle, "collision"), lbm_storage_bytes(bundle) == 4 ? "" : " ",
                      lbm_storage_bytes(bundle) == 4 ? "" : text_of(bundle, "storage"),
                      config->size[0], config->size[1],
                      axes == 3 ? job_format(j, "x%" PRIu32, config->size[2]) : "",
                      periodic == 2 * axes ? "periodic"
                      : walls == 2 * axes  ? "cavity"
                                           : "channel",
                      config->obstacle_count ? " with obstacles" : "");
}
