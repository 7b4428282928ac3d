/* Comparisons, selections and shuffles. */
#ifndef KGEN_BUILTINS_RELATIONAL_H
#define KGEN_BUILTINS_RELATIONAL_H

#include "builtins/builtins.h"

/* Processors disagree on the sign of a NaN, so for signbit a NaN counts as positive. */
#define KGEN_COMPARISONS(type, whole, natural, unused)                                  \
    KGEN_SCALAR(int, kgen_cl_isequal, (type x, type y), x == y)                         \
    KGEN_SCALAR(int, kgen_cl_isnotequal, (type x, type y), x != y)                      \
    KGEN_SCALAR(int, kgen_cl_isgreater, (type x, type y), x > y)                        \
    KGEN_SCALAR(int, kgen_cl_isgreaterequal, (type x, type y), x >= y)                  \
    KGEN_SCALAR(int, kgen_cl_isless, (type x, type y), x < y)                           \
    KGEN_SCALAR(int, kgen_cl_islessequal, (type x, type y), x <= y)                     \
    KGEN_SCALAR(int, kgen_cl_islessgreater, (type x, type y), x < y || y < x)           \
    KGEN_SCALAR(int, kgen_cl_isordered, (type x, type y), x == x && y == y)             \
    KGEN_SCALAR(int, kgen_cl_isunordered, (type x, type y), x != x || y != y)           \
    KGEN_SCALAR(int, kgen_cl_isnan, (type x), x != x)                                   \
    KGEN_SCALAR(int, kgen_cl_isinf, (type x), fabs(x) == INFINITY)                      \
    KGEN_SCALAR(int, kgen_cl_isfinite, (type x), fabs(x) < INFINITY)                    \
    KGEN_SCALAR(int, kgen_cl_isnormal, (type x),                                        \
                fabs(x) < INFINITY && (as_##natural(x) & as_##natural((type)INFINITY))) \
    KGEN_SCALAR(int, kgen_cl_signbit, (type x), x == x && as_##whole(x) < 0)
KGEN_EACH_REAL(KGEN_COMPARISONS, )

/* In a vector, true is -1. */
#define KGEN_SHAPE_TEST(n, type, whole, natural, name) \
    KGEN_VECTOR(whole, n, name, (type##n x), -name(x[i]))
#define KGEN_SHAPE_COMPARISON(n, type, whole, natural, name) \
    KGEN_VECTOR(whole, n, name, (type##n x, type##n y), -name(x[i], y[i]))

/* A scalar chooses by being other than 0, and a lane by its highest bit. */
#define KGEN_SELECTIONS(type, whole, natural, unused)                                     \
    KGEN_SCALAR(type, kgen_cl_select, (type x, type y, whole choice), choice ? y : x)     \
    KGEN_SCALAR(type, kgen_cl_select, (type x, type y, natural choice), choice ? y : x)   \
    KGEN_CL type kgen_cl_bitselect(type x, type y, type mask)                             \
    {                                                                                     \
        const natural changes = (as_##natural(x) ^ as_##natural(y)) & as_##natural(mask); \
        return as_##type((natural)(as_##natural(x) ^ changes));                           \
    }
KGEN_EACH_TYPE(KGEN_SELECTIONS, )

#define KGEN_SHAPE_SELECT(n, type, whole, natural, name)                  \
    KGEN_VECTOR(type, n, name, (type##n x, type##n y, whole##n choice),   \
                choice[i] < 0 ? y[i] : x[i])                              \
    KGEN_SCALAR(type##n, name, (type##n x, type##n y, natural##n choice), \
                name(x, y, as_##whole##n(choice)))

#define KGEN_EACH_SIGNED(X, rest...) \
    X(char, char, uchar, rest)       \
    X(short, short, ushort, rest)    \
    X(int, int, uint, rest)          \
    X(long, long, ulong, rest)

#define KGEN_HIGHEST_BIT(type, whole, natural, name) KGEN_SCALAR(int, name, (type x), x < 0)
KGEN_EACH_SIGNED(KGEN_HIGHEST_BIT, kgen_cl_any)
KGEN_EACH_SIGNED(KGEN_HIGHEST_BIT, kgen_cl_all)

#define KGEN_JOIN_LANES(n, type, name, join) \
    KGEN_CL int name(type##n x)              \
    {                                        \
        type joined = x[0];                  \
        KGEN_EACH_LANE(n)                    \
            joined join x[i];                \
        return joined < 0;                   \
    }
#define KGEN_SHAPE_ANY(n, type, whole, natural, name) KGEN_JOIN_LANES(n, type, name, |=)
#define KGEN_SHAPE_ALL(n, type, whole, natural, name) KGEN_JOIN_LANES(n, type, name, &=)

/* From m lanes to n, where both are powers of two. */
#define KGEN_SHUFFLES(shape, name) KGEN_EACH_TYPE(KGEN_SHUFFLES_OF, KGEN_SHAPE_##shape, name)
#define KGEN_SHUFFLES_OF(rest...) \
    KGEN_SHUFFLES_FROM(2, rest)   \
    KGEN_SHUFFLES_FROM(4, rest)   \
    KGEN_SHUFFLES_FROM(8, rest)   \
    KGEN_SHUFFLES_FROM(16, rest)
#define KGEN_SHUFFLES_FROM(m, type, whole, natural, shape, name)      \
    shape(m, 2, type, natural, name) shape(m, 4, type, natural, name) \
        shape(m, 8, type, natural, name) shape(m, 16, type, natural, name)

#define KGEN_SHAPE_SHUFFLE(m, n, type, natural, name) \
    KGEN_VECTOR(type, n, name, (type##m x, natural##n mask), x[(uint)mask[i] % m])
#define KGEN_SHAPE_SHUFFLE2(m, n, type, natural, name)                  \
    KGEN_VECTOR(type, n, name, (type##m x, type##m y, natural##n mask), \
                mask[i] & m ? y[(uint)mask[i] % m] : x[(uint)mask[i] % m])

#endif
