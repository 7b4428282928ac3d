/* Checks each function on all 2^32 inputs against libm's double precision, whose own error is under
 * 2^-28 of an f32 ULP. It takes minutes, so it is no part of the test suite. */
#include "tests/math/functions.h"

#include <float.h>
#include <stdio.h>

typedef struct {
    double worst_error;
    float worst_input;
    ulong misrounded, failures;
} tally;

static void judge(tally *t, float input, float result, double exact)
{
    const float rounded = (float)exact;
    t->failures += !is_close(result, rounded);
    if (!isfinite(rounded))
        return;
    t->misrounded += result != rounded;
    const double binade = as_double(as_ulong(exact) & 0x7ff0000000000000ul);
    const double ulp = (binade < FLT_MIN ? FLT_MIN : binade) * FLT_EPSILON;
    if (fabs(result - exact) > t->worst_error * ulp) {
        t->worst_error = fabs(result - exact) / ulp;
        t->worst_input = input;
    }
}

/* The reference takes most of the time, so its symmetry is used; ours is not assumed. */
static bool check(const char *name, float (*function)(float), double (*reference)(double))
{
    tally t = {0};
    const double parity = reference(-2.0) / reference(2.0);
    for (uint bits = 0; bits < KGEN_SIGN_BIT; bits++) {
        const float input = as_float(bits);
        const double exact = reference(input);
        judge(&t, input, function(input), exact);
        judge(&t, -input, function(-input), fabs(parity) == 1 ? parity * exact : reference(-input));
    }
    printf("%-4s worst %.3f ULP at %.9g; %.2f%% not correctly rounded; %lu beyond the bound\n", name,
           t.worst_error, t.worst_input, 100.0 * (double)t.misrounded / 0x1p32, t.failures);
    fflush(stdout);
    return t.failures == 0;
}

int main(void)
{
    bool passed = true;
#define CHECK(name) passed &= check(#name, kgen_##name, name);
    FOR_EACH_FUNCTION(CHECK)
    return passed ? 0 : 1;
}
