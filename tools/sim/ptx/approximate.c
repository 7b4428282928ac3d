/* Approximate instructions, each with its error: the PTX manual's bound, unless a comment says
 * otherwise. */
#include "tools/sim/core/approximate.h"
#include "tools/sim/ptx/warp.h"

#include <float.h>
#include <math.h>

static ptx_estimate in_ulps(double exact, double ulps)
{
    return (ptx_estimate){exact, ulps * sim_float_ulp(exact)};
}

static ptx_estimate relative(double exact, double error)
{
    return (ptx_estimate){exact, fabs(exact) * error};
}

/* The manual bounds nothing past 100 pi. There, this holds what an H200 gave up to 10^5. */
static ptx_estimate periodic(double exact, double angle)
{
    double size = fabs(angle), beyond = fmin(size * 0x1.9p-23, 2);
    return (ptx_estimate){exact, size <= 2 * M_PI     ? exp2(-20.5)
                                 : size <= 100 * M_PI ? exp2(-14.7)
                                                      : beyond};
}

/* For an argument whose result the manual lists. */
static ptx_estimate exactly_if(bool listed, ptx_estimate e)
{
    return (ptx_estimate){e.exact, listed ? 0 : e.error};
}

static double flushed(double value)
{
    return fabs(value) < DBL_MIN ? copysign(0, value) : value;
}

static double upper_word(double value)
{
    return ptx_double(ptx_double_bits(value) >> 32 << 32);
}

#define ESTIMATE(name, estimate)                 \
    static ptx_estimate name(double a, double b) \
    {                                            \
        (void)b;                                 \
        return estimate;                         \
    }

ESTIMATE(reciprocal, in_ulps(1 / a, 1))
ESTIMATE(quotient, in_ulps(a / b, 2))
/* The reciprocal of the divisor is taken first, and is flushed. */
ESTIMATE(quick_quotient, in_ulps(fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b, 2))
ESTIMATE(root, relative(sqrt(a), 0x1p-23))
ESTIMATE(reciprocal_root, relative(1 / sqrt(a), exp2(-22.9)))
ESTIMATE(sine, periodic(sin(a), a))
ESTIMATE(cosine, exactly_if(a == 0, periodic(cos(a), a)))
/* 2 ULP from the correctly rounded result. */
ESTIMATE(power_of_two, exactly_if(a == 0, in_ulps((float)exp2(a), 2)))
ESTIMATE(logarithm,
         a > 0.5 && a < 2 ? ((ptx_estimate){log2(a), 0x1p-22}) : relative(log2(a), 0x1p-22))
ESTIMATE(hyperbolic_tangent, exactly_if(isinf(a) || fabs(a) < FLT_MIN, relative(tanh(a), 0x1p-11)))
/* It reads and writes only the upper word, which has 20 bits of fraction. */
ESTIMATE(reciprocal_of_double, relative(flushed(1 / flushed(upper_word(a))), 0x1p-19))
/* The manual gives no bound. This one is what an H200 was seen to keep. */
ESTIMATE(reciprocal_root_of_double, relative(1 / sqrt(a), 2 * DBL_EPSILON))

PTX_COMPUTATION(approximate_float)
{
    SIM_FOR_EACH_LANE(lane, warp->active) {
        ptx_estimate e =
            warp->current->form->row->estimate(PTX_LANE(float, first), PTX_LANE(float, second));
        ((uint32_t *)result)[lane] =
            ptx_float_result(sim_approximate_float(warp->wave->seed, e.exact, e.error));
    }
}

PTX_COMPUTATION(approximate_double)
{
    SIM_FOR_EACH_LANE(lane, warp->active) {
        ptx_estimate e = warp->current->form->row->estimate(PTX_LANE(double, first), 0);
        ((double *)result)[lane] = sim_approximate_double(warp->wave->seed, e.exact, e.error);
    }
}

const ptx_row ptx_approximate_rows[] = {
    {"rcp.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = reciprocal},
    {"div.full{,.ftz}.f32", "t=t,t", approximate_float, .estimate = quotient},
    {"div.approx{,.ftz}.f32", "t=t,t", approximate_float, .estimate = quick_quotient},
    {"sqrt.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = root},
    {"rsqrt.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = reciprocal_root},
    {"sin.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = sine},
    {"cos.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = cosine},
    {"ex2.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = power_of_two},
    {"lg2.approx{,.ftz}.f32", "t=t", approximate_float, .estimate = logarithm},
    {"tanh.approx.f32", "t=t", approximate_float, .estimate = hyperbolic_tangent},
    {"rcp.approx.ftz.f64", "t=t", approximate_double, .estimate = reciprocal_of_double},
    {"rsqrt.approx.f64", "t=t", approximate_double, .estimate = reciprocal_root_of_double},
    {0},
};
