/* Loads, stores and atomics. */
#ifndef KGEN_SIM_AMDGCN_MEMORY_H
#define KGEN_SIM_AMDGCN_MEMORY_H

#include "tools/sim/amdgcn/wave.h"

/* An instruction's segment is a sim_space, or this: each lane's address tells. */
enum { AMD_FLAT = SIM_PRIVATE + 1 };

/* An address is the sum of the first two sources and a part's immediate. */
enum { AMD_ADDRESS, AMD_BASE, AMD_DATA, AMD_COMPARAND };

typedef enum { AMD_LOAD, AMD_LOAD_SIGNED, AMD_STORE, AMD_STORE_UPPER, AMD_ATOMIC } amd_transfer;

typedef struct {
    const char *name;
    amd_transfer transfer;
    unsigned bytes;
    sim_combine *combine;
    unsigned pair_stride; /* in elements, if there are two addresses */
} amd_memory_row;

amd_execute amd_access_memory, amd_load_scalars, amd_control_caches;

#endif
