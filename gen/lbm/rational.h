/* Exact fractions, in lowest terms with a positive denominator. A result that does not fit has
 * denominator 0, which spreads like a NaN. */
#ifndef KGEN_GEN_LBM_RATIONAL_H
#define KGEN_GEN_LBM_RATIONAL_H

#include "gen/support/job.h"

#include <stdint.h>

typedef struct {
    int64_t numerator, denominator;
} rational;

#define WHOLE(value) ((rational){value, 1})

rational rational_add(rational a, rational b);
rational rational_subtract(rational a, rational b);
rational rational_multiply(rational a, rational b);
rational rational_divide(rational a, rational b);
bool rational_equal(rational a, rational b);
double rational_value(rational a);

/* The nearest multiple of 2^-bits, for up to 62 bits. */
rational rational_round(rational a, int bits);

/* "4/9", "0.25" or "1". */
bool rational_parse(const char *text, rational *value);

/* The first convergent of the value's continued fraction that is within the relative tolerance. */
rational rational_near(double value, double tolerance);

const char *rational_text(job *j, rational a);

#endif
