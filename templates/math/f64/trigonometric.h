/* Sine, cosine and tangent in f64, of radians and of half turns. */
#ifndef KGEN_MATH_F64_TRIGONOMETRIC_H
#define KGEN_MATH_F64_TRIGONOMETRIC_H

#include "math/f64/pair.h"

#ifdef KGEN_MATH_F64
#define KGEN_WIDE_HALF_PI kgen_wide_of(0x1.921fb54442d18p0, 0x1.1a62633145c07p-54)
#define KGEN_HALF_PI_3_F64 (-0x1.f1976b7ed8fbcp-110)
#define KGEN_WIDE_TWO_OVER_PI kgen_wide_of(0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55)

/* quadrant * pi/2 + rest, with |rest| up to pi/4. Only a quadrant's last two bits count. */
typedef struct {
    uint quadrant;
    kgen_wide rest;
} kgen_angle_f64;

/* Cody and Waite's reduction, for |x| under 2^30. The first product cancels exactly. */
static inline kgen_angle_f64 kgen_reduce_near_f64(double x)
{
    const double shifted = fma(x, KGEN_WIDE_TWO_OVER_PI.high, KGEN_ROUNDING_SHIFT_F64);
    const double k = KGEN_ROUNDING_SHIFT_F64 - shifted;
    const kgen_wide second = kgen_wide_product(k, KGEN_WIDE_HALF_PI.low);
    const kgen_wide sum = kgen_wide_sum(fma(k, KGEN_WIDE_HALF_PI.high, x), second.high);
    const kgen_angle_f64 angle = {
        (uint)as_ulong(shifted),
        kgen_wide_ordered_sum(sum.high, sum.low + fma(k, KGEN_HALF_PI_3_F64, second.low))};
    return angle;
}

/* 2/pi, after one word before the point. */
KGEN_TABLE ulong kgen_two_over_pi[] = {
    0x0000000000000000ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul,
    0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul, 0x06492eea09d1921cul, 0xfe1deb1cb129a73eul,
    0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul, 0x9c845f8bbdf9283bul,
    0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
    0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul};

/* The 64 bits of that table from `start` on. */
static inline ulong kgen_bits_of_two_over_pi(uint start)
{
    return kgen_two_over_pi[start / 64u] << start % 64u |
           kgen_two_over_pi[start / 64u + 1u] >> 1 >> (63u - start % 64u);
}

/* Payne and Hanek's reduction, for a positive x: x * 2/pi modulo 4, with 126 bits after the point.
 * Earlier bits of 2/pi would add only whole turns. x - x makes the NaN due for an infinity. */
static inline kgen_angle_f64 kgen_reduce_far_f64(double x)
{
    const uint start = (uint)(as_ulong(x) >> 52) - 1075u + 62u;
    const ulong significand = (as_ulong(x) & 0x000ffffffffffffful) | 1ul << 52;
    const ulong second = kgen_bits_of_two_over_pi(start + 64u);
    const ulong carried = mul_hi(significand, kgen_bits_of_two_over_pi(start + 128u));
    const ulong low = significand * second + carried;
    const ulong high = significand * kgen_bits_of_two_over_pi(start) + mul_hi(significand, second) +
                       (low < carried ? 1u : 0u);

    /* The signed fraction, in pieces that doubles hold exactly. */
    const double top = (double)((long)(high << 2) >> 22) * 0x1p-42;
    const double middle = (double)((high & 0xffffful) << 22 | low >> 42) * 0x1p-84;
    const double bottom = (double)(low & 0x3fffffffffful) * 0x1p-126;
    const kgen_wide fraction = kgen_wide_plus(kgen_wide_sum(top, middle), bottom + (x - x));
    const kgen_angle_f64 angle = {(uint)((high + (1ul << 61)) >> 62),
                                  kgen_wide_multiply(fraction, KGEN_WIDE_HALF_PI)};
    return angle;
}

/* For x from 0 up. */
static inline kgen_angle_f64 kgen_reduce_f64(double x)
{
    return KGEN_RARELY(x >= 0x1p30) ? kgen_reduce_far_f64(x) : kgen_reduce_near_f64(x);
}

/* The angle pi * x, for x from 0 up. */
static inline kgen_angle_f64 kgen_reduce_half_turns_f64(double x)
{
    const double quadrants = 2.0 * (x - 2.0 * trunc(0.5 * x));
    const double shifted = quadrants + KGEN_ROUNDING_SHIFT_F64;
    const double fraction = quadrants - (shifted - KGEN_ROUNDING_SHIFT_F64);
    const kgen_angle_f64 angle = {(uint)as_ulong(shifted),
                                  kgen_wide_times(KGEN_WIDE_HALF_PI, fraction)};
    return angle;
}

/* sin(angle + quadrants * pi/2). Neighbouring threads differ in their quadrants, so both
 * polynomials cost less than a branch. */
static inline kgen_wide kgen_shifted_sine_f64(kgen_angle_f64 angle, uint quadrants)
{
    const double x = angle.rest.high, x_low = angle.rest.low, square = x * x;

    double odd = fma(-0x1.ab179e14267cdp-41, square, 0x1.61217eaffbfdbp-33);
    odd = fma(odd, square, -0x1.ae64541251e39p-26);
    odd = fma(odd, square, 0x1.71de3a5460533p-19);
    odd = fma(odd, square, -0x1.a01a01a019936p-13);
    odd = fma(odd, square, 0x1.111111111111p-7);
    odd = fma(odd, square, -0x1.5555555555555p-3);
    const double sine_tail = fma(fma(odd, x, -0.5 * x_low), square, x_low);

    double even = fma(-0x1.907d724680d4ep-37, square, 0x1.1eeb68a508535p-29);
    even = fma(even, square, -0x1.27e4fa179895fp-22);
    even = fma(even, square, 0x1.a01a019f4e7d9p-16);
    even = fma(even, square, -0x1.6c16c16c16966p-10);
    even = fma(even, square, 0x1.5555555555555p-5);
    const double cosine = fma(-0.5 * x, x, 1.0);
    const double cosine_tail =
        fma(even, square * square, fma(-x, x_low, fma(-0.5 * x, x, 1.0 - cosine)));

    const uint quadrant = angle.quadrant + quadrants;
    const kgen_wide sine =
        kgen_wide_ordered_sum(quadrant & 1u ? cosine : x, quadrant & 1u ? cosine_tail : sine_tail);
    const double sign = as_double((ulong)quadrant << 62);
    return kgen_wide_of(kgen_times_sign(sine.high, sign), kgen_times_sign(sine.low, sign));
}

static inline double kgen_tangent_f64(kgen_angle_f64 angle)
{
    return kgen_wide_divide(kgen_shifted_sine_f64(angle, 0u), kgen_shifted_sine_f64(angle, 1u))
        .high;
}

static inline double kgen_sin_f64(double x)
{
    return kgen_times_sign(kgen_shifted_sine_f64(kgen_reduce_f64(fabs(x)), 0u).high, x);
}

static inline double kgen_cos_f64(double x)
{
    return kgen_shifted_sine_f64(kgen_reduce_f64(fabs(x)), 1u).high;
}

static inline double kgen_tan_f64(double x)
{
    return kgen_times_sign(kgen_tangent_f64(kgen_reduce_f64(fabs(x))), x);
}

/* Adding 0 turns -0 into +0. */
static inline double kgen_sinpi_f64(double x)
{
    const kgen_angle_f64 angle = kgen_reduce_half_turns_f64(fabs(x));
    return kgen_times_sign(kgen_shifted_sine_f64(angle, 0u).high + 0.0, x);
}

static inline double kgen_cospi_f64(double x)
{
    return kgen_shifted_sine_f64(kgen_reduce_half_turns_f64(fabs(x)), 1u).high + 0.0;
}

/* Zeros and poles are positive in the first half turn, and negative in the second. */
static inline double kgen_tanpi_f64(double x)
{
    const kgen_angle_f64 angle = kgen_reduce_half_turns_f64(fabs(x));
    const double special = kgen_times_sign(angle.quadrant & 1u ? KGEN_INFINITY_F64 : 0.0,
                                           as_double((ulong)angle.quadrant << 62));
    return kgen_times_sign(angle.rest.high == 0.0 ? special : kgen_tangent_f64(angle), x);
}
#endif

#endif
