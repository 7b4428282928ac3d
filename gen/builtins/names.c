#include "gen/builtins/names.h"

#include <string.h>

/* In `names`, (a|b) is a choice. The definition is `macro`, which is left open, with kgen_cl_NAME
 * and each choice as its last arguments. */
typedef struct {
    const char *header, *macro, *names;
} builtin_row;

#define INTEGERS "(char|uchar|short|ushort|int|uint|long|ulong)"
#define WIDTHS "(2|3|4|8|16)"
#define ROUNDINGS "(|_rte|_rtz|_rtp|_rtn)"
#define RELAXED "(half|native)_"

/* The atomics, as_, barrier and the other work-item functions leave a driver no freedom. They are
 * the driver's, or the prelude's. */
static const builtin_row rows[] = {
    {"work_group", NULL,
     "get_work_dim get_global_offset mem_fence read_mem_fence write_mem_fence wait_group_events "
     "prefetch"},
    {"work_group", "KGEN_TRANSFER(COPY, ", "async_work_group_copy"},
    {"work_group", "KGEN_TRANSFER(STRIDED_COPY, ", "async_work_group_strided_copy"},

    {"integer", "KGEN_OVERLOAD(INTEGER, UNARY, ", "clz popcount"},
    {"integer", "KGEN_OVERLOAD(INTEGER, BINARY, ", "add_sat sub_sat hadd rhadd mul_hi rotate"},
    {"integer", "KGEN_OVERLOAD(INTEGER, TERNARY, ", "mad_hi mad_sat"},
    {"integer", "KGEN_OVERLOAD(INTEGER, MAGNITUDE, ", "abs"},
    {"integer", "KGEN_OVERLOAD(INTEGER, DIFFERENCE, ", "abs_diff"},
    {"integer", "KGEN_OVERLOAD(NARROW, UPSAMPLE, ", "upsample"},
    {"integer", "KGEN_OVERLOAD(WORD, BINARY, ", "mul24"},
    {"integer", "KGEN_OVERLOAD(WORD, TERNARY, ", "mad24"},

    {"common", "KGEN_OVERLOAD(TYPE, BINARY, ", "min max"},
    {"common", "KGEN_OVERLOAD(TYPE, TERNARY, ", "clamp"},
    {"common", "KGEN_OVERLOAD(REAL, UNARY, ",
     "fabs floor ceil trunc rint round sqrt rsqrt logb degrees radians sign"},
    {"common", "KGEN_OVERLOAD(REAL, BINARY, ",
     "fmin fmax fdim maxmag minmag copysign nextafter step"},
    {"common", "KGEN_OVERLOAD(REAL, TERNARY, ", "fma mad mix smoothstep"},
    {"common", "KGEN_OVERLOAD(REAL, WITH_INT, ", "ldexp"},
    {"common", "KGEN_OVERLOAD(REAL, TO_INT, ", "ilogb"},
    {"common", "KGEN_OVERLOAD(REAL, FROM_BITS, ", "nan"},
    {"common", "KGEN_TWO_RESULTS(ONE, REAL, ", "fract modf"},
    {"common", "KGEN_TWO_RESULTS(ONE, INT, ", "frexp"},

    {"elementary", "KGEN_OVERLOAD(REAL, UNARY, ",
     "sin cos tan sinpi cospi tanpi asin acos atan asinpi acospi atanpi sinh cosh tanh asinh acosh "
     "atanh exp exp2 exp10 expm1 log log2 log10 log1p cbrt erf erfc tgamma lgamma"},
    {"elementary", "KGEN_OVERLOAD(REAL, BINARY, ", "atan2 atan2pi pow powr hypot fmod remainder"},
    {"elementary", "KGEN_OVERLOAD(REAL, WITH_INT, ", "pown rootn"},
    {"elementary", "KGEN_TWO_RESULTS(ONE, REAL, ", "sincos"},
    {"elementary", "KGEN_TWO_RESULTS(ONE, INT, ", "lgamma_r"},
    {"elementary", "KGEN_TWO_RESULTS(TWO, INT, ", "remquo"},
    {"elementary", "KGEN_RELAXED_UNARY(kgen_cl_, ",
     RELAXED "(sin|cos|tan|exp|exp2|exp10|log|log2|log10)"},
    {"elementary", "KGEN_RELAXED_BINARY(kgen_cl_, ", RELAXED "(powr)"},
    {"relaxed", "KGEN_RELAXED_UNARY(kgen_relaxed_, ", RELAXED "(sqrt|rsqrt|recip)"},
    {"relaxed", "KGEN_RELAXED_BINARY(kgen_relaxed_, ", RELAXED "(divide)"},

    {"geometric", NULL,
     "dot cross length distance normalize fast_length fast_distance fast_normalize"},

    {"relational", "KGEN_OVERLOAD(REAL, TEST, ", "isfinite isinf isnan isnormal signbit"},
    {"relational", "KGEN_OVERLOAD(REAL, COMPARISON, ",
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered"},
    {"relational", "KGEN_OVERLOAD(SIGNED, ANY, ", "any"},
    {"relational", "KGEN_OVERLOAD(SIGNED, ALL, ", "all"},
    {"relational", "KGEN_OVERLOAD(TYPE, TERNARY, ", "bitselect"},
    {"relational", "KGEN_OVERLOAD(TYPE, SELECT, ", "select"},
    {"relational", "KGEN_SHUFFLES(SHUFFLE, ", "shuffle"},
    {"relational", "KGEN_SHUFFLES(SHUFFLE2, ", "shuffle2"},

    {"convert", "KGEN_CONVERT(KGEN_ALWAYS, ",
     "convert_" INTEGERS "(|_sat)" ROUNDINGS " convert_(float)()" ROUNDINGS},
    {"convert", "KGEN_CONVERT(KGEN_IF_F64, ", "convert_(double)()" ROUNDINGS},
    {"convert", "KGEN_CONVERT_VECTOR(KGEN_ALWAYS, ",
     "convert_" INTEGERS WIDTHS "(|_sat)" ROUNDINGS " convert_(float)" WIDTHS "()" ROUNDINGS},
    {"convert", "KGEN_CONVERT_VECTOR(KGEN_IF_F64, ", "convert_(double)" WIDTHS "()" ROUNDINGS},

    {"memory", "KGEN_LOADS(", "vload" WIDTHS},
    {"memory", "KGEN_STORES(", "vstore" WIDTHS},
    {"memory", "KGEN_HALF_LOADS(", "vload(|a)_half"},
    {"memory", "KGEN_HALF_STORES(", "vstore(|a)_half" ROUNDINGS},
    {"memory", "KGEN_HALF_VECTOR_LOADS(", "vload(|a)_half" WIDTHS},
    {"memory", "KGEN_HALF_VECTOR_STORES(", "vstore(|a)_half" WIDTHS ROUNDINGS},
};

typedef struct {
    job *job;
    const builtin_row *row;
    builtin *found;
    size_t count;
} listing;

/* Adds the names that begin with `start`, and go on as the pattern does up to its first blank. */
static void expand(listing *l, const char *start, const char *choices, const char *pattern)
{
    job *j = l->job;
    const size_t plain = strcspn(pattern, "( ");
    const char *name = job_format(j, "%s%.*s", start, (int)plain, pattern);
    if (pattern[plain] != '(') {
        const char *macro = l->row->macro;
        const char *call = macro ? job_format(j, "%skgen_cl_%s%s)", macro, name, choices) : NULL;
        JOB_APPEND(j, l->found, l->count, (builtin){name, l->row->header, call});
        return;
    }
    const char *end = strchr(pattern, ')');
    for (const char *at = pattern + plain + 1; at <= end;) {
        const int length = (int)strcspn(at, "|)");
        expand(l, job_format(j, "%s%.*s", name, length, at),
               job_format(j, "%s, %.*s", choices, length, at), end + 1);
        at += length + 1;
    }
}

builtin *builtins_list(job *j, size_t *count)
{
    listing l = {.job = j};
    for (l.row = rows; l.row < rows + COUNT_OF(rows); l.row++)
        for (const char *at = l.row->names; *at; at += strspn(at, " ")) {
            expand(&l, "", "", at);
            at += strcspn(at, " ");
        }
    *count = l.count;
    return l.found;
}
