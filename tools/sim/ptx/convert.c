/* Conversions. The common ones have rows of their own, for speed. */
#include "tools/sim/ptx/warp.h"

#include <fenv.h>
#include <float.h>
#include <tgmath.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every value of every type");

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7FFF, HALF_FRACTION_BITS = 10 };

/* Integers ------------------------------------------------------------------------------------ */

SIM_INLINE uint64_t extended(uint64_t bits, const ptx_type *type)
{
    uint64_t sign = (uint64_t)(type->kind == PTX_SIGNED) << (type->bits - 1);
    return ((bits & UINT64_MAX >> (64 - type->bits)) ^ sign) - sign;
}

#define BETWEEN_INTEGERS(name, result_word, word) \
    PTX_COMPUTE(name, result_word, word, word,    \
                extended(extended(a, warp->current->form->type), warp->current->form->first_type))
BETWEEN_INTEGERS(narrow_from_narrow, uint32_t, uint32_t)
BETWEEN_INTEGERS(narrow_from_wide, uint32_t, uint64_t)
BETWEEN_INTEGERS(wide_from_narrow, uint64_t, uint32_t)
PTX_COMPUTE(wide_from_wide, uint64_t, uint64_t, uint64_t, a)
PTX_COMPUTE(low_word, uint32_t, uint64_t, uint64_t, a)
PTX_COMPUTE(wide_from_u32, uint64_t, uint32_t, uint32_t, a)
PTX_COMPUTE(wide_from_s32, uint64_t, uint32_t, int32_t, a)

/* Halves -------------------------------------------------------------------------------------- */

/* Moved into a float's fields, a half's magnitude is 2^112 too small, subnormal or not. */
SIM_INLINE float half_value(uint32_t bits)
{
    uint32_t magnitude = bits & (HALF_SIGN - 1);
    uint32_t scaled = ptx_float_bits(ptx_float(magnitude << 13) * 0x1p112F);
    uint32_t special = magnitude >= HALF_INFINITY ? ptx_float_bits(INFINITY) : 0;
    return ptx_float(scaled | special | (bits & HALF_SIGN) << 16);
}

/* Adding 2^13 times the value's power of two leaves just the half's bits in the sum's fraction. */
SIM_INLINE uint32_t nearest_half(float value)
{
    const uint32_t least_normal = ptx_float_bits(0x1p-14F), too_large = ptx_float_bits(0x1p16F);
    uint32_t magnitude = ptx_float_bits(fabs(value));
    magnitude = magnitude < too_large ? magnitude : too_large;
    uint32_t power =
        (magnitude > least_normal ? magnitude : least_normal) & ptx_float_bits(INFINITY);
    uint32_t shifter = power + (13 << 23);
    uint32_t units = ptx_float_bits(ptx_float(magnitude) + ptx_float(shifter)) - shifter;
    uint32_t half = ((power - least_normal) >> 13) + units;
    return value != value ? HALF_NAN : half | (ptx_float_bits(value) >> 16 & HALF_SIGN);
}

float ptx_half_value(uint32_t bits)
{
    return half_value(bits);
}

PTX_COMPUTE(float_from_half, uint32_t, uint32_t, uint32_t, ptx_float_result(half_value(a)))
PTX_COMPUTE(half_from_float, uint32_t, float, float, nearest_half(a))
PTX_COMPUTE(halves_from_floats, uint32_t, float, float, nearest_half(a) << 16 | nearest_half(b))

/* Any type, with any rounding ----------------------------------------------------------------- */

static long double whole(long double value, int rounding)
{
    return rounding == FE_TONEAREST    ? rint(value)
           : rounding == FE_TOWARDZERO ? trunc(value)
           : rounding == FE_DOWNWARD   ? floor(value)
                                       : ceil(value);
}

typedef struct {
    int digits, least_exponent; /* as <float.h> counts them */
    long double greatest;
} format;

static const format half_format = {HALF_FRACTION_BITS + 1, -13, 65504},
                    float_format = {FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX},
                    double_format = {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX};

/* A value that the format holds exactly. */
static long double rounded(long double value, const format *f, int rounding)
{
    if (!isfinite(value))
        return value;
    int exponent;
    frexp(value, &exponent);
    int unit = (exponent > f->least_exponent ? exponent : f->least_exponent) - f->digits;
    long double result = ldexp(whole(ldexp(value, -unit), rounding), unit);
    if (fabs(result) <= f->greatest)
        return result;
    bool outward = rounding == FE_TONEAREST || rounding == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
    return copysign(outward ? INFINITY : f->greatest, value);
}

uint32_t ptx_round_to_half(long double value, int rounding)
{
    return nearest_half((float)rounded(value, &half_format, rounding));
}

static long double value_of(uint64_t bits, const ptx_type *type)
{
    if (type->kind == PTX_SIGNED)
        return (int64_t)extended(bits, type);
    if (type->kind == PTX_UNSIGNED)
        return extended(bits, type);
    return type->bits == 16   ? half_value((uint32_t)bits)
           : type->bits == 32 ? ptx_float((uint32_t)bits)
                              : ptx_double(bits);
}

static uint64_t saturated(long double value, const ptx_type *to, const ptx_type *from)
{
    uint64_t top_bit = UINT64_C(1) << (to->bits - 1);
    if (isnan(value))
        return to->bits == 64 || from->bits == 64 ? extended(top_bit, to) : 0;
    if (to->kind == PTX_SIGNED)
        return (uint64_t)(int64_t)fmax(-(long double)top_bit,
                                       fmin(value, (long double)(top_bit - 1)));
    return (uint64_t)fmax(0.0L, fmin(value, (long double)(2 * top_bit - 1)));
}

static uint64_t converted(uint64_t bits, const ptx_form *form)
{
    const ptx_type *to = form->first_type;
    long double value = value_of(bits, form->type);
    if (form->to_integer)
        value = whole(value, form->rounding);
    if (to->kind != PTX_REAL)
        return saturated(value, to, form->type);
    if (to->bits == 16)
        return ptx_round_to_half(value, form->rounding);
    if (to->bits == 32)
        return ptx_float_result((float)rounded(value, &float_format, form->rounding));
    return ptx_double_bits((double)rounded(value, &double_format, form->rounding));
}

PTX_COMPUTATION(convert)
{
    const ptx_form *form = warp->current->form;
    SIM_FOR_EACH_LANE(lane, warp->active) {
        uint64_t bits =
            form->type->bits == 64 ? PTX_LANE(uint64_t, first) : PTX_LANE(uint32_t, first);
        if (form->first_type->bits == 64)
            ((uint64_t *)result)[lane] = converted(bits, form);
        else
            ((uint32_t *)result)[lane] = (uint32_t)converted(bits, form);
    }
}

/* The common ones ----------------------------------------------------------------------------- */

#define FROM_INTEGER(suffix, word, value)                   \
    PTX_COMPUTE(float_from_##suffix, float, word, value, a) \
    PTX_COMPUTE(double_from_##suffix, double, word, value, a)
FROM_INTEGER(s32, uint32_t, int32_t)
FROM_INTEGER(u32, uint32_t, uint32_t)
FROM_INTEGER(s64, uint64_t, int64_t)
FROM_INTEGER(u64, uint64_t, uint64_t)

#define TO_WHOLE(name, function)                                                   \
    PTX_COMPUTE(name##_f32, uint32_t, float, float, ptx_float_result(function(a))) \
    PTX_COMPUTE(name##_f64, double, double, double, function(a))
TO_WHOLE(nearest, rint)
TO_WHOLE(truncate, trunc)
TO_WHOLE(floor, floor)
TO_WHOLE(ceiling, ceil)

PTX_COMPUTE(double_from_float, double, float, float, a)
PTX_COMPUTE(float_from_double, float, double, double, a)
PTX_COMPUTE(s32_from_float, uint32_t, float, float,
            a != a         ? 0
            : a >= 0x1p31F ? INT32_MAX
            : a < -0x1p31F ? INT32_MIN
                           : (int32_t)a)
PTX_COMPUTE(u32_from_float, uint32_t, float, float,
            a >= 0x1p32F ? UINT32_MAX
            : a > 0      ? (uint32_t)a
                         : 0)

#define NARROW "{s,u}{8,16,32}"
#define INTEGER "{s,u}{8,16,32,64}"
#define ROUNDING "{.rn,.rz,.rm,.rp}"
#define TO_INTEGER "{.rni,.rzi,.rmi,.rpi}"
#define ROW(pattern, computation) {"cvt" pattern, "f=t", computation, .loose = true}

const ptx_row ptx_convert_rows[] = {
    {"cvt.{s,u}32.{s,u}64", "f=t", low_word, PTX_SPOILS_ITS_WORD, .loose = true},
    ROW(".{s,u}64.u32", wide_from_u32),
    ROW(".{s,u}64.s32", wide_from_s32),
    ROW("." NARROW "." NARROW, narrow_from_narrow),
    ROW("." NARROW ".{s,u}64", narrow_from_wide),
    ROW(".{s,u}64." NARROW, wide_from_narrow),
    ROW(".{s,u}64.{s,u}64", wide_from_wide),

    ROW(".rn.f32.s32", float_from_s32),
    ROW(".rn.f32.u32", float_from_u32),
    ROW(".rn.f32.s64", float_from_s64),
    ROW(".rn.f32.u64", float_from_u64),
    ROW(".rn.f64.s32", double_from_s32),
    ROW(".rn.f64.u32", double_from_u32),
    ROW(".rn.f64.s64", double_from_s64),
    ROW(".rn.f64.u64", double_from_u64),
    ROW(ROUNDING ".f{16,32,64}." INTEGER, convert),

    ROW(".rzi{,.ftz}.s32.f32", s32_from_float),
    ROW(".rzi{,.ftz}.u32.f32", u32_from_float),
    ROW(TO_INTEGER "." INTEGER ".f{16,32,64}", convert),
    ROW(TO_INTEGER ".ftz." INTEGER ".f32", convert),

    ROW(".rni{,.ftz}.f32.f32", nearest_f32),
    ROW(".rzi{,.ftz}.f32.f32", truncate_f32),
    ROW(".rmi{,.ftz}.f32.f32", floor_f32),
    ROW(".rpi{,.ftz}.f32.f32", ceiling_f32),
    ROW(".rni.f64.f64", nearest_f64),
    ROW(".rzi.f64.f64", truncate_f64),
    ROW(".rmi.f64.f64", floor_f64),
    ROW(".rpi.f64.f64", ceiling_f64),
    ROW(TO_INTEGER ".f16.f16", convert),

    ROW("{,.ftz}.f32.f16", float_from_half),
    ROW("{,.ftz}.f64.f32", double_from_float),
    ROW(".rn.f16.f32", half_from_float),
    ROW(".rn{,.ftz}.f32.f64", float_from_double),
    ROW(ROUNDING ".{f16.f32,f16.f64,f32.f64}", convert),
    ROW("{.f64.f16,{,.ftz}.sat.f32.f32}", convert),
    {"cvt.rn.f16x2.f32", "f=t,t", .compute = halves_from_floats},
    {0},
};
