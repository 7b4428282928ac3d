/* The functions that only OpenCL's library offers, in f32 and f64, on the host against MPFR. An
 * argument gives the number of samples a function. tests/builtins runs them on devices. */
#include "math/f64/math.h"
#include "math/half_turns.h"
#include "math/roots.h"
#include "tests/math/functions.h"
#include "tests/runtime/support/checks.h"

#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

/* X(name, MPFR's name, arguments, bound in ULP) */
/* clang-format off */
#define FOR_EACH_OF_BOTH(X)                                                         \
    X(sinpi,   sinpi,   ONE, 2) X(cospi,  cospi,   ONE,  2) X(tanpi,  tanpi,  ONE, 2) \
    X(asinpi,  asinpi,  ONE, 3) X(acospi, acospi,  ONE,  3) X(atanpi, atanpi, ONE, 3) \
    X(atan2pi, atan2pi, TWO, 3) X(exp10,  exp10,   ONE,  2)                           \
    X(pown,    pow_si,  WHOLE, 2) X(rootn, rootn_si, WHOLE, 2)
#define FOR_EACH_OF_F64(X)                                                            \
    X(sin,   sin,   ONE, 1) X(cos,   cos,   ONE, 1) X(tan,   tan,   ONE, 2)           \
    X(asin,  asin,  ONE, 1) X(acos,  acos,  ONE, 1) X(atan,  atan,  ONE, 1)           \
    X(sinh,  sinh,  ONE, 2) X(cosh,  cosh,  ONE, 1) X(tanh,  tanh,  ONE, 2)           \
    X(asinh, asinh, ONE, 1) X(acosh, acosh, ONE, 1) X(atanh, atanh, ONE, 1)           \
    X(exp,   exp,   ONE, 1) X(exp2,  exp2,  ONE, 1) X(expm1, expm1, ONE, 2)           \
    X(log,   log,   ONE, 1) X(log2,  log2,  ONE, 1) X(log10, log10, ONE, 1)           \
    X(log1p, log1p, ONE, 1) X(cbrt,  cbrt,  ONE, 1) X(atan2, atan2, TWO, 1)           \
    X(pow,   pow,   TWO, 2) X(hypot, hypot, TWO, 2) X(fmod,  fmod,  TWO, 0)           \
    X(erf,   erf,   ONE, 2) X(erfc,  erfc,  ONE, 2) X(gamma, gamma, ONE, 3)           \
    X(lgamma, log_of_gamma, ONE, 3)
/* clang-format on */

static int mpfr_log_of_gamma(mpfr_t result, const mpfr_t x, mpfr_rnd_t rounding)
{
    return mpfr_lgamma(result, &(int){0}, x, rounding);
}

typedef enum { ONE, TWO, WHOLE } arguments;

#define OURS_ONE(type) (type) x
#define OURS_TWO(type) (type) x, (type)y
#define OURS_WHOLE(type) (type) x, (int)y
#define THEIRS_ONE x
#define THEIRS_TWO x, y
#define THEIRS_WHOLE x, mpfr_get_si(y, MPFR_RNDN)

#define DEFINE(name, type, theirs, kind)                                    \
    static double found_##name(double x, double y)                          \
    {                                                                       \
        (void)y;                                                            \
        return kgen_##name(OURS_##kind(type));                              \
    }                                                                       \
    static void exact_##name(mpfr_t result, const mpfr_t x, const mpfr_t y) \
    {                                                                       \
        (void)y;                                                            \
        CALL(mpfr_##theirs, result, THEIRS_##kind, MPFR_RNDN);              \
    }
#define CALL(function, ...) function(__VA_ARGS__)
#define DEFINE_F32(name, theirs, kind, bound) DEFINE(name, float, theirs, kind)
#define DEFINE_F64(name, theirs, kind, bound) DEFINE(name##_f64, double, theirs, kind)
FOR_EACH_OF_BOTH(DEFINE_F32)
FOR_EACH_OF_BOTH(DEFINE_F64)
FOR_EACH_OF_F64(DEFINE_F64)

#define ROW_F32(name, theirs, kind, bound) {#name, found_##name, exact_##name, kind, bound, true},
#define ROW_F64(name, theirs, kind, bound) \
    {#name "_f64", found_##name##_f64, exact_##name##_f64, kind, bound, false},
#define ROW_WITHIN_TWO(name, theirs, kind, bound) ROW_F64(name, theirs, kind, 2)
static const struct row {
    const char *name;
    double (*found)(double x, double y);
    void (*exact)(mpfr_t result, const mpfr_t x, const mpfr_t y);
    arguments kind;
    int bound;
    bool is_f32;
} rows[] = {FOR_EACH_OF_BOTH(ROW_F32) FOR_EACH_OF_BOTH(ROW_WITHIN_TWO) FOR_EACH_OF_F64(ROW_F64)};

/* Each stands with both signs. 0x1.6ac5b262ca1ffp849 is the double nearest to a multiple of pi/2.
 */
static const double edges[] = {0,
                               1,
                               2,
                               3,
                               0.5,
                               1.5,
                               0.25,
                               10,
                               1e22,
                               0x1p30,
                               0x1p53,
                               0x1.fffffffffffffp-1,
                               0x1.0000000000001p0,
                               0x1.921fb54442d18p0,
                               0x1.6ac5b262ca1ffp849,
                               0x1.754d9278b51a7p1014,
                               0x1.754d9278b51a8p1014,
                               709.782712893384,
                               745.13,
                               710.4758,
                               1024,
                               1074,
                               171.6,
                               177.5,
                               27.2,
                               FLT_MAX,
                               FLT_TRUE_MIN,
                               DBL_MAX,
                               DBL_MIN,
                               DBL_TRUE_MIN,
                               INFINITY,
                               NAN};
enum { EDGES = 2 * COUNT_OF(edges) };

static double edge(ulong index)
{
    return index % 2 ? -edges[index % EDGES / 2] : edges[index % EDGES / 2];
}

static double draw(ulong seed, bool is_f32)
{
    const ulong bits = mix_bits(seed * 0x9e3779b97f4a7c15ul), choice = mix_bits(bits);
    const double significand = as_double((bits & 0x800ffffffffffffful) | as_ulong(1.0));
    switch (choice >> 61) {
    case 0:
        return is_f32 ? as_float(bits) : as_double(bits);
    case 1:
        return ldexp(significand, (int)(choice % 128) - 64);
    case 2: /* beside 1 */
        return 1 + ldexp(significand, -2 - (int)(choice % 52));
    case 3: /* beside a multiple of pi/2, or a half */
        return (double)((long)bits >> (20 + choice % 42)) * (choice & 256 ? M_PI_2 : 0.5) +
               ldexp(significand, -(int)(choice >> 16 & 127));
    default:
        return ldexp(significand, (int)(choice % 16) - 6);
    }
}

/* Half of the exponents of powers are chosen to spread the results over the whole range. */
static void choose(const struct row *r, ulong index, double *x, double *y)
{
    const bool is_edge = index < (r->kind == ONE ? EDGES : EDGES * EDGES);
    *x = is_edge ? edge(index) : draw(2 * index, r->is_f32);
    *y = is_edge ? edge(index / EDGES) : draw(2 * index + 1, r->is_f32);
    if (!is_edge && index % 2 && r->name[0] == 'p')
        *y = fmod(*y, 1.0) * (r->is_f32 ? 105 : 750) / log(fabs(*x));
    *x = r->is_f32 ? (float)*x : *x;
    *y = r->kind == WHOLE ? (double)kgen_f64_to_i32(*y) : r->is_f32 ? (float)*y : *y;
}

/* In ULP of the exact value, or of `least` if that is more. NaNs, infinities and signs must agree.
 */
static double error_of(double found, mpfr_t exact, bool is_f32, double least)
{
    const double rounded = is_f32 ? mpfr_get_flt(exact, MPFR_RNDN) : mpfr_get_d(exact, MPFR_RNDN);
    if (isnan(rounded) || isnan(found))
        return isnan(rounded) && isnan(found) ? 0 : INFINITY;
    if (!signbit(rounded) != !signbit(found))
        return INFINITY;
    if (isinf(rounded) || mpfr_zero_p(exact))
        return found == rounded ? 0 : INFINITY;
    const int exponent = ilogb(fmax(fabs(mpfr_get_d(exact, MPFR_RNDZ)), least));
    mpfr_sub_d(exact, exact, found, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, (is_f32 ? 23 : 52) - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

static ulong sample_count = 2000;

static void results_are_within_their_bounds_of_mpfr(void **state)
{
    (void)state;
    MPFR_DECL_INIT(first, 53);
    MPFR_DECL_INIT(second, 53);
    MPFR_DECL_INIT(exact, 64);
    uint failures = 0;
    for (const struct row *r = rows; r < rows + COUNT_OF(rows); r++) {
        double worst = 0, worst_x = 0, worst_y = 0;
        for (ulong i = 0; i < sample_count + (r->kind == ONE ? EDGES : EDGES * EDGES); i++) {
            double x, y;
            choose(r, i, &x, &y);
            mpfr_set_d(first, x, MPFR_RNDN);
            mpfr_set_d(second, y, MPFR_RNDN);
            r->exact(exact, first, second);
            const bool has_zeros = r->found == found_lgamma_f64 && x < 0;
            const double least = has_zeros ? 1 : r->is_f32 ? FLT_MIN : DBL_MIN;
            const double error = error_of(r->found(x, y), exact, r->is_f32, least);
            if (error > worst)
                worst = error, worst_x = x, worst_y = y;
        }
        printf("%-12s %.2f ULP at %a, %a%s\n", r->name, worst, worst_x, worst_y,
               worst > r->bound ? ": too much" : "");
        failures += worst > r->bound;
    }
    mpfr_free_cache();
    assert_int_equal(failures, 0);
}

int main(int count, char **words)
{
    sample_count = count > 1 ? strtoul(words[1], NULL, 10) : sample_count;
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_are_within_their_bounds_of_mpfr)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
