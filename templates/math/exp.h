/* Exponentials. */
#ifndef KGEN_MATH_EXP_H
#define KGEN_MATH_EXP_H

#include "math/base.h"
#include "math/pair.h"

/* Rounds to an integer k like KGEN_ROUNDING_SHIFT, and leaves k + 254 in the last bits. */
#define KGEN_EXPONENT_SHIFT (KGEN_ROUNDING_SHIFT + 254.0f)

/* x * 2^k, given those bits, for k in -252..254. 2^k may be no normal float, but its halves are,
 * and only the last product rounds. */
static inline float kgen_scale(float x, uint shifted_exponent)
{
    const uint first = shifted_exponent >> 1;
    return x * as_float(first << 23) * as_float((shifted_exponent - first) << 23);
}

/* 2^k * e^r, where x = k log(2) + r. For x in -104..89, beyond which results are 0 and infinity. */
static inline float kgen_exp_in_range(float x)
{
    const float shifted = fma(x, KGEN_LOG2_E_1, KGEN_EXPONENT_SHIFT);
    const float k = shifted - KGEN_EXPONENT_SHIFT;
    const float r = fma(-k, KGEN_LOG_TWO_2, fma(-k, KGEN_LOG_TWO_1, x));

    float series = fma(0x1.6a4c0cp-10f, r, 0x1.12380ap-7f);
    series = fma(series, r, 0x1.5558bp-5f);
    series = fma(series, r, 0x1.555494p-3f);
    series = fma(series, r, 0x1.fffffcp-2f);
    series = fma(series, r, 1.0f);
    return kgen_scale(fma(series, r, 1.0f), as_uint(shifted));
}

static inline float kgen_exp(float x)
{
    KGEN_IF_FAST_RETURN(native_exp2(x * KGEN_LOG2_E_1));
    return kgen_exp_in_range(kgen_clamp(x, -104.0f, 89.0f));
}

static inline float kgen_exp2(float x)
{
    KGEN_IF_FAST_RETURN(native_exp2(x));
    const float clamped = kgen_clamp(x, -151.0f, 129.0f);
    const float shifted = clamped + KGEN_EXPONENT_SHIFT;
    const float r = clamped - (shifted - KGEN_EXPONENT_SHIFT);

    float series = fma(0x1.416b6p-13f, r, 0x1.5f06ap-10f);
    series = fma(series, r, 0x1.3b2ddep-7f);
    series = fma(series, r, 0x1.c6af7ep-5f);
    series = fma(series, r, 0x1.ebfbdcp-3f);
    series = fma(series, r, 0x1.62e43p-1f);
    return kgen_scale(fma(series, r, 1.0f), as_uint(shifted));
}

/* significand * 2^k, with the significand near 1 and right to 26 bits. */
typedef struct {
    kgen_pair significand;
    uint shifted_exponent;
} kgen_exponential;

/* For |x| up to 170. */
static inline kgen_exponential kgen_exp_parts(kgen_pair x)
{
    const float shifted = fma(x.high, KGEN_LOG2_E_1, KGEN_EXPONENT_SHIFT);
    const float k = shifted - KGEN_EXPONENT_SHIFT;
    const float r = fma(-k, KGEN_LOG_TWO_1, x.high);
    const float r_low = fma(-k, KGEN_LOG_TWO_2, x.low);

    float series = fma(0x1.9e7154p-13f, r, 0x1.6d3788p-10f);
    series = fma(series, r, 0x1.1112d8p-7f);
    series = fma(series, r, 0x1.5554fap-5f);
    series = fma(series, r, 0x1.555554p-3f);
    series = fma(series, r, 0x1p-1f);
    const kgen_pair head = kgen_ordered_sum(1.0f, r);
    const float tail = fma(series, r * r, head.low);
    const kgen_exponential parts = {kgen_ordered_sum(head.high, fma(r_low, head.high + tail, tail)),
                                    as_uint(shifted)};
    return parts;
}

/* 2^(-times * k), or 2^-64 if that is more. For k from 0 up. */
static inline float kgen_inverse_scale(kgen_exponential parts, uint times)
{
    const uint halvings = times * (parts.shifted_exponent - as_uint(KGEN_EXPONENT_SHIFT));
    return as_float((127u - (halvings < 64u ? halvings : 64u)) << 23);
}

static inline float kgen_exp_of_pair(kgen_pair x)
{
    const float high = kgen_clamp(x.high, -105.0f, 90.0f);
    const kgen_exponential parts =
        kgen_exp_parts(kgen_pair_of(high, high == x.high ? x.low : 0.0f));
    return kgen_scale(parts.significand.high, parts.shifted_exponent);
}

/* 2^k * (significand - 2^-k). */
static inline float kgen_expm1(float x)
{
    const kgen_exponential parts = kgen_exp_parts(kgen_pair_of(kgen_clamp(x, -18.0f, 89.0f), 0.0f));
    const float one = kgen_scale(1.0f, 2u * as_uint(KGEN_EXPONENT_SHIFT) - parts.shifted_exponent);
    const float difference = kgen_pair_plus(parts.significand, -one).high;
    return fabs(x) < 0x1p-25f ? x : kgen_scale(difference, parts.shifted_exponent);
}

/* 1 / (1 + e^-x), as e^min(x, 0) / (1 + e^-|x|), in which nothing overflows. */
static inline float kgen_sigmoid(float x)
{
    KGEN_IF_FAST_RETURN(native_recip(1.0f + kgen_exp(-x)));
    const float exponent = kgen_clamp(-fabs(x), -105.0f, 0.0f);
    const kgen_exponential parts = kgen_exp_parts(kgen_pair_of(exponent, 0.0f));
    const float scale = kgen_scale(1.0f, parts.shifted_exponent);
    const kgen_pair divisor = kgen_pair_plus(kgen_pair_times(parts.significand, scale), 1.0f);
    const kgen_pair dividend = x < 0.0f ? parts.significand : kgen_pair_of(1.0f, 0.0f);
    const float quotient = kgen_pair_round(kgen_pair_divide(dividend, divisor));
    return x < 0.0f ? kgen_scale(quotient, parts.shifted_exponent) : quotient;
}

#endif
