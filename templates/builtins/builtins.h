/* OpenCL C 1.2's built-in library, with the same bits on every target.
 *
 * The other headers here define each function for scalars, as kgen_cl_NAME. There are thousands of
 * overloads for vectors, so gen/builtins asks for those of the names that a source can spell, and
 * then points each such name at its kgen_cl_NAME. A scalar given for a vector, as in fmax(v, 0.0f),
 * is widened by the compiler.
 *
 * Variadic macros are written `rest...`: NVIDIA's OpenCL refuses C99's form, and takes this one. */
#ifndef KGEN_BUILTINS_BUILTINS_H
#define KGEN_BUILTINS_BUILTINS_H

#include "builtins/language.h"
#include "math/base.h"

#define KGEN_CL KGEN_INLINE __attribute__((overloadable))

/* Goes before the name of a user's own function that has a built-in's name. It is then an overload
 * like ours, and is chosen where both fit alike. */
#define KGEN_OWN __attribute__((overloadable, enable_if(1, "")))

#ifdef KGEN_MATH_F64
#define KGEN_IF_F64(rest...) rest
#else
#define KGEN_IF_F64(rest...)
#endif

/* X(type, the signed and the unsigned integer of its size, ...) */
#define KGEN_EACH_FLOAT(X, rest...) X(float, int, uint, rest)
#define KGEN_EACH_REAL(X, rest...) \
    KGEN_EACH_FLOAT(X, rest) KGEN_IF_F64(X(double, long, ulong, rest))
#define KGEN_EACH_WORD(X, rest...) X(int, int, uint, rest) X(uint, int, uint, rest)
#define KGEN_EACH_INTEGER(X, rest...) \
    X(char, char, uchar, rest)        \
    X(uchar, char, uchar, rest)       \
    X(short, short, ushort, rest)     \
    X(ushort, short, ushort, rest)    \
    KGEN_EACH_WORD(X, rest)           \
    X(long, long, ulong, rest)        \
    X(ulong, long, ulong, rest)
#define KGEN_EACH_TYPE(X, rest...) KGEN_EACH_INTEGER(X, rest) KGEN_EACH_REAL(X, rest)

#define KGEN_EACH_WIDTH(X, rest...) X(2, rest) X(3, rest) X(4, rest) X(8, rest) X(16, rest)
#define KGEN_EACH_WRITABLE_SPACE(X, rest...) X(__global, rest) X(__local, rest) X(__private, rest)
#define KGEN_EACH_SPACE(X, rest...) KGEN_EACH_WRITABLE_SPACE(X, rest) X(__constant, rest)

#define KGEN_EACH_LANE(n) KGEN_UNROLL for (int i = 0; i < (n); i++)

/* A function that returns `value`. */
#define KGEN_SCALAR(type, name, parameters, value) \
    KGEN_CL type name parameters                   \
    {                                              \
        return value;                              \
    }

/* A function whose lane i is `value`. */
#define KGEN_VECTOR(type, n, name, parameters, value) \
    KGEN_CL type##n name parameters                   \
    {                                                 \
        type##n result = 0;                           \
        KGEN_EACH_LANE(n)                             \
            result[i] = value;                        \
        return result;                                \
    }

/* Defines `name` for the vectors of those types, in that shape. */
#define KGEN_OVERLOAD(types, shape, name) \
    KGEN_EACH_##types(KGEN_WIDTHS_OF, KGEN_SHAPE_##shape, name)
#define KGEN_WIDTHS_OF(type, whole, natural, shape, name) \
    KGEN_EACH_WIDTH(shape, type, whole, natural, name)

#define KGEN_SHAPE_UNARY(n, type, whole, natural, name) \
    KGEN_VECTOR(type, n, name, (type##n x), name(x[i]))
#define KGEN_SHAPE_BINARY(n, type, whole, natural, name) \
    KGEN_VECTOR(type, n, name, (type##n x, type##n y), name(x[i], y[i]))
#define KGEN_SHAPE_TERNARY(n, type, whole, natural, name) \
    KGEN_VECTOR(type, n, name, (type##n x, type##n y, type##n z), name(x[i], y[i], z[i]))

#endif
