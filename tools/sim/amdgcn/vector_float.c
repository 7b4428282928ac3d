/* Vector instructions on floats, in IEEE mode: rounding to nearest, with subnormals kept. */
#include "tools/sim/amdgcn/division.h"
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/vector.h"

#include <float.h>
#include <math.h>

/* The bit that v_cmp_class tests, for a float with fields of these widths. */
SIM_INLINE unsigned class_of(uint64_t bits, unsigned exponent_bits, unsigned fraction_bits)
{
    uint64_t fraction = bits & low_bits(fraction_bits);
    uint64_t exponent = bits >> fraction_bits & low_bits(exponent_bits);
    if (exponent == low_bits(exponent_bits) && fraction)
        return fraction >> (fraction_bits - 1);
    unsigned size = exponent == low_bits(exponent_bits) ? 3 : exponent ? 2 : fraction != 0;
    return bits >> (exponent_bits + fraction_bits) & 1 ? 5 - size : 6 + size;
}

SIM_INLINE bool signals_single(float x)
{
    return (bits_of_float(x) & 0x7fffffff) - 0x7f800001 < 0x3fffff;
}

SIM_INLINE bool signals_double(double x)
{
    return class_of((amd_number){.wide = x}.bits, 11, 52) == 0;
}

/* A signalling NaN is passed on, a quiet one gives way, and -0 is less than +0. */
#define DEFINE_ORDER(type, name)                                          \
    SIM_INLINE type least_##name(type a, type b)                          \
    {                                                                     \
        type ordered = b != b || a < b || (a == b && signbit(a)) ? a : b; \
        return signals_##name(a) || signals_##name(b) ? a + b : ordered;  \
    }                                                                     \
    SIM_INLINE type most_##name(type a, type b)                           \
    {                                                                     \
        type ordered = b != b || a > b || (a == b && signbit(b)) ? a : b; \
        return signals_##name(a) || signals_##name(b) ? a + b : ordered;  \
    }
DEFINE_ORDER(float, single)
DEFINE_ORDER(double, double)

SIM_INLINE float median(float a, float b, float c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return least_single(least_single(a, b), c);
    float most = most_single(most_single(a, b), c);
    return most == a ? most_single(b, c) : most == b ? most_single(a, c) : most_single(a, b);
}

/* Conversions to integers truncate and saturate, and take NaN to 0. */
SIM_INLINE int32_t to_signed(double x, double least, double most)
{
    return (int32_t)(isnan(x) ? 0 : AMD_CLAMP(x, least, most));
}

SIM_INLINE uint32_t to_unsigned(double x)
{
    return (uint32_t)(x > 0 ? MIN(x, UINT32_MAX) : 0);
}

/* The result stays below 1, even where the difference would round to it. */
SIM_INLINE double fraction(double x, double below_one)
{
    double difference = x - floor(x);
    return difference > below_one ? below_one : difference;
}

static double mantissa(double x)
{
    int exponent;
    return frexp(x, &exponent);
}

static int exponent_of(double x)
{
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

static uint32_t half_toward_zero(float x)
{
    amd_number nearest = {.half = (_Float16)x};
    return (uint16_t)nearest.bits - (fabsf((float)nearest.half) > fabsf(x));
}

/* The f32 approximations flush subnormals in and out, whatever the mode. */
static double flushed(float x)
{
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

/* Within 1 ULP. Powers of two, where the ULP changes, are taken to be exact. */
static double rough(uint64_t seed, double exact)
{
    bool power_of_two = (amd_number){.wide = exact}.bits << 12 == 0;
    return flushed(sim_approximate_float(seed, exact, power_of_two ? 0 : sim_float_ulp(exact)));
}

/* Within 2^29 ULP. */
static double rough_double(uint64_t seed, double exact)
{
    return sim_approximate_double(seed, exact, fabs(exact) * 0x1p-24);
}

/* The manual states no error for the sine and cosine, which count their argument in turns. */
static double rough_wave(uint64_t seed, double (*wave)(double), float turns)
{
    return sim_approximate_float(seed, wave(2 * M_PI * remainder(turns, 1)), 0x1p-22);
}

/* Inferred: Newton steps cannot mend a wrongly rounded reciprocal of a number just below a power of
 * two, so hardware that divides correctly must round that one to nearest. */
static double reciprocal_single(uint64_t seed, float x)
{
    bool all_ones = ~bits_of_float(x) << 9 == 0;
    return all_ones ? flushed((float)(1 / flushed(x))) : rough(seed, 1 / flushed(x));
}

static double reciprocal_double(uint64_t seed, double x)
{
    bool all_ones = ~(amd_number){.wide = x}.bits << 12 == 0;
    return all_ones ? 1 / x : rough_double(seed, 1 / x);
}

/* Within 0.51 ULP of a half: a hundredth of one before rounding. */
static double rough_half(uint64_t seed, double exact)
{
    return sim_approximate_double(seed, exact, fabs(exact) * 0x1p-11 / 100);
}

/* `f` is the suffix of libm's functions, and `order` that of least_ and most_. */
#define COMMON_ROWS(X, name, T, f, order)                      \
    X(v_add_##name, PLAIN, T, T, T, NONE, a + b)               \
    X(v_mul_##name, PLAIN, T, T, T, NONE, (a * b))             \
    AMD_COMPARISON(X, name, T)                                 \
    X(v_min_##name, PLAIN, T, T, T, NONE, least_##order(a, b)) \
    X(v_max_##name, PLAIN, T, T, T, NONE, most_##order(a, b))  \
    X(v_floor_##name, PLAIN, T, T, NONE, NONE, floor##f(a))    \
    X(v_ceil_##name, PLAIN, T, T, NONE, NONE, ceil##f(a))      \
    X(v_trunc_##name, PLAIN, T, T, NONE, NONE, trunc##f(a))    \
    X(v_rndne_##name, PLAIN, T, T, NONE, NONE, rint##f(a))     \
    X(v_frexp_mant_##name, PLAIN, T, T, NONE, NONE, mantissa(a))

#define NARROW_ROWS(X, name, T, form)                                       \
    COMMON_ROWS(X, name, T, f, single)                                      \
    X(v_sub_##name, PLAIN, T, T, T, NONE, a - b)                            \
    X(v_subrev_##name, PLAIN, T, T, T, NONE, b - a)                         \
    X(v_min3_##name, form, T, T, T, T, least_single(least_single(a, b), c)) \
    X(v_max3_##name, form, T, T, T, T, most_single(most_single(a, b), c))   \
    X(v_med3_##name, form, T, T, T, T, median(a, b, c))

#define WIDE_ROWS(X, name, T, type, f, format)                                            \
    X(v_fma_##name, PLAIN, T, T, T, T, fma##f(a, b, c))                                   \
    X(v_ldexp_##name, PLAIN, T, T, I32, NONE, ldexp##f(a, b))                             \
    X(v_frexp_exp_i32_##name, PLAIN, I32, T, NONE, NONE, exponent_of(a))                  \
    X(v_cvt_##name##_i32, PLAIN, T, I32, NONE, NONE, a)                                   \
    X(v_cvt_##name##_u32, PLAIN, T, U32, NONE, NONE, a)                                   \
    X(v_cvt_i32_##name, PLAIN, I32, T, NONE, NONE, to_signed(a, INT32_MIN, INT32_MAX))    \
    X(v_cvt_u32_##name, PLAIN, U32, T, NONE, NONE, to_unsigned(a))                        \
    X(v_div_scale_##name, FLAGS, T, T, T, T, amd_divide_scale(&(format), a, b, c, &flag)) \
    X(v_div_fmas_##name, READS_VCC, T, T, T, T,                                           \
      vcc ? (type)amd_divide_unscale(&(format), a, b, c) : fma##f(a, b, c))               \
    X(v_div_fixup_##name, PLAIN, T, T, T, T, amd_divide_fix(&(format), a, b, c))

#define FLOAT_ROWS(X)                                                                             \
    NARROW_ROWS(X, f32, F32, PLAIN)                                                               \
    WIDE_ROWS(X, f32, F32, float, f, amd_single)                                                  \
    X(v_cmp_class_f32, FLAGS, NONE, U32, U32, NONE, b >> class_of(a, 8, 23) & 1)                  \
    X(v_fract_f32, PLAIN, F32, F32, NONE, NONE, fraction(a, 1 - 0x1p-24))                         \
    X(v_mul_legacy_f32, PLAIN, F32, F32, F32, NONE, a == 0 || b == 0 ? 0 : a * b)                 \
    X(v_rcp_f32, PLAIN, F32, F32, NONE, NONE, reciprocal_single(in.seed, a))                      \
    X(v_rsq_f32, PLAIN, F32, F32, NONE, NONE, rough(in.seed, 1 / sqrt(flushed(a))))               \
    X(v_sqrt_f32, PLAIN, F32, F32, NONE, NONE, rough(in.seed, sqrt(flushed(a))))                  \
    X(v_exp_f32, PLAIN, F32, F32, NONE, NONE, rough(in.seed, exp2(flushed(a))))                   \
    X(v_log_f32, PLAIN, F32, F32, NONE, NONE, rough(in.seed, log2(flushed(a))))                   \
    X(v_sin_f32, PLAIN, F32, F32, NONE, NONE, rough_wave(in.seed, sin, a))                        \
    X(v_cos_f32, PLAIN, F32, F32, NONE, NONE, rough_wave(in.seed, cos, a))                        \
    X(v_cvt_f32_ubyte0, PLAIN, F32, I32, NONE, NONE, a & 0xff)                                    \
    X(v_cvt_f32_ubyte1, PLAIN, F32, I32, NONE, NONE, a >> 8 & 0xff)                               \
    X(v_cvt_f32_ubyte2, PLAIN, F32, I32, NONE, NONE, a >> 16 & 0xff)                              \
    X(v_cvt_f32_ubyte3, PLAIN, F32, I32, NONE, NONE, a >> 24 & 0xff)                              \
    X(v_cvt_flr_i32_f32, PLAIN, I32, F32, NONE, NONE, to_signed(floorf(a), INT32_MIN, INT32_MAX)) \
    X(v_cvt_rpi_i32_f32, PLAIN, I32, F32, NONE, NONE,                                             \
      to_signed(floorf(a + 0.5f), INT32_MIN, INT32_MAX))                                          \
    COMMON_ROWS(X, f64, F64, , double)                                                            \
    WIDE_ROWS(X, f64, F64, double, , amd_double)                                                  \
    X(v_cmp_class_f64, FLAGS, NONE, F64, U32, NONE, b >> class_of(AMD_BITS_F64(a), 11, 52) & 1)   \
    X(v_fract_f64, PLAIN, F64, F64, NONE, NONE, fraction(a, 1 - 0x1p-53))                         \
    X(v_rcp_f64, PLAIN, F64, F64, NONE, NONE, reciprocal_double(in.seed, a))                      \
    X(v_rsq_f64, PLAIN, F64, F64, NONE, NONE, rough_double(in.seed, 1 / sqrt(a)))                 \
    X(v_sqrt_f64, PLAIN, F64, F64, NONE, NONE, rough_double(in.seed, sqrt(a)))                    \
    X(v_cvt_f32_f64, PLAIN, F32, F64, NONE, NONE, a)                                              \
    X(v_cvt_f64_f32, PLAIN, F64, F32, NONE, NONE, a)                                              \
    NARROW_ROWS(X, f16, F16, HALVES)                                                              \
    X(v_cvt_f32_f16, PLAIN, F32, F16, NONE, NONE, a)                                              \
    X(v_cvt_f16_f32, PLAIN, F16, F32, NONE, NONE, a)                                              \
    X(v_cvt_pkrtz_f16_f32, PLAIN, U32, F32, F32, NONE,                                            \
      half_toward_zero(a) | half_toward_zero(b) << 16)                                            \
    X(v_cvt_f16_i16, PLAIN, F16, I16, NONE, NONE, (float)a)                                       \
    X(v_cvt_f16_u16, PLAIN, F16, U16, NONE, NONE, (float)a)                                       \
    X(v_cvt_i16_f16, PLAIN, I16, F16, NONE, NONE, to_signed(a, INT16_MIN, INT16_MAX))             \
    X(v_cvt_u16_f16, PLAIN, U16, F16, NONE, NONE, to_signed(a, 0, UINT16_MAX))                    \
    X(v_fma_f16, HALVES, F16, F16, F16, F16, ((double)a * b) + c)                                 \
    X(v_fma_mixlo_f16, MIXED, F16, F32, F32, F32, fmaf(a, b, c))                                  \
    X(v_ldexp_f16, PLAIN, F16, F16, I16, NONE, ldexpf(a, b))                                      \
    X(v_frexp_exp_i16_f16, PLAIN, I16, F16, NONE, NONE, exponent_of(a))                           \
    X(v_cmp_class_f16, FLAGS, NONE, B16, U16, NONE, b >> class_of(a, 5, 10) & 1)                  \
    X(v_fract_f16, PLAIN, F16, F16, NONE, NONE, fraction(a, 1 - 0x1p-11))                         \
    X(v_div_fixup_f16, HALVES, F16, F16, F16, F16, amd_divide_fix(&amd_half, a, b, c))            \
    X(v_rcp_f16, PLAIN, F16, F16, NONE, NONE, rough_half(in.seed, 1.0 / a))                       \
    X(v_rsq_f16, PLAIN, F16, F16, NONE, NONE, rough_half(in.seed, 1 / sqrt((double)a)))           \
    X(v_sqrt_f16, PLAIN, F16, F16, NONE, NONE, rough_half(in.seed, sqrt((double)a)))              \
    X(v_exp_f16, PLAIN, F16, F16, NONE, NONE, rough_half(in.seed, exp2((double)a)))               \
    X(v_log_f16, PLAIN, F16, F16, NONE, NONE, rough_half(in.seed, log2((double)a)))

FLOAT_ROWS(AMD_DEFINE_ROW)

const amd_vector_row *amd_find_float_row(const char *name)
{
    static const amd_vector_row rows[] = {FLOAT_ROWS(AMD_LIST_ROW)};
    return AMD_FIND_ROW(rows, name);
}
