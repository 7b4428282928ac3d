#include "tools/sim/core/approximate.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The finaliser of SplitMix64. */
uint64_t sim_hash(uint64_t value)
{
    value += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

double sim_float_ulp(double value)
{
    if (!isfinite(value) || fabs(value) < FLT_MIN)
        return FLT_TRUE_MIN;
    return ldexp(FLT_EPSILON, ilogb(value));
}

static double moved(uint64_t seed, double exact, double error)
{
    if (exact == 0 || !isfinite(exact))
        return exact;
    uint64_t bits;
    memcpy(&bits, &exact, sizeof bits);
    double fraction = (double)(int64_t)sim_hash(bits ^ sim_hash(seed)) * 0x1p-63;
    double result = exact + fraction * error;
    return signbit(result) == signbit(exact) ? result : exact;
}

float sim_approximate_float(uint64_t seed, double exact, double error)
{
    float result = (float)moved(seed, exact, error);
    return fabs(result - exact) <= error ? result : (float)exact;
}

double sim_approximate_double(uint64_t seed, double exact, double error)
{
    double result = moved(seed, exact, error);
    return fabs(result - exact) <= error ? result : exact;
}
