/* The standard table. Programs in the field hold these codes and digests hold these bits, so an
 * entry never changes. Codes below 0x100, and what they mean, are Knowledge3D's. */
#include "ir/opcodes/standard.h"

#include <string.h>

/* name, code, stack, body, help, examples */
const rpn_entry rpn_standard_entries[] = {
    /* The machine's own */
    {"lit", 0x00, "-- x", NULL, .help = "the next float of the pool of scalars"},
    {"vlit", 0x01, "-- v:vector", NULL, .help = "the next three floats of the pool of vectors"},
    {"clear", 0x37, "--", NULL, "empties the stack", .examples = "1 [1,2,3] ->"},
    {"checkpoint", 0x60, "--", NULL, "saves a copy of the stack, in place of any earlier one",
     .examples = "1 2 -> 1 2"},
    {"rollback", 0x61, "--", NULL, "restores the saved stack",
     .examples = "1 2 checkpoint add -> 1 2"},
    {"verify", 0x62, "-- y", NULL, "1 if the whole stack is finite; else it fails",
     .examples = "2 -> 2 1; [0,inf,0] 2 -> fails"},
    {"store", 0xb3, "x slot --", NULL, "puts x in a slot from 0 to 7", .examples = "1 5 7 -> 1"},
    {"recall", 0xb4, "slot -- x", NULL, "what the slot holds, at first 0",
     .examples = "5 7 store 7 -> 5; 3 -> 0"},
    {"var_x", 0xea, "-- x", NULL, .help = "the variable x"},
    {"var_y", 0xeb, "-- y", NULL, .help = "the variable y"},
    {"var_z", 0xec, "-- z", NULL, .help = "the variable z"},
    {"var_w", 0xed, "-- w", NULL, .help = "the variable w"},

    /* The stack */
    {"dup", 0x32, "a -- a a", NULL, "repeats the top", .examples = "[1,2,3] -> [1,2,3] [1,2,3]"},
    {"swap", 0x33, "a b -- b a", NULL, "exchanges the top two",
     .examples = "1 [1,2,3] -> [1,2,3] 1"},
    {"drop", 0x34, "a --", NULL, "removes the top", .examples = "1 2 -> 1"},
    {"over", 0x35, "a b -- a b a", NULL, "repeats the second", .examples = "1 2 -> 1 2 1"},
    {"rot", 0x36, "a b c -- b c a", NULL, "brings the third to the top",
     .examples = "1 2 3 -> 2 3 1"},

    /* Arithmetic */
    {"add", 0x0a, "a b -- y", "a + b", "sum", "2 3 -> 5", .aliases = "+"},
    {"sub", 0x0b, "a b -- y", "a - b", "difference", "2 3 -> -1", .aliases = "-"},
    {"mul", 0x0c, "a b -- y", "a * b", "product", "2 3 -> 6", .aliases = "*"},
    {"div", 0x0d, "a b -- y", "a / b", "quotient", "3 2 -> 1.5; 1 0 -> inf", .aliases = "/"},
    {"pow", 0x0e, "a b -- y", "pow(a, b)", "a to the power b",
     "2 10 -> 1024; 4 -2 -> 0.0625; -8 0.5 -> nan", .aliases = "^ **"},
    {"mod", 0x38, "a b -- y", "a % b", "remainder, with the sign of a", "-7 5 -> -2; 1 0 -> nan",
     .aliases = "% fmod"},
    {"neg", 0x0f, "x -- y", "-x", "negation", .examples = "2 -> -2"},
    {"negate", 0xdb, "x -- y", "-x", "the same as neg", .examples = "2 -> -2"},
    {"abs", 0x27, "x -- y", "abs(x)", "magnitude", "-2 -> 2", .aliases = "fabs"},
    {"sqrt", 0x14, "x -- y", "sqrt(x)", "square root", .examples = "9 -> 3; -1 -> nan"},
    {"max", 0x2e, "a b -- y", "max(a, b)", "the larger; a NaN gives way",
     .examples = "2 3 -> 3; nan 1 -> 1"},
    {"min", 0x2f, "a b -- y", "min(a, b)", "the smaller; a NaN gives way",
     .examples = "2 3 -> 2; 1 nan -> 1"},
    {"ceil", 0x29, "x -- y", "ceil(x)", "rounds up", .examples = "-1.5 -> -1"},
    {"floor", 0x2b, "x -- y", "floor(x)", "rounds down", .examples = "-1.5 -> -2"},
    {"round", 0x2d, "x -- y", "round(x)", "rounds to nearest, and halves away from zero",
     .examples = "2.5 -> 3; -0.5 -> -1"},
    {"trunc", 0x100, "x -- y", "trunc(x)", "rounds towards zero", .examples = "-1.5 -> -1"},
    {"sign", 0x101, "x -- y", "sign(x)", "-1 or 1; a zero or a NaN stays",
     .examples = "-3 -> -1; 0 -> 0"},
    {"copysign", 0x102, "a b -- y", "copysign(a, b)", "a with the sign of b",
     .examples = "2 -1 -> -2"},
    {"square", 0x103, "x -- y", "x * x", "square", .examples = "-3 -> 9"},
    {"cbrt", 0x104, "x -- y", "cbrt(x)", "cube root", .examples = "-27 -> -3"},
    {"hypot", 0x105, "a b -- y", "hypot(a, b)", "length of (a, b), without overflow on the way",
     .examples = "3 4 -> 5; 3e30 4e30 -> 5e30"},
    {"fma", 0x106, "a b c -- y", "fma(a, b, c)", "a * b + c, rounded once",
     .examples = "2 3 4 -> 10"},
    {"clamp", 0x107, "x low high -- y", "min(max(x, low), high)", "x, kept between two bounds",
     .examples = "5 0 2 -> 2; -1 0 2 -> 0"},

    /* Exponentials and logarithms */
    {"exp", 0x15, "x -- y", "exp(x)", "e to the power x", .examples = "1 -> 2.7182817"},
    {"log", 0x16, "x -- y", "log(x)", "natural logarithm", "e -> 1; 0 -> -inf", .aliases = "ln"},
    {"log2", 0x39, "x -- y", "log2(x)", "logarithm to base 2", .examples = "8 -> 3; 0 -> -inf"},
    {"log10", 0x3a, "x -- y", "log10(x)", "logarithm to base 10",
     .examples = "1000 -> 3; -1 -> nan"},
    {"sigmoid", 0x43, "x -- y", "sigmoid(x)", "logistic function", .examples = "0 -> 0.5"},
    {"exp2", 0x110, "x -- y", "exp2(x)", "2 to the power x", .examples = "-2 -> 0.25"},
    {"expm1", 0x111, "x -- y", "expm1(x)", "exp(x) - 1, accurate near 0",
     .examples = "1e-10 -> 1e-10"},
    {"log1p", 0x112, "x -- y", "log1p(x)", "log(1 + x), accurate near 0",
     .examples = "1e-10 -> 1e-10"},

    /* Circular and hyperbolic functions */
    {"sin", 0x18, "x -- y", "sin(x)", "sine, of radians", .examples = "1 -> 0.84147098"},
    {"cos", 0x19, "x -- y", "cos(x)", "cosine, of radians", .examples = "1 -> 0.54030231"},
    {"tan", 0x1a, "x -- y", "tan(x)", "tangent, of radians", .examples = "1 -> 1.5574077"},
    {"asin", 0x1b, "x -- y", "asin(x)", "inverse sine", "1 -> 1.5707963", .aliases = "arcsin"},
    {"acos", 0x1c, "x -- y", "acos(x)", "inverse cosine", "-1 -> 3.1415927", .aliases = "arccos"},
    {"atan", 0x1d, "x -- y", "atan(x)", "inverse tangent", "1 -> 0.78539816", .aliases = "arctan"},
    {"atan2", 0x1e, "y x -- angle", "atan2(y, x)", "angle of the point (x, y)", "1 -1 -> 2.3561945",
     .aliases = "arctan2"},
    {"sinh", 0x1f, "x -- y", "sinh(x)", "hyperbolic sine", .examples = "1 -> 1.1752012"},
    {"cosh", 0x25, "x -- y", "cosh(x)", "hyperbolic cosine", .examples = "1 -> 1.5430806"},
    {"tanh", 0x26, "x -- y", "tanh(x)", "hyperbolic tangent", .examples = "1 -> 0.76159416"},
    {"asinh", 0x118, "x -- y", "asinh(x)", "inverse hyperbolic sine", "1 -> 0.88137359",
     .aliases = "arcsinh"},
    {"acosh", 0x119, "x -- y", "acosh(x)", "inverse hyperbolic cosine", "2 -> 1.3169579",
     .aliases = "arccosh"},
    {"atanh", 0x11a, "x -- y", "atanh(x)", "inverse hyperbolic tangent", "0.5 -> 0.54930614",
     .aliases = "arctanh"},

    /* Special functions */
    {"gamma", 0xab, "x -- y", "gamma(x)", "gamma function", "5 -> 24; -0.5 -> -3.5449077",
     .aliases = "tgamma"},
    {"factorial", 0xac, "n -- y", "factorial(n)", "n!, with n truncated",
     .examples = "5.9 -> 120; 13 -> 6227020800"},
    {"binomial", 0xad, "n k -- y", "binomial(n, k)", "n choose k, with both truncated",
     .examples = "5 2 -> 10; 2 5 -> 0"},
    {"beta", 0xae, "a b -- y", "beta(a, b)", "beta function, of positive numbers",
     .examples = "2 3 -> 0.083333333"},
    {"gcd", 0xd8, "a b -- y", "gcd(a, b)", "greatest common divisor of the truncated magnitudes",
     .examples = "-12 18.5 -> 6"},
    {"lgamma", 0x120, "x -- y", "lgamma(x)", "logarithm of the magnitude of gamma",
     .examples = "10 -> 12.801827"},
    {"erf", 0x121, "x -- y", "erf(x)", "error function", .examples = "1 -> 0.84270079"},
    {"erfc", 0x122, "x -- y", "erfc(x)", "1 - erf(x), accurate for large x",
     .examples = "5 -> 1.5374598e-12"},

    /* Protected functions, with the conventions of gplearn */
    {"pdiv", 0x128, "a b -- y", "abs(b) > 0.001 ? a / b : 1", "protected division",
     .examples = "3 2 -> 1.5; 3 0 -> 1"},
    {"plog", 0x129, "x -- y", "abs(x) > 0.001 ? log(abs(x)) : 0", "protected logarithm",
     .examples = "-1 -> 0; 0 -> 0; -2 -> 0.69314718"},
    {"psqrt", 0x12a, "x -- y", "sqrt(abs(x))", "protected square root", .examples = "-9 -> 3"},

    /* Comparisons and choices */
    {"gt", 0x28, "a b -- y", "a > b", "1 if a is greater, else 0", "3 2 -> 1; 2 2 -> 0",
     .aliases = ">"},
    {"lt", 0x2a, "a b -- y", "a < b", "1 if a is less, else 0", "2 3 -> 1; nan 3 -> 0",
     .aliases = "<"},
    {"eq", 0x2c, "a b -- y", "a == b", "1 if they are equal, else 0", "inf inf -> 1; 0 1e-7 -> 0",
     .aliases = "=="},
    {"gte", 0xdc, "a b -- y", "a >= b", "1 if a is greater or equal, else 0", "2 2 -> 1; 1 2 -> 0",
     .aliases = ">="},
    {"lte", 0x130, "a b -- y", "a <= b", "1 if a is less or equal, else 0", "2 2 -> 1; 3 2 -> 0",
     .aliases = "<="},
    {"ne", 0x131, "a b -- y", "a != b", "0 if they are equal, else 1", "2 2 -> 0; nan nan -> 1",
     .aliases = "!="},
    {"and", 0x132, "a b -- y", "a && b", "1 if neither is 0, else 0", "2 3 -> 1; 2 0 -> 0",
     .aliases = "&&"},
    {"or", 0x133, "a b -- y", "a || b", "0 if both are 0, else 1", "0 3 -> 1; 0 0 -> 0",
     .aliases = "||"},
    {"not", 0x134, "x -- y", "!x", "1 if x is 0, else 0", "0 -> 1; 2 -> 0", .aliases = "!"},
    {"select", 0x135, "p t:any f:any -- y:any", "p ? t : f", "t unless p is 0",
     "1e-7 2 3 -> 2; 0 [1,2,3] [4,5,6] -> [4,5,6]", .aliases = "where"},
    {"ifelse", 0x50, "p t:any f:any -- y:any", "abs(p) > 1e-6 ? t : f",
     "t unless p is NaN or within 1e-6 of 0",
     .examples = "1e-7 2 3 -> 3; -1 [1,2,3] [4,5,6] -> [1,2,3]"},

    /* Trits */
    {"tquant", 0x74, "x -- y", "(x > 0.333333) - (x < -0.333333)",
     "the nearest of -1, 0 and 1, by thirds", .examples = "0.4 -> 1; -0.3 -> 0"},
    {"tadd", 0x70, "a b -- y", "tquant(a + b)", "the trit of the sum",
     .examples = "1 1 -> 1; 1 -1 -> 0"},
    {"tmul", 0x71, "a b -- y", "tquant(a * b)", "the trit of the product",
     .examples = "-1 1 -> -1"},
    {"tnot", 0x72, "x -- y", "tquant(-x)", "the opposite trit", .examples = "1 -> -1"},
    {"tcomp", 0x73, "a b -- y", "(a - b > 1e-6) - (a - b < -1e-6)",
     "the sign of a - b, and 0 within 1e-6", .examples = "1 2 -> -1; 0 1e-7 -> 0"},
    {"tpack", 0x75, "a b -- y", "(tquant(a) + 4 * tquant(b) + 5) * 1e-45",
     "two trits in the four lowest bits of a float", .examples = "1 -1 -> 3e-45"},
    {"tunpack", 0x76, "x -- a b",
     "n = min(abs(x) * 1.2676506e30 * 5.6294995e14, 15); b = floor(n / 4) - 1; "
     "a = n - 4 * b - 5",
     "the two trits that tpack packed", .examples = "3e-45 -> 1 -1"},

    /* Vectors */
    {"vec", 0x140, "x y z -- v:vector", "v.x = x; v.y = y; v.z = z", "a vector from its lanes",
     .examples = "1 2 3 -> [1,2,3]"},
    {"vx", 0x141, "v:vector -- x", "v.x", "lane x", .examples = "[4,5,6] -> 4"},
    {"vy", 0x142, "v:vector -- y", "v.y", "lane y", .examples = "[4,5,6] -> 5"},
    {"vz", 0x143, "v:vector -- z", "v.z", "lane z", .examples = "[4,5,6] -> 6"},
    {"dot", 0x3c, "u:vector v:vector -- y", "u.x * v.x + u.y * v.y + u.z * v.z", "dot product",
     .examples = "[1,2,3] [4,5,6] -> 32"},
    {"cross", 0x3d, "u:vector v:vector -- w:vector",
     "w.x = u.y * v.z - u.z * v.y; w.y = u.z * v.x - u.x * v.z; w.z = u.x * v.y - u.y * v.x",
     "cross product", .examples = "[1,2,3] [4,5,6] -> [-3,6,-3]"},
    {"entangle", 0x51, "u:vector v:vector -- w:vector",
     "w.y = u.y * v.z - u.z * v.y; w.z = u.z * v.x - u.x * v.z; w.x = u.x * v.y - u.y * v.x",
     "the cross product's lanes z, x and y", .examples = "[1,0,0] [0,1,2] -> [1,0,-2]"},
    {"mag", 0x3e, "v:vector -- y", "sqrt(v.x * v.x + v.y * v.y + v.z * v.z)", "length",
     .examples = "[2,3,6] -> 7"},
    {"norm", 0x3f, "v:vector -- w:vector",
     "m = sqrt(v.x * v.x + v.y * v.y + v.z * v.z); w = m < 1e-6 ? 0 : v / m",
     "unit vector, or zeros if v is shorter than 1e-6",
     .examples = "[0,3,4] -> [0,0.6,0.8]; [0,0,0] -> [0,0,0]"},
    {"normalize_l2", 0x23, "v:vector -- w:vector",
     "m = sqrt(v.x * v.x + v.y * v.y + v.z * v.z); w = m < 1e-6 ? 0 : v / m", "the same as norm",
     .examples = "[0,3,4] -> [0,0.6,0.8]"},
    {"translate", 0x48, "u:vector v:vector -- w:vector", "u + v", "sum",
     .examples = "[1,2,3] [4,5,6] -> [5,7,9]"},
    {"delta_apply", 0x41, "u:vector v:vector -- w:vector", "u + v", "the same as translate",
     .examples = "[1,2,3] [4,5,6] -> [5,7,9]"},
    {"tfuse", 0x53, "u:vector v:vector -- w:vector", "(u + v) * 0.5", "mean",
     .examples = "[1,2,3] [3,4,6] -> [2,3,4.5]"},
    {"superpose", 0x144, "u:vector v:vector -- w:vector",
     "w = u + v; m = sqrt(w.x * w.x + w.y * w.y + w.z * w.z); w = m < 1e-6 ? 0 : w / m",
     "norm of the sum", .examples = "[0,3,0] [0,0,4] -> [0,0.6,0.8]"},
    {"scale", 0x47, "v:vector s -- w:vector", "v * s", "multiple",
     .examples = "[1,2,3] 2 -> [2,4,6]"},
    {"rotate", 0x46, "v:vector angle -- w:vector",
     "c = cos(angle); s = sin(angle); w.x = c * v.x - s * v.y; w.y = s * v.x + c * v.y; "
     "w.z = v.z",
     "turns v anticlockwise about the z axis",
     .examples = "[1,0,5] 1 -> [0.54030231,0.84147098,5]"},
    {"uncertainty_fuse", 0x42, "u:vector v:vector t -- w:vector",
     "t = clamp(t, 0, 1); w = u * (1 - t) + v * t", "blend, with t kept from 0 to 1",
     .examples = "[0,0,4] [4,8,0] 0.25 -> [1,2,3]; [0,0,4] [4,8,0] 2 -> [4,8,0]"},
    {"collapse", 0x52, "v:vector t -- w:vector", "abs(v) < abs(t) ? 0 : v",
     "zeroes the lanes that are smaller than t in magnitude",
     .examples = "[1,-2,3] -2 -> [0,-2,3]"},
    {"adaptive_dim", 0x22, "v:vector n -- w:vector",
     "w.x = v.x; w.y = n >= 1.5 ? v.y : 0; w.z = n >= 2.5 ? v.z : 0",
     "keeps the first n lanes, with n rounded and kept from 1 to 3",
     .examples = "[1,2,3] 1.5 -> [1,2,0]; [1,2,3] -4 -> [1,0,0]"},
    {"prototype_load", 0x40, "i -- v:vector",
     "i = clamp(round(i), 0, 3); v.x = (i == 0 || i == 3) * 0.5; "
     "v.y = (i == 1 || i == 3) * 0.5; v.z = (i >= 2) * 0.5",
     "0.5 on axis i, rounded; on all three from 3 up",
     .examples = "1.2 -> [0,0.5,0]; 9 -> [0.5,0.5,0.5]"},
    {"fractal_emit", 0x30, "c:vector n -- v:vector",
     "n = min(clamp(trunc(n), 1, 64), orbit_steps(c.x, c.y, c.z)); "
     "v.x = orbit_x(c.x, c.y, n); v.y = orbit_y(c.x, c.y, n); v.z = c.z",
     "1 to 64 steps of z * z + c in the complex plane, until v is longer than 4",
     .examples = "[0,1,2] 2 -> [-1,1,2]; [1,0,0] 64 -> [5,0,0]"},
    {"audio_synth", 0x31, "frequency time -- v:vector",
     "w = 2 * pi * frequency * time; v.x = sin(w); v.y = cos(w); v.z = sin(w * 0.5)",
     "sine and cosine of the phase, and sine of half of it",
     .examples = "0.5 0.25 -> [0.70710678,0.70710678,0.38268343]"},
};

const size_t rpn_standard_count = sizeof rpn_standard_entries / sizeof *rpn_standard_entries;

/* Where Knowledge3D departs from IEEE arithmetic, or from the right value. */
static const rpn_entry quirks[] = {
    {"eq", 0x2c, "a b -- y", "abs(a - b) < 1e-6", "1 if they differ by less than 1e-6, else 0",
     "inf inf -> 0; 0 1e-7 -> 1", .aliases = "=="},
    {"mod", 0x38, "a b -- y", "a % b", "remainder, with the sign of a", "-7 5 -> -2; 1 0 -> fails",
     .aliases = "% fmod", .fails = "b == 0"},
    {"log2", 0x39, "x -- y", "log2(x)", "logarithm to base 2", "8 -> 3; 0 -> fails",
     .fails = "x <= 0"},
    {"log10", 0x3a, "x -- y", "log10(x)", "logarithm to base 10", "1000 -> 3; -1 -> fails",
     .fails = "x <= 0"},
    {"gamma", 0xab, "x -- y", "gamma(x)", "gamma function", "5 -> 24; -0.5 -> fails",
     .aliases = "tgamma", .fails = "x <= 0"},
    {"factorial", 0xac, "n -- y",
     "k = trunc(n); y = k > 12 ? sqrt(2 * pi * k) * pow(k / e, k) : factorial(k)",
     "n!, with n truncated; above 12, by Stirling's formula",
     "5.9 -> 120; 13 -> 6.1872e9; -1 -> fails", .fails = "k < 0"},
    {"binomial", 0xad, "n k -- y", "binomial(trunc(n), trunc(k))",
     "n choose k, with both truncated", "5 2 -> 10; 5 -1 -> fails", .fails = "n <= -1 || k <= -1"},
    {"beta", 0xae, "a b -- y", "beta(a, b)", "beta function", "2 3 -> 0.083333333; 0 1 -> fails",
     .fails = "a <= 0 || b <= 0"},
};

const rpn_entry *rpn_quirk_of(const rpn_entry *standard)
{
    for (size_t i = 0; i < sizeof quirks / sizeof *quirks; i++)
        if (quirks[i].code == standard->code)
            return &quirks[i];
    return NULL;
}

rpn_kind rpn_machine_kind(const rpn_entry *standard)
{
    static const struct {
        const char *name;
        rpn_kind kind;
    } kinds[] = {
        {"lit", RPN_LITERAL},    {"vlit", RPN_LITERAL},          {"var_x", RPN_VARIABLE},
        {"var_y", RPN_VARIABLE}, {"var_z", RPN_VARIABLE},        {"var_w", RPN_VARIABLE},
        {"clear", RPN_CLEAR},    {"checkpoint", RPN_CHECKPOINT}, {"rollback", RPN_ROLLBACK},
        {"verify", RPN_VERIFY},  {"store", RPN_STORE},           {"recall", RPN_RECALL}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kinds[i].name, standard->name) == 0)
            return kinds[i].kind;
    return RPN_BODY;
}
