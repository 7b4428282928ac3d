/* Formulas over tables, from a bundle of the rpn family. Link kgen::rpn. */
#ifndef KGEN_RPN_H
#define KGEN_RPN_H

#include <kgen/kgen.h>
#include <kgen/rpn_population.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Compiled programs -------------------------------------------------------------------------- */

/* The names of the columns that the bundle's programs read and write, in the kernel's order. They
 * live as long as the bundle. */
typedef struct kgen_rpn_columns {
    const char *const *inputs;
    size_t input_count;
    const char *const *outputs;
    size_t output_count;
} kgen_rpn_columns;

/* Fails with KGEN_ERROR_BUNDLE if the bundle is of another family. */
KGEN_API kgen_status kgen_rpn_describe(const kgen_bundle *bundle, kgen_rpn_columns *columns,
                                       kgen_error *error);

/* Gives the stream the work of evaluating every program on `rows` rows, which may be none. Row r of
 * column c is float number c * stride + r of its buffer. The two buffers may not overlap, and
 * `inputs` may be NULL if the programs read no column. It is fastest with strides that are
 * multiples of 4, in buffers aligned to 16 bytes.
 *
 * Fails with KGEN_ERROR_BUNDLE if the bundle has no compiled programs, and with KGEN_ERROR_ARGUMENT
 * if a stride is less than `rows` or a buffer is too small. */
KGEN_API kgen_status kgen_rpn_evaluate(kgen_stream *stream, kgen_program *program,
                                       const kgen_buffer *inputs, size_t input_stride,
                                       kgen_buffer *outputs, size_t output_stride, size_t rows,
                                       kgen_error *error);

/* The stack machine -------------------------------------------------------------------------- */

enum {
    KGEN_RPN_STACK_SLOTS = 64,
    /* A state's errors. */
    KGEN_RPN_UNKNOWN_OPCODE = 9001,
    KGEN_RPN_UNDERFLOW = 9002,
    KGEN_RPN_OVERFLOW = 9003,
    KGEN_RPN_WRONG_TYPE = 9004,
    KGEN_RPN_NOT_FINITE = 9005,
    KGEN_RPN_BAD_ARGUMENT = 9006
};

/* What an instance leaves: its stack when it ended, or when its first error stopped it. */
typedef struct kgen_rpn_state {
    uint32_t head, size, error, reserved;
    float stack[KGEN_RPN_STACK_SLOTS][4]; /* x, y, z, then 1 for a vector and 0 for a scalar */
} kgen_rpn_state;

/* One run of the machine. Instances may share any part of the three pools. */
typedef struct kgen_rpn_instance {
    uint32_t first_opcode, opcode_count;
    uint32_t first_scalar, first_vector;
    float variables[4]; /* what var_x, var_y, var_z and var_w push */
} kgen_rpn_instance;

typedef struct kgen_rpn_batch {
    const kgen_buffer *opcodes;           /* of uint16_t */
    const kgen_buffer *scalars, *vectors; /* of floats, and of three floats; either may be NULL */
    const kgen_buffer *instances;         /* of kgen_rpn_instance */
    kgen_buffer *states;                  /* of kgen_rpn_state, one for each instance */
    size_t count;
} kgen_rpn_batch;

/* Gives the stream the work of running `count` instances in one launch. An instance that would read
 * past the end of a pool stops with KGEN_RPN_BAD_ARGUMENT; a NULL or empty pool gives zeros.
 *
 * Fails with KGEN_ERROR_BUNDLE if the bundle lacks the drop-in kernels, and with
 * KGEN_ERROR_ARGUMENT if `instances` or `states` is too small. */
KGEN_API kgen_status kgen_rpn_run_batch(kgen_stream *stream, kgen_program *program,
                                        const kgen_rpn_batch *batch, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif
