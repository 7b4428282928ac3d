/* The lists' constants, for code that does not include cuda.h. */
#ifndef KGEN_SIM_CUDA_API_H
#define KGEN_SIM_CUDA_API_H

#include "tools/sim/cuda/lists.h"

#define CUDA_ENUMERATOR(name, value) name = (value),
enum { STAND_IN_CONSTANTS(CUDA_ENUMERATOR) };

#endif
