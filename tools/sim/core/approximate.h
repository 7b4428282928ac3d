/* Results of approximate instructions. Their bits differ from one GPU to the next, so they are
 * moved about within their documented error, and a kernel that relies on them shows it. As on
 * hardware, the same input gives the same result, here for as long as the seed stays. Zeros,
 * infinities and NaNs are not moved. */
#ifndef KGEN_SIM_APPROXIMATE_H
#define KGEN_SIM_APPROXIMATE_H

#include <stdint.h>

/* The distance between neighbouring floats at `value`. */
double sim_float_ulp(double value);

/* A float within `error` of `exact`, or else the nearest one. */
float sim_approximate_float(uint64_t seed, double exact, double error);

/* A double within `error` of `exact`. */
double sim_approximate_double(uint64_t seed, double exact, double error);

/* A well-mixed function of its argument. */
uint64_t sim_hash(uint64_t value);

#endif
