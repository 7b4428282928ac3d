#include "tools/lbm/parameters.h"

#include "templates/lbm/layout.h"

#include <inttypes.h>
#include <string.h>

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

const char *lbm_text(const kgen_bundle *bundle, const char *key)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, key, KGEN_PARAMETER_TEXTS, 1);
    return found ? found->texts[0] : "";
}

int lbm_bundle_face(const kgen_bundle *bundle, int face)
{
    static const char *const kinds[] = {LBM_FACE_NAMES};
    char name[sizeof "boundaries.x-"];
    snprintf(name, sizeof name, "boundaries.%c%c", "xyz"[face / 2], "-+"[face % 2]);
    for (int kind = 0; kind < (int)COUNT_OF(kinds) && face < 2 * lbm_bundle_axes(bundle); kind++)
        if (strcmp(lbm_text(bundle, name), kinds[kind]) == 0)
            return kind;
    return FACE_PERIODIC;
}

int lbm_storage_bytes(const kgen_bundle *bundle)
{
    const char *storage = lbm_text(bundle, "storage");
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

const char *lbm_case_name(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config)
{
    int axes = lbm_bundle_axes(bundle), walls = 0, periodic = 0;
    for (int face = 0; face < 2 * axes; face++) {
        walls += lbm_bundle_face(bundle, face) == FACE_WALL;
        periodic += lbm_bundle_face(bundle, face) == FACE_PERIODIC;
    }
    return job_format(j, "%s %s%s%s %" PRIu32 "x%" PRIu32 "%s %s%s", lbm_text(bundle, "lattice"),
                      lbm_text(bundle, "collision"), lbm_storage_bytes(bundle) == 4 ? "" : " ",
                      lbm_storage_bytes(bundle) == 4 ? "" : lbm_text(bundle, "storage"),
                      config->size[0], config->size[1],
                      axes == 3 ? job_format(j, "x%" PRIu32, config->size[2]) : "",
                      periodic == 2 * axes ? "periodic"
                      : walls == 2 * axes  ? "cavity"
                                           : "channel",
                      config->obstacle_count ? " with obstacles" : "");
}
