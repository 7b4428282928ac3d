#include "runtime/lbm/parameters.h"

#include <stdio.h>
#include <string.h>

const double *parameter_reals(const kgen_bundle *bundle, const char *name, size_t count)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_REALS, count);
    return found ? found->reals : NULL;
}

const char *const *parameter_texts(const kgen_bundle *bundle, const char *name, size_t count)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_TEXTS, count);
    return found ? found->texts : NULL;
}

int64_t parameter_integer(const kgen_bundle *bundle, const char *name, int64_t absent)
{
    const kgen_parameter *found = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_INTEGERS, 1);
    return found ? found->integers[0] : absent;
}

double parameter_real(const kgen_bundle *bundle, const char *name, double absent)
{
    const double *found = parameter_reals(bundle, name, 1);
    return found ? *found : absent;
}

const char *parameter_text(const kgen_bundle *bundle, const char *name, const char *absent)
{
    const char *const *found = parameter_texts(bundle, name, 1);
    return found ? *found : absent;
}

key_name face_key(int face, const char *ending)
{
    key_name name;
    snprintf(name.text, sizeof name.text, "boundaries.%c%c%s", "xyz"[face / 2], "-+"[face % 2],
             ending);
    return name;
}

bool parameters_require(const kgen_bundle *bundle, required *found, kgen_error *error)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    if (strcmp(manifest->family, "lbm") != 0) {
        kgen_fail(error, KGEN_ERROR_BUNDLE,
                  "the bundle %s is of the family %s\ngenerate one from a spec with `family: lbm`",
                  manifest->name, manifest->family);
        return false;
    }
    uint32_t axes = parameter_integer(bundle, "lattice.axes", 2) == 3 ? 3 : 2;
    const kgen_parameter wanted[] = {
        {"lattice.velocities", KGEN_PARAMETER_INTEGERS, .count = (size_t)3 * axes},
        {"size", KGEN_PARAMETER_INTEGERS, .count = axes},
        {"collision", KGEN_PARAMETER_TEXTS, .count = 1},
        {"initial.velocity", KGEN_PARAMETER_TEXTS, .count = axes},
        {"lattice.sound_speed_squared", KGEN_PARAMETER_REALS, .count = 1},
        {"viscosity", KGEN_PARAMETER_REALS, .count = 1},
        {"trt_magic", KGEN_PARAMETER_REALS, .count = 1}};
    const kgen_parameter *p[sizeof wanted / sizeof *wanted];
    for (size_t k = 0; k < sizeof wanted / sizeof *wanted; k++) {
        p[k] = kgen_bundle_parameter(bundle, wanted[k].name, wanted[k].type, wanted[k].count);
        if (!p[k]) {
            kgen_fail(error, KGEN_ERROR_BUNDLE,
                      "the bundle %s lacks the parameter %s\ngenerate it again from its spec",
                      manifest->name, wanted[k].name);
            return false;
        }
    }
    *found = (required){axes,        p[0],           p[1],           p[2]->texts[0],
                        p[3]->texts, p[4]->reals[0], p[5]->reals[0], p[6]->reals[0]};
    return true;
}
