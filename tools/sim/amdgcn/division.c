#include "tools/sim/amdgcn/division.h"

#include <float.h>
#include <math.h>

struct amd_float_format {
    double least_normal;
    double scale;
    int wide_gap;       /* between the exponents, from which the quotient might overflow */
    int vanishing_gap;  /* below which it is zero */
    int tiny_numerator; /* the largest biased exponent at which the remainder might underflow */
};

const amd_float_format amd_single = {FLT_MIN, 0x1p64, 96, -150, 23};
const amd_float_format amd_double = {DBL_MIN, 0x1p128, 768, -1075, 53};
const amd_float_format amd_half = {.least_normal = 0x1p-14, .vanishing_gap = -150};

static int biased_exponent(const amd_float_format *format, double finite)
{
    return fabs(finite) < format->least_normal ? 0
                                               : ilogb(finite) - ilogb(format->least_normal) + 1;
}

static bool is_moderate(double value)
{
    return fabs(value) > 0x1p-40 && fabs(value) < 0x1p40;
}

double amd_divide_scale(const amd_float_format *format, double value, double denominator,
                        double numerator, uint32_t *flag)
{
    *flag = 0;
    if (numerator == 0 || denominator == 0)
        return NAN;
    if ((is_moderate(numerator) && is_moderate(denominator)) || !isfinite(numerator) ||
        !isfinite(denominator))
        return value;
    double up = value * format->scale, down = value / format->scale;
    int numerator_exponent = biased_exponent(format, numerator);
    if (numerator_exponent - biased_exponent(format, denominator) >= format->wide_gap) {
        *flag = 1;
        return value == denominator ? up : value;
    }
    if (fabs(denominator) < format->least_normal)
        return up;
    *flag = fabs(numerator) / format->least_normal < fabs(denominator);
    /* Inferred: the reciprocal is tiny in this format, and the denominator is then scaled down. */
    if (fabs(denominator) > 1 / format->least_normal)
        return !*flag || value == denominator ? down : value;
    if (*flag)
        return value == numerator ? up : value;
    return numerator_exponent <= format->tiny_numerator ? up : value;
}

/* Inferred: the direction comes from the third operand, and there is one rounding. An inexact sum
 * is rounded to odd here, which keeps it off the ties of any narrower format. */
long double amd_divide_unscale(const amd_float_format *format, double a, double b, double c)
{
    long double sum = fmal(a, b, c);
    long double lost = fmal(a, b, c - sum);
    int exponent;
    if (isfinite(sum) && lost != 0 && fmodl(ldexpl(frexpl(sum, &exponent), LDBL_MANT_DIG), 2) == 0)
        sum = nextafterl(sum, lost * INFINITY);
    return fabs(c) >= 2 ? sum * format->scale : sum / format->scale;
}

double amd_divide_fix(const amd_float_format *format, double quotient, double denominator,
                      double numerator)
{
    if (numerator == 0 || denominator == 0 || !isfinite(numerator) || !isfinite(denominator))
        return numerator / denominator;
    double sign = !signbit(numerator) == !signbit(denominator) ? 1 : -1;
    if (!(is_moderate(numerator) && is_moderate(denominator)) &&
        biased_exponent(format, numerator) - biased_exponent(format, denominator) <
            format->vanishing_gap)
        return sign * 0;
    /* Inferred: steps that overflowed stand for an infinite quotient. */
    return sign * (isfinite(quotient) ? fabs(quotient) : INFINITY);
}
