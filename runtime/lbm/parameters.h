/* The parameters of an lbm bundle, by name. */
#ifndef KGEN_RUNTIME_LBM_PARAMETERS_H
#define KGEN_RUNTIME_LBM_PARAMETERS_H

#include "runtime/lbm/physics.h"

/* Those that every release has written. */
typedef struct {
    uint32_t axes;
    const kgen_parameter *velocities, *size;
    const char *collision;
    const char *const *initial_velocity;
    double sound_speed_squared, viscosity, magic;
} required;

/* Returns false with the error set, so that no caller can go on with a parameter missing. */
bool parameters_require(const kgen_bundle *bundle, required *found, kgen_error *error);

/* NULL unless the parameter has at least that many values. */
const double *parameter_reals(const kgen_bundle *bundle, const char *name, size_t count);
const char *const *parameter_texts(const kgen_bundle *bundle, const char *name, size_t count);

int64_t parameter_integer(const kgen_bundle *bundle, const char *name, int64_t absent);
double parameter_real(const kgen_bundle *bundle, const char *name, double absent);
const char *parameter_text(const kgen_bundle *bundle, const char *name, const char *absent);

typedef struct {
    char text[32];
} key_name;

/* "boundaries.x-" and then the ending. */
key_name face_key(int face, const char *ending);

#endif
