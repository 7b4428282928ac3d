/* What a bundle fixes, with a config checked against it and turned into what the kernels take. */
#ifndef KGEN_RUNTIME_LBM_PHYSICS_H
#define KGEN_RUNTIME_LBM_PHYSICS_H

#include "runtime/core/try.h"
#include "templates/lbm/layout.h"

#include <kgen/lbm.h>

enum { LBM_MOST_DIRECTIONS = 128 };

/* Number k of an array of floats or of doubles. */
static inline double real_at(const void *numbers, size_t real_bytes, size_t k)
{
    return real_bytes == sizeof(double) ? ((const double *)numbers)[k]
                                        : ((const float *)numbers)[k];
}

typedef struct {
    uint32_t axes, directions;
    uint32_t size[3]; /* 1 past the last axis */
    int velocity[LBM_MOST_DIRECTIONS][3];
    uint32_t opposite[LBM_MOST_DIRECTIONS];
    uint32_t reach; /* the most cells that a population crosses in a step, along one axis */
    double sound_speed_squared;
    uint32_t values;                /* stored for a cell: its populations, or its moments */
    uint32_t value_bytes;           /* 2, 4 or 8 */
    uint32_t real_bytes;            /* of the arithmetic: 4 or 8 */
    int faces[KGEN_LBM_FACE_COUNT]; /* FACE_PERIODIC and so on; periodic past the last axis */
    bool has_obstacles;             /* compiled in, even if the config has none */
    double settings[SETTINGS];
} physics;

static inline uint32_t layer_rows(const physics *p)
{
    return p->axes == 3 ? p->size[1] : 1;
}

/* Fails with KGEN_ERROR_ARGUMENT, naming the member, for a value that cannot be simulated. */
kgen_status physics_derive(const kgen_bundle *bundle, const kgen_lbm_config *config,
                           physics *derived, kgen_error *error);

#endif
