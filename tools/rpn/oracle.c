#include "tools/rpn/oracle.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { NEAR_ONE = -1 };

static double larger(double a, double b)
{
    return a == 0 && b == 0 ? (signbit(a) ? b : a) : fmax(a, b);
}

static double trit(double x)
{
    return x > 0.333333f ? 1 : x < -0.333333f ? -1 : 0;
}

/* Anything but four bits counts as all four set. */
static int packed(double x)
{
    return (int)fmin(ldexp(fabs(x), 149), 15);
}

static double gcd(double a, double b)
{
    if (!isfinite(a) || !isfinite(b))
        return NAN;
    return trunc(b) == 0 ? trunc(fabs(a)) : gcd(b, fmod(trunc(a), trunc(b)));
}

static double binomial(double n, double k)
{
    if (!(n >= 0 && k >= 0) || isinf(k))
        return NAN;
    n = trunc(n), k = trunc(k);
    double product = k <= n;
    for (int i = 0; i < fmin(k, n - k) && isfinite(product); i++)
        product *= (n - i) / (i + 1);
    return product;
}

static double unit(double lane, double x, double y, double z)
{
    const double length = hypot(x, hypot(y, z));
    return length < 1e-6 ? 0 : lane / length;
}

static double prototype(double index, int axis)
{
    index = fmin(fmax(round(index), 0), 3);
    return index == axis || index == 3 ? 0.5 : 0;
}

static double complex turn(double angle)
{
    return cos(angle) + I * sin(angle);
}

static double complex orbit(double complex c, double height, double steps)
{
    double complex z = c;
    for (int i = 2; i <= fmin(steps, 64) && hypot(cabs(z), height) <= 4; i++)
        z = z * z + c;
    return z;
}

/* clang-format off */

/* X(name, ulps, results) over the operands a, b, c... */
#define FOR_EACH_MEANING(X) \
    X("dup", 0, a, a) \
    X("swap", 0, b, a) \
    X("drop", 0, 0) \
    X("over", 0, a, b, a) \
    X("rot", 0, b, c, a) \
    X("add", 0, a + b) \
    X("sub", 0, a - b) \
    X("mul", 0, a * b) \
    X("div", 0, a / b) \
    X("mod", 0, fmod(a, b)) \
    X("neg", 0, -a) \
    X("negate", 0, -a) \
    X("abs", 0, fabs(a)) \
    X("sqrt", 0, sqrt(a)) \
    X("max", 0, larger(a, b)) \
    X("min", 0, -larger(-a, -b)) \
    X("ceil", 0, ceil(a)) \
    X("floor", 0, floor(a)) \
    X("round", 0, round(a)) \
    X("trunc", 0, trunc(a)) \
    X("sign", 0, a > 0 ? 1 : a < 0 ? -1 : a) \
    X("copysign", 0, copysign(a, isnan(b) ? 1 : b)) \
    X("square", 0, a * a) \
    X("fma", 0, fmaf((float)a, (float)b, (float)c)) \
    X("clamp", 0, -larger(-larger(a, b), -c)) \
    X("gcd", 0, gcd(a, b)) \
    X("pdiv", 0, fabs(b) > 0.001f ? a / b : 1) \
    X("psqrt", 0, sqrt(fabs(a))) \
    X("gt", 0, a > b) \
    X("lt", 0, a < b) \
    X("eq", 0, a == b) \
    X("gte", 0, a >= b) \
    X("lte", 0, a <= b) \
    X("ne", 0, a != b) \
    X("and", 0, a != 0 && b != 0) \
    X("or", 0, a != 0 || b != 0) \
    X("not", 0, a == 0) \
    X("select", 0, a != 0 ? b : c) \
    X("ifelse", 0, fabs(a) > 1e-6f ? b : c) \
    X("tquant", 0, trit(a)) \
    X("tadd", 0, trit((float)(a + b))) \
    X("tmul", 0, trit((float)(a * b))) \
    X("tnot", 0, -trit(a) + 0.0) \
    X("tcomp", 0, (float)(a - b) > 1e-6f ? 1 : (float)(a - b) < -1e-6f ? -1 : 0) \
    X("tpack", 0, ldexp(trit(a) + 1 + 4 * (trit(b) + 1), -149)) \
    X("tunpack", 0, (packed(a) & 3) - 1, (packed(a) >> 2) - 1) \
    X("cbrt", 1, cbrt(a)) \
    X("exp", 1, exp(a)) \
    X("log", 1, log(a)) \
    X("log2", 1, log2(a)) \
    X("log10", 1, log10(a)) \
    X("exp2", 1, exp2(a)) \
    X("expm1", 1, expm1(a)) \
    X("log1p", 1, log1p(a)) \
    X("sin", 1, sin(a)) \
    X("cos", 1, cos(a)) \
    X("tan", 1, tan(a)) \
    X("asin", 1, asin(a)) \
    X("acos", 1, acos(a)) \
    X("atan", 1, atan(a)) \
    X("sinh", 1, sinh(a)) \
    X("cosh", 1, cosh(a)) \
    X("tanh", 1, tanh(a)) \
    X("asinh", 1, asinh(a)) \
    X("acosh", 1, acosh(a)) \
    X("atanh", 1, atanh(a)) \
    X("erf", 1, erf(a)) \
    X("erfc", 1, erfc(a)) \
    X("pow", 1, pow(a, b)) \
    X("hypot", 1, hypot(a, b)) \
    X("atan2", 1, atan2(a, b)) \
    X("sigmoid", 1, 1 / (1 + exp(-a))) \
    X("plog", 1, fabs(a) > 0.001f ? log(fabs(a)) : 0) \
    X("gamma", 2, tgamma(a)) \
    X("lgamma", 4, lgamma_r(a, &(int){0})) \
    X("factorial", 2, a >= 0 ? tgamma(trunc(a) + 1) : NAN) \
    X("binomial", 1, binomial(a, b)) \
    X("beta", NEAR_ONE, a > 0 && b > 0 ? tgamma(a) * tgamma(b) / tgamma(a + b) : NAN) \
    X("vec", 0, a, b, c) \
    X("vx", 0, a) \
    X("vy", 0, b) \
    X("vz", 0, c) \
    X("translate", 0, a + d, b + e, c + f) \
    X("delta_apply", 0, a + d, b + e, c + f) \
    X("scale", 0, a * d, b * d, c * d) \
    X("collapse", 0, fabs(a) < fabs(d) ? 0 : a, fabs(b) < fabs(d) ? 0 : b, \
      fabs(c) < fabs(d) ? 0 : c) \
    X("adaptive_dim", 0, a, round(d) >= 2 ? b : 0, round(d) >= 3 ? c : 0) \
    X("prototype_load", 0, prototype(a, 0), prototype(a, 1), prototype(a, 2)) \
    X("tfuse", NEAR_ONE, (a + d) / 2, (b + e) / 2, (c + f) / 2) \
    X("dot", NEAR_ONE, a * d + b * e + c * f) \
    X("cross", NEAR_ONE, b * f - c * e, c * d - a * f, a * e - b * d) \
    X("entangle", NEAR_ONE, a * e - b * d, b * f - c * e, c * d - a * f) \
    X("mag", NEAR_ONE, hypot(a, hypot(b, c))) \
    X("norm", NEAR_ONE, unit(a, a, b, c), unit(b, a, b, c), unit(c, a, b, c)) \
    X("normalize_l2", NEAR_ONE, unit(a, a, b, c), unit(b, a, b, c), unit(c, a, b, c)) \
    X("superpose", NEAR_ONE, unit(a + d, a + d, b + e, c + f), \
      unit(b + e, a + d, b + e, c + f), unit(c + f, a + d, b + e, c + f)) \
    X("rotate", NEAR_ONE, creal((a + I * b) * turn(d)), cimag((a + I * b) * turn(d)), c) \
    X("uncertainty_fuse", NEAR_ONE, a + (d - a) * fmin(fmax(g, 0), 1), \
      b + (e - b) * fmin(fmax(g, 0), 1), c + (f - c) * fmin(fmax(g, 0), 1)) \
    X("fractal_emit", NEAR_ONE, creal(orbit(a + I * b, c, d)), cimag(orbit(a + I * b, c, d)), c) \
    X("audio_synth", NEAR_ONE, sin(2 * M_PI * a * b), cos(2 * M_PI * a * b), sin(M_PI * a * b))

/* X(name, ulps, when it fails, result) */
#define FOR_EACH_QUIRK(X) \
    X("eq", 0, false, fabsf((float)(a - b)) < 1e-6f) \
    X("mod", 0, b == 0, fmod(a, b)) \
    X("log2", 1, a <= 0, log2(a)) \
    X("log10", 1, a <= 0, log10(a)) \
    X("gamma", 2, a <= 0, tgamma(a)) \
    X("factorial", 32, a <= -1, a < 13 ? tgamma(trunc(a) + 1) : stirling(trunc(a))) \
    X("binomial", 1, a <= -1 || b <= -1, binomial(trunc(a), trunc(b))) \
    X("beta", NEAR_ONE, a <= 0 || b <= 0, tgamma(a) * tgamma(b) / tgamma(a + b))

/* clang-format on */

static double stirling(double n)
{
    return sqrt(2 * M_PI * n) * pow(n / M_E, n);
}

#define TRY_QUIRK(word, ulps, fails, result)              \
    if (is_k3d && strcmp(name, word) == 0) {              \
        *answer = (oracle_answer){{result}, fails, ulps}; \
        return true;                                      \
    }

#define TRY_MEANING(word, ulps, ...)                           \
    if (strcmp(name, word) == 0) {                             \
        *answer = (oracle_answer){{__VA_ARGS__}, false, ulps}; \
        return true;                                           \
    }

/* NOLINTNEXTLINE(readability-function-*): a table, written as a function */
bool oracle_apply(const char *name, bool is_k3d, const double *operands, oracle_answer *answer)
{
    const double a = operands[0], b = operands[1], c = operands[2], d = operands[3];
    const double e = operands[4], f = operands[5], g = operands[6];
    FOR_EACH_QUIRK(TRY_QUIRK)
    FOR_EACH_MEANING(TRY_MEANING)
    return false;
}
