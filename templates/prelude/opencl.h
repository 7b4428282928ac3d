/* The prelude for a driver's own OpenCL compiler, which brings the built-in functions. For PTX and
 * HSACO, kgen-cc first reads another prelude with the same guard, which then stands in its place.
 */
#ifndef KGEN_PRELUDE
#define KGEN_PRELUDE

#include "prelude/common.h"

/* Before a loop in which no iteration reads what another writes: a CPU may run it in vectors. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#pragma clang diagnostic ignored "-Wpass-failed"
#define KGEN_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define KGEN_INDEPENDENT_ITERATIONS
#endif

#endif
