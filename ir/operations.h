/* The operations, and the typed forms of each. A form's expression is compiled for the host, to
 * fold and to evaluate, and its text is what the printer prints, so the three cannot disagree. */
#ifndef KGEN_IR_OPERATIONS_H
#define KGEN_IR_OPERATIONS_H

#include "ir/ir.h"

/* clang-format off */

/* The f32 functions of templates/math: Y(X, operation, shape, call, file) */
#define LIBRARY(Y, X)                                                                  \
    Y(X, FMOD,          BINARY,  kgen_fmod(x, y),             "fmod")                  \
    Y(X, ROUND,         UNARY,   kgen_round(x),               "sign")                  \
    Y(X, SIGN,          UNARY,   kgen_sign(x),                "sign")                  \
    Y(X, COPYSIGN,      BINARY,  kgen_copysign(x, y),         "sign")                  \
    Y(X, SIN,           UNARY,   kgen_sin(x),                 "trigonometric")         \
    Y(X, COS,           UNARY,   kgen_cos(x),                 "trigonometric")         \
    Y(X, TAN,           UNARY,   kgen_tan(x),                 "trigonometric")         \
    Y(X, ASIN,          UNARY,   kgen_asin(x),                "inverse_trigonometric") \
    Y(X, ACOS,          UNARY,   kgen_acos(x),                "inverse_trigonometric") \
    Y(X, ATAN,          UNARY,   kgen_atan(x),                "inverse_trigonometric") \
    Y(X, ATAN2,         BINARY,  kgen_atan2(x, y),            "inverse_trigonometric") \
    Y(X, SINH,          UNARY,   kgen_sinh(x),                "hyperbolic")            \
    Y(X, COSH,          UNARY,   kgen_cosh(x),                "hyperbolic")            \
    Y(X, TANH,          UNARY,   kgen_tanh(x),                "hyperbolic")            \
    Y(X, ASINH,         UNARY,   kgen_asinh(x),               "hyperbolic")            \
    Y(X, ACOSH,         UNARY,   kgen_acosh(x),               "hyperbolic")            \
    Y(X, ATANH,         UNARY,   kgen_atanh(x),               "hyperbolic")            \
    Y(X, EXP,           UNARY,   kgen_exp(x),                 "exp")                   \
    Y(X, EXP2,          UNARY,   kgen_exp2(x),                "exp")                   \
    Y(X, EXPM1,         UNARY,   kgen_expm1(x),               "exp")                   \
    Y(X, SIGMOID,       UNARY,   kgen_sigmoid(x),             "exp")                   \
    Y(X, LOG,           UNARY,   kgen_log(x),                 "log")                   \
    Y(X, LOG2,          UNARY,   kgen_log2(x),                "log")                   \
    Y(X, LOG10,         UNARY,   kgen_log10(x),               "log")                   \
    Y(X, LOG1P,         UNARY,   kgen_log1p(x),               "log")                   \
    Y(X, POW,           BINARY,  kgen_pow(x, y),              "power")                 \
    Y(X, CBRT,          UNARY,   kgen_cbrt(x),                "power")                 \
    Y(X, HYPOT,         BINARY,  kgen_hypot(x, y),            "power")                 \
    Y(X, ERF,           UNARY,   kgen_erf(x),                 "erf")                   \
    Y(X, ERFC,          UNARY,   kgen_erfc(x),                "erf")                   \
    Y(X, GAMMA,         UNARY,   kgen_gamma(x),               "gamma")                 \
    Y(X, LGAMMA,        UNARY,   kgen_lgamma(x),              "gamma")                 \
    Y(X, DIGAMMA,       UNARY,   kgen_digamma(x),             "gamma")                 \
    Y(X, BETA,          BINARY,  kgen_beta(x, y),             "gamma")                 \
    Y(X, FACTORIAL,     UNARY,   kgen_factorial(x),           "counting")              \
    Y(X, BINOMIAL,      BINARY,  kgen_binomial(x, y),         "counting")              \
    Y(X, GCD,           BINARY,  kgen_gcd(x, y),              "counting")              \
    Y(X, ORBIT_STEPS,   TERNARY, kgen_orbit_steps(x, y, z),   "orbit")                 \
    Y(X, ORBIT_X,       TERNARY, kgen_orbit_x(x, y, z),       "orbit")                 \
    Y(X, ORBIT_Y,       TERNARY, kgen_orbit_y(x, y, z),       "orbit")                 \
    Y(X, ORBIT_SLOPE_X, TERNARY, kgen_orbit_slope_x(x, y, z), "orbit")                 \
    Y(X, ORBIT_SLOPE_Y, TERNARY, kgen_orbit_slope_y(x, y, z), "orbit")

#define LIBRARY_OPERATION(X, operation, SHAPE, call, file) \
    X(operation, false, CALL, "math/" file ".h")
#define LIBRARY_FORM(X, operation, SHAPE, call, file) SHAPE(X, F32, operation, PRIMARY, call)

/* X(operation, whether x and y commute, what it counts as, the file that it may call into) */
#define FOR_EACH_OPERATION(X)                                    \
    X(CONSTANT,   false, FREE,           NULL)                   \
    X(INPUT,      false, FREE,           NULL)                   \
    X(NEG,        false, FREE,           NULL)                   \
    X(ADD,        true,  ADDITION,       NULL)                   \
    X(SUB,        false, ADDITION,       NULL)                   \
    X(MUL,        true,  MULTIPLICATION, NULL)                   \
    X(DIV,        false, DIVISION,       NULL)                   \
    X(FMA,        true,  FMA,            NULL)                   \
    X(ABS,        false, OTHER,          NULL)                   \
    X(SQRT,       false, CALL,           NULL)                   \
    X(FLOOR,      false, OTHER,          NULL)                   \
    X(CEIL,       false, OTHER,          NULL)                   \
    X(TRUNC,      false, OTHER,          NULL)                   \
    X(MIN,        true,  OTHER,          "math/minmax.h")        \
    X(MAX,        true,  OTHER,          "math/minmax.h")        \
    LIBRARY(LIBRARY_OPERATION, X)                                \
    X(LESS,       false, OTHER,          NULL)                   \
    X(LESS_EQUAL, false, OTHER,          NULL)                   \
    X(EQUAL,      true,  OTHER,          NULL)                   \
    X(NOT_EQUAL,  true,  OTHER,          NULL)                   \
    X(NOT,        false, OTHER,          NULL)                   \
    X(AND,        true,  OTHER,          NULL)                   \
    X(OR,         true,  OTHER,          NULL)                   \
    X(SELECT,     false, OTHER,          NULL)                   \
    X(BITCAST,    false, OTHER,          NULL)                   \
    X(CAST,       false, OTHER,          NULL)                   \
    X(SATURATE,   false, OTHER,          "math/convert.h")

/* Each row comes to X(operation, result, types of x, y and z, precedence, expression). */
#define FOR_EACH_FORM(X)                                                                \
    FLOATS(UNARY, X,          NEG,        PREFIX,   -x)                                 \
    FLOATS(BINARY, X,         ADD,        SUM,      x + y)                              \
    FLOATS(BINARY, X,         SUB,        SUM,      x - y)                              \
    FLOATS(BINARY, X,         MUL,        PRODUCT,  x * y)                              \
    FLOATS(BINARY, X,         DIV,        PRODUCT,  x / y)                              \
    FLOATS(TERNARY, X,        FMA,        PRIMARY,  fma(x, y, z))                       \
    FLOATS(UNARY, X,          ABS,        PRIMARY,  fabs(x))                            \
    FLOATS(UNARY, X,          SQRT,       PRIMARY,  sqrt(x))                            \
    FLOATS(UNARY, X,          FLOOR,      PRIMARY,  floor(x))                           \
    FLOATS(UNARY, X,          CEIL,       PRIMARY,  ceil(x))                            \
    FLOATS(UNARY, X,          TRUNC,      PRIMARY,  trunc(x))                           \
    BINARY(X, F32,            MIN,        PRIMARY,  kgen_min(x, y))                     \
    BINARY(X, F64,            MIN,        PRIMARY,  kgen_min_f64(x, y))                 \
    BINARY(X, F32,            MAX,        PRIMARY,  kgen_max(x, y))                     \
    BINARY(X, F64,            MAX,        PRIMARY,  kgen_max_f64(x, y))                 \
    LIBRARY(LIBRARY_FORM, X)                                                            \
    UNARY(X, U32,             NEG,        PREFIX,   -x)                                 \
    BINARY(X, U32,            ADD,        SUM,      x + y)                              \
    BINARY(X, U32,            SUB,        SUM,      x - y)                              \
    BINARY(X, U32,            MUL,        PRODUCT,  x * y)                              \
    UNARY(X, I32,             NEG,        PRIMARY,  as_int(-as_uint(x)))                \
    BINARY(X, I32,            ADD,        PRIMARY,  as_int(as_uint(x) + as_uint(y)))    \
    BINARY(X, I32,            SUB,        PRIMARY,  as_int(as_uint(x) - as_uint(y)))    \
    BINARY(X, I32,            MUL,        PRIMARY,  as_int(as_uint(x) * as_uint(y)))    \
    NUMBERS(COMPARISON, X,    LESS,       RELATION, x < y)                              \
    NUMBERS(COMPARISON, X,    LESS_EQUAL, RELATION, x <= y)                             \
    NUMBERS(COMPARISON, X,    EQUAL,      RELATION, x == y)                             \
    NUMBERS(COMPARISON, X,    NOT_EQUAL,  RELATION, x != y)                             \
    UNARY(X, BOOL,            NOT,        PREFIX,   !x)                                 \
    BINARY(X, BOOL,           AND,        AND,      x && y)                             \
    BINARY(X, BOOL,           OR,         OR,       x || y)                             \
    NUMBERS(CHOICE, X,        SELECT,     CHOICE,   x ? y : z)                          \
    CHOICE(X, BOOL,           SELECT,     CHOICE,   x ? y : z)                          \
    CONVERSION(X, U32,  I32,  BITCAST,    PRIMARY,  as_int(x))                          \
    CONVERSION(X, F32,  I32,  BITCAST,    PRIMARY,  as_int(x))                          \
    CONVERSION(X, I32,  U32,  BITCAST,    PRIMARY,  as_uint(x))                         \
    CONVERSION(X, F32,  U32,  BITCAST,    PRIMARY,  as_uint(x))                         \
    INTEGERS(CONVERSION, X, F32, BITCAST, PRIMARY,  as_float(x))                        \
    CONVERSION(X, BOOL, I32,  CAST,       PREFIX,   (int)x)                             \
    CONVERSION(X, BOOL, U32,  CAST,       PREFIX,   (uint)x)                            \
    CONVERSION(X, BOOL, F32,  CAST,       PREFIX,   (float)x)                           \
    CONVERSION(X, F64,  F32,  CAST,       PREFIX,   (float)x)                           \
    INTEGERS(CONVERSION, X, F32, CAST,    PREFIX,   (float)x)                           \
    CONVERSION(X, BOOL, F64,  CAST,       PREFIX,   (double)x)                          \
    CONVERSION(X, F32,  F64,  CAST,       PREFIX,   (double)x)                          \
    INTEGERS(CONVERSION, X, F64, CAST,    PREFIX,   (double)x)                          \
    CONVERSION(X, U32,  I32,  SATURATE,   PRIMARY,  kgen_u32_to_i32(x))                 \
    CONVERSION(X, F32,  I32,  SATURATE,   PRIMARY,  kgen_f32_to_i32(x))                 \
    CONVERSION(X, F64,  I32,  SATURATE,   PRIMARY,  kgen_f64_to_i32(x))                 \
    CONVERSION(X, I32,  U32,  SATURATE,   PRIMARY,  kgen_i32_to_u32(x))                 \
    CONVERSION(X, F32,  U32,  SATURATE,   PRIMARY,  kgen_f32_to_u32(x))                 \
    CONVERSION(X, F64,  U32,  SATURATE,   PRIMARY,  kgen_f64_to_u32(x))

#define UNARY(X, T, operation, ...)         X(operation, T,    T,    NONE, NONE, __VA_ARGS__)
#define BINARY(X, T, operation, ...)        X(operation, T,    T,    T,    NONE, __VA_ARGS__)
#define TERNARY(X, T, operation, ...)       X(operation, T,    T,    T,    T,    __VA_ARGS__)
#define COMPARISON(X, T, operation, ...)    X(operation, BOOL, T,    T,    NONE, __VA_ARGS__)
#define CHOICE(X, T, operation, ...)        X(operation, T,    BOOL, T,    T,    __VA_ARGS__)
#define CONVERSION(X, T, R, operation, ...) X(operation, R,    T,    NONE, NONE, __VA_ARGS__)

#define INTEGERS(SHAPE, X, ...) SHAPE(X, I32, __VA_ARGS__) SHAPE(X, U32, __VA_ARGS__)
#define FLOATS(SHAPE, X, ...)   SHAPE(X, F32, __VA_ARGS__) SHAPE(X, F64, __VA_ARGS__)
#define NUMBERS(SHAPE, X, ...)  INTEGERS(SHAPE, X, __VA_ARGS__) FLOATS(SHAPE, X, __VA_ARGS__)

#define OPERATION_ID(operation, ...) OP_##operation,
typedef enum { FOR_EACH_OPERATION(OPERATION_ID) OPERATION_COUNT } ir_operation;

#define FORM_ID(operation, result, x_type, ...) FORM_##operation##_##x_type##_TO_##result,
typedef enum { FOR_EACH_FORM(FORM_ID) FORM_COUNT } ir_form;

/* clang-format on */

enum { MAX_OPERANDS = 3, TYPE_COUNT = IR_F64 + 1 };

typedef enum {
    COST_FREE,
    COST_ADDITION,
    COST_MULTIPLICATION,
    COST_FMA,
    COST_DIVISION,
    COST_CALL,
    COST_OTHER,
    COST_COUNT
} ir_cost;

/* C's, loosest first. Comparisons share a level, as none is ever the operand of another. */
typedef enum {
    PRECEDENCE_CHOICE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_RELATION,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_PRIMARY
} ir_precedence;

typedef struct {
    const char *name;
    const char *include;
    ir_cost cost;
    bool commutes;
} ir_operation_info;

typedef struct {
    ir_operation operation;
    ir_type result;
    int arity;
    ir_type operands[MAX_OPERANDS];
    ir_precedence precedence;
    const char *expression;
} ir_form_info;

typedef struct {
    const char *name;
    const char *opencl_name;
    size_t bytes;
} ir_type_info;

extern const ir_operation_info ir_operations[OPERATION_COUNT];
extern const ir_form_info ir_forms[FORM_COUNT];
extern const ir_type_info ir_types[TYPE_COUNT];

/* Computes a form on `rows` values of each operand. The results may not overlap the operands. */
void ir_apply(ir_form form, const void *const operands[MAX_OPERANDS], size_t rows, void *results);

#endif
