/* Floating-point arithmetic that is exact or correctly rounded, and comparisons. */
#include "tools/sim/ptx/warp.h"

#include <fenv.h>
#include <float.h>
#include <tgmath.h>

/* These define NAME_f32 and NAME_f64. */
#define ARITHMETIC(name, expression)                                              \
    PTX_COMPUTE(name##_f32, uint32_t, float, float, ptx_float_result(expression)) \
    PTX_COMPUTE(name##_f64, double, double, double, expression)
#define TEST(name, expression)                                         \
    PTX_COMPUTE(name##_f32, uint32_t, float, float, (expression) != 0) \
    PTX_COMPUTE(name##_f64, uint32_t, double, double, (expression) != 0)

/* A number wins over NaN, and -0 is less than +0. */
#define LEAST (b != b || a < b || (a == b && signbit(a)) ? a : b)
#define GREATEST (b != b || a > b || (a == b && signbit(b)) ? a : b)

ARITHMETIC(add, a + b)
ARITHMETIC(subtract, a - b)
ARITHMETIC(multiply, (a * b))
ARITHMETIC(fused, fma(a, b, c))
ARITHMETIC(divide, a / b)
ARITHMETIC(reciprocal, 1 / a)
ARITHMETIC(root, sqrt(a))
ARITHMETIC(negate, -a)
ARITHMETIC(magnitude, fabs(a))
ARITHMETIC(least, LEAST)
ARITHMETIC(greatest, GREATEST)
ARITHMETIC(least_or_nan, isunordered(a, b) ? NAN : LEAST)
ARITHMETIC(greatest_or_nan, isunordered(a, b) ? NAN : GREATEST)
PTX_COMPUTE(copy_sign_f32, float, float, float, copysign(b, a))
PTX_COMPUTE(copy_sign_f64, double, double, double, copysign(b, a))

TEST(eq, a == b)
TEST(ne, (a < b) | (a > b))
TEST(lt, a < b)
TEST(le, a <= b)
TEST(gt, a > b)
TEST(ge, a >= b)
TEST(equ, !((a < b) | (a > b)))
TEST(neu, a != b)
TEST(ltu, !(a >= b))
TEST(leu, !(a > b))
TEST(gtu, !(a <= b))
TEST(geu, !(a < b))
TEST(num, !isunordered(a, b))
TEST(nan, isunordered(a, b))
TEST(is_finite, isfinite(a))
TEST(is_infinite, isinf(a))

/* Modifiers ----------------------------------------------------------------------------------- */

static bool is_single(const ptx_type *type)
{
    return type->kind == PTX_REAL && type->bits == 32 && !type->paired;
}

static void flush(float *flushed, const float *values)
{
    PTX_EACH_LANE(lane)
        flushed[lane] = fabs(values[lane]) < FLT_MIN ? copysign(0.0F, values[lane]) : values[lane];
}

/* Whether one lane's result would be below FLT_MIN if it were rounded with no limit on the
 * exponent. That is the GPU's test for flushing, and x86's for underflow. */
static bool underflows(const ptx_warp *warp, const void *const sources[3], unsigned which)
{
    const ptx_form *form = warp->current->form;
    const size_t size = form->type->bits / 8;
    alignas(64) char repeated[3][PTX_RESULT_BYTES], result[PTX_RESULT_BYTES];
    for (size_t i = 0; i < COUNT_OF(repeated); i++)
        PTX_EACH_LANE(lane)
            memcpy(repeated[i] + lane * size, (const char *)sources[i] + which * size, size);
    feclearexcept(FE_UNDERFLOW);
    form->row->compute(result, repeated[0], repeated[1], repeated[2], warp);
    return fetestexcept(FE_UNDERFLOW);
}

/* Wraps a computation in .ftz, .sat and a rounding other than to nearest. */
PTX_COMPUTATION(modified)
{
    const ptx_form *form = warp->current->form;
    const void *sources[] = {first, second, third};
    float flushed[COUNT_OF(sources)][2 * PTX_LANES];
    for (size_t i = 0; i < COUNT_OF(sources) && form->flush && is_single(form->type); i++) {
        flush(flushed[i], sources[i]);
        sources[i] = flushed[i];
    }
    fesetround(form->rounding);
    form->row->compute(result, sources[0], sources[1], sources[2], warp);
    float *values = result;
    if (form->flush && is_single(ptx_operand_type(form, form->syntax[0]))) {
        flush(values, values);
        PTX_EACH_LANE(lane)
            if (fabs(values[lane]) == FLT_MIN && !form->row->estimate &&
                underflows(warp, sources, lane))
                values[lane] *= 0;
    }
    fesetround(FE_TONEAREST);
    if (form->saturate)
        PTX_EACH_LANE(lane)
            values[lane] = values[lane] > 0 ? fmin(values[lane], 1.0F) : 0;
}

/* Runs a computation of doubles on halves. Doubles hold enough of any exact result that rounding
 * twice does no harm. */
PTX_COMPUTATION(through_doubles)
{
    const ptx_instruction *in = warp->current;
    for (unsigned shift = 0; shift < in->form->type->bits; shift += 16) {
        double sources[3][PTX_LANES], values[PTX_LANES];
        for (unsigned i = 0; i < COUNT_OF(sources); i++)
            PTX_EACH_LANE(lane)
                sources[i][lane] = ptx_half_value(PTX_LANE(uint32_t, ptx_source(warp, i)) >> shift);
        if (in->form->syntax[0] == 'p') {
            char *predicates = (char *)result + shift / 16 * (size_t)PTX_RESULT_BYTES;
            in->form->row->compute(predicates, sources[0], sources[1], sources[2], warp);
            continue;
        }
        in->form->row->compute(values, sources[0], sources[1], sources[2], warp);
        uint32_t *words = result;
        PTX_EACH_LANE(lane)
            words[lane] = (shift ? words[lane] : 0) | ptx_round_to_half(values[lane], FE_TONEAREST)
                                                          << shift;
    }
}

ptx_compute *ptx_computation(const ptx_form *form)
{
    const ptx_type *type = form->type;
    bool converts = form->syntax[0] == 'f';
    if (!form->row->compute)
        return NULL;
    if (!converts && type->kind == PTX_REAL && (type->bits == 16 || type->paired))
        return through_doubles;
    bool directed = !converts && form->rounding != FE_TONEAREST;
    return directed || form->flush || form->saturate ? modified : form->row->compute;
}

#define ROUNDING "{.rn,.rz,.rm,.rp}"
#define OPTIONAL_ROUNDING "{,.rn,.rz,.rm,.rp}"
#define HALVES ".{f16,f16x2}"

/* Hardware may fuse a multiplication and an addition that name no rounding; the simulator never
 * does. */
#define ROUNDED_ROWS(mnemonic, syntax, name)                 \
    {mnemonic "{,.ftz}.f32", syntax, .compute = name##_f32}, \
    {                                                        \
        mnemonic ".f64", syntax, .compute = name##_f64       \
    }

#define COMPARISON_ROWS(name)                                    \
    ROUNDED_ROWS("setp." #name, "p=t,t", name),                  \
        {"setp." #name ".f16", "p=t,t", .compute = name##_f64},  \
    {                                                            \
        "setp." #name ".f16x2", "p|p=t,t", .compute = name##_f64 \
    }

const ptx_row ptx_real_rows[] = {
    ROUNDED_ROWS("add" OPTIONAL_ROUNDING, "t=t,t", add),
    ROUNDED_ROWS("sub" OPTIONAL_ROUNDING, "t=t,t", subtract),
    ROUNDED_ROWS("mul" OPTIONAL_ROUNDING, "t=t,t", multiply),
    ROUNDED_ROWS("fma" ROUNDING, "t=t,t,t", fused),
    ROUNDED_ROWS("div" ROUNDING, "t=t,t", divide),
    ROUNDED_ROWS("rcp" ROUNDING, "t=t", reciprocal),
    ROUNDED_ROWS("sqrt" ROUNDING, "t=t", root),
    ROUNDED_ROWS("neg", "t=t", negate),
    ROUNDED_ROWS("abs", "t=t", magnitude),
    ROUNDED_ROWS("min", "t=t,t", least),
    ROUNDED_ROWS("max", "t=t,t", greatest),
    {"min{,.ftz}.NaN.f32", "t=t,t", .compute = least_or_nan_f32},
    {"max{,.ftz}.NaN.f32", "t=t,t", .compute = greatest_or_nan_f32},
    {"copysign.f32", "t=t,t", .compute = copy_sign_f32},
    {"copysign.f64", "t=t,t", .compute = copy_sign_f64},

    {"add{,.rn}" HALVES, "t=t,t", .compute = add_f64},
    {"sub{,.rn}" HALVES, "t=t,t", .compute = subtract_f64},
    {"mul{,.rn}" HALVES, "t=t,t", .compute = multiply_f64},
    {"fma.rn" HALVES, "t=t,t,t", .compute = fused_f64},
    {"neg" HALVES, "t=t", .compute = negate_f64},
    {"abs" HALVES, "t=t", .compute = magnitude_f64},
    {"min" HALVES, "t=t,t", .compute = least_f64},
    {"max" HALVES, "t=t,t", .compute = greatest_f64},
    {"min.NaN" HALVES, "t=t,t", .compute = least_or_nan_f64},
    {"max.NaN" HALVES, "t=t,t", .compute = greatest_or_nan_f64},

    COMPARISON_ROWS(eq),
    COMPARISON_ROWS(ne),
    COMPARISON_ROWS(lt),
    COMPARISON_ROWS(le),
    COMPARISON_ROWS(gt),
    COMPARISON_ROWS(ge),
    COMPARISON_ROWS(equ),
    COMPARISON_ROWS(neu),
    COMPARISON_ROWS(ltu),
    COMPARISON_ROWS(leu),
    COMPARISON_ROWS(gtu),
    COMPARISON_ROWS(geu),
    COMPARISON_ROWS(num),
    COMPARISON_ROWS(nan),
    {"testp.finite.f32", "p=t", .compute = is_finite_f32},
    {"testp.finite.f64", "p=t", .compute = is_finite_f64},
    {"testp.infinite.f32", "p=t", .compute = is_infinite_f32},
    {"testp.infinite.f64", "p=t", .compute = is_infinite_f64},
    {0},
};
