/* A graph of scalar expressions. Building a node folds it if its operands are constant and shares
 * it if an equal node exists. No step changes a bit of a result (NaN payloads apart), so x * 0
 * stays, and nothing is fused or reassociated: an fma exists only where it was asked for.
 *
 * Failure is sticky. After an allocation fails or operand types disagree, building returns IR_NONE
 * and ir_failure() says why, so a generator checks once, at the end. Printing, counting and
 * evaluating return false then, and when they run out of memory themselves. */
#ifndef KGEN_IR_H
#define KGEN_IR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct ir_builder ir_builder;
typedef uint32_t ir_value;
enum { IR_NONE = 0 };

typedef enum { IR_BOOL, IR_I32, IR_U32, IR_F32, IR_F64 } ir_type;

typedef union {
    bool boolean;
    int32_t i32;
    uint32_t u32;
    float f32;
    double f64;
} ir_scalar;

/* The whole cause of any failure for lack of memory, in a builder and in the parsers. */
#define IR_NO_MEMORY "out of memory"

ir_builder *ir_create(void); /* NULL without memory */
void ir_destroy(ir_builder *b);
const char *ir_failure(const ir_builder *b); /* NULL while all is well */

/* Inputs are numbered in the order in which they are first made. `source` is the C expression that
 * the printer reads the input from, such as "f[3]"; it is copied. */
ir_value ir_input(ir_builder *b, ir_type type, const char *source);
ir_value ir_f32(ir_builder *b, float value);
ir_value ir_f64(ir_builder *b, double value);
ir_value ir_u32(ir_builder *b, uint32_t value);
ir_value ir_i32(ir_builder *b, int32_t value);
ir_value ir_bool(ir_builder *b, bool value);

/* Integer arithmetic wraps. Division and fma take floats; a bit cast takes 32-bit types. */
ir_value ir_neg(ir_builder *b, ir_value x);
ir_value ir_add(ir_builder *b, ir_value x, ir_value y);
ir_value ir_sub(ir_builder *b, ir_value x, ir_value y);
ir_value ir_mul(ir_builder *b, ir_value x, ir_value y);
ir_value ir_div(ir_builder *b, ir_value x, ir_value y);
ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value addend);
ir_value ir_bitcast(ir_builder *b, ir_type type, ir_value x);

/* To a float: rounds to nearest. To an integer: truncates and saturates, and NaN gives 0. To bool:
 * whether x differs from 0. */
ir_value ir_convert(ir_builder *b, ir_type type, ir_value x);

/* On floats. In min and max, -0 is below +0, and a NaN gives way to the other operand. */
ir_value ir_abs(ir_builder *b, ir_value x);
ir_value ir_sqrt(ir_builder *b, ir_value x);
ir_value ir_min(ir_builder *b, ir_value x, ir_value y);
ir_value ir_max(ir_builder *b, ir_value x, ir_value y);

/* On f32, from templates/math. Formulas and ir_build() reach the rest of it. */
ir_value ir_sin(ir_builder *b, ir_value x);
ir_value ir_pow(ir_builder *b, ir_value x, ir_value y);

/* On numbers, giving bool. With a NaN, only ir_not_equal holds. */
ir_value ir_less(ir_builder *b, ir_value x, ir_value y);
ir_value ir_equal(ir_builder *b, ir_value x, ir_value y);
ir_value ir_not_equal(ir_builder *b, ir_value x, ir_value y);

ir_value ir_not(ir_builder *b, ir_value x);
ir_value ir_and(ir_builder *b, ir_value x, ir_value y);
ir_value ir_or(ir_builder *b, ir_value x, ir_value y);
ir_value ir_select(ir_builder *b, ir_value condition, ir_value if_true, ir_value if_false);

/* Builds the derivative of `value` with respect to each of the variables, in reverse mode, so that
 * all of them together cost a few times what the value does. A variable is any f32 value but a
 * constant. docs/expressions.md has the rules at kinks. Fails the builder, and returns false, if
 * the way to a variable leads through f64, or through a function that only derivatives use. */
bool ir_gradient(ir_builder *b, ir_value value, const ir_value *variables, size_t count,
                 ir_value *derivatives);

/* The value may not be IR_NONE. */
ir_type ir_type_of(const ir_builder *b, ir_value value);

/* Suggests the name of the variable that holds the value when printed, and returns the value. The
 * first suggestion stands; the printer makes names valid and distinct, from each other and from
 * those in sources and targets. Constants print as literals, named or not. */
ir_value ir_name(ir_builder *b, ir_value value, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

typedef struct {
    const char *target; /* the C lvalue that the printer assigns to; it may be an input's source */
    ir_value value;
} ir_output;

/* Prints the statements of an OpenCL C function body, indented once, holding only what the outputs
 * need. Every input is read before any output is written. */
bool ir_print(const ir_builder *b, const ir_output *outputs, size_t output_count, FILE *stream);

/* Prints an #include line for each file of templates/math that those statements call into. */
bool ir_print_includes(const ir_builder *b, const ir_output *outputs, size_t output_count,
                       FILE *stream);

typedef struct {
    size_t additions, multiplications, fmas, divisions, calls, others;
} ir_counts;

/* The operations that the outputs need. Negations are free, as they are on a GPU. */
bool ir_count(const ir_builder *b, const ir_output *outputs, size_t output_count,
              ir_counts *counts);

/* Evaluates `value` on the host for `rows` rows, with the bits that a device gives. columns[i]
 * points to `rows` values of input i, in its own C type, and so does `results`. The column of an
 * input that the value does not need may be NULL. Threads may evaluate one graph at once. */
bool ir_evaluate(const ir_builder *b, ir_value value, const void *const *columns, size_t rows,
                 void *results);

/* Whether the value folded to a constant, and which. */
bool ir_is_constant(const ir_builder *b, ir_value value, ir_scalar *constant);

#endif
