/* Populations: programs that arrive at run time, scored against a table that stays on the device.
 * Included by <kgen/rpn.h>; docs/populations.md is the manual.
 *
 * One thread at a time may use each object here. A call that reads or writes host memory has
 * finished with it when it returns; any other only gives work to the stream. */
#ifndef KGEN_RPN_POPULATION_H
#define KGEN_RPN_POPULATION_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An array to be read: host memory if `host` is set, else the part of a buffer that starts `offset`
 * bytes in. With neither, there is no array. One that runs past its buffer is KGEN_ERROR_ARGUMENT.
 */
typedef struct kgen_rpn_source {
    const void *host;
    const kgen_buffer *buffer;
    size_t offset;
} kgen_rpn_source;

/* The same, to be written. */
typedef struct kgen_rpn_sink {
    void *host;
    kgen_buffer *buffer;
    size_t offset;
} kgen_rpn_sink;

/* Tables of data ----------------------------------------------------------------------------- */

enum { KGEN_RPN_MOST_COLUMNS = 32000, KGEN_RPN_MOST_ROWS = 1000000000 /* unless streamed */ };

/* Each column, and the target, is `count` floats. */
typedef struct kgen_rpn_rows {
    size_t count;
    const kgen_rpn_source *columns; /* one that is no array reads as zeros */
    size_t column_count;
    kgen_rpn_source target; /* what a loss compares with; outputs need none */
} kgen_rpn_rows;

typedef struct kgen_rpn_data kgen_rpn_data;

/* Makes an empty table. The stream must outlive *data, which the caller destroys. */
KGEN_API kgen_status kgen_rpn_data_create(kgen_stream *stream, kgen_rpn_data **data,
                                          kgen_error *error);
KGEN_API void kgen_rpn_data_destroy(kgen_rpn_data *data);

/* Replaces the table by a copy of the rows. If that fails, the table is empty. */
KGEN_API kgen_status kgen_rpn_data_set(kgen_rpn_data *data, const kgen_rpn_rows *rows,
                                       kgen_error *error);

/* Programs as tokens ------------------------------------------------------------------------- */

/* A token is the code of one of the bundle's opcodes, or one of these. */
enum {
    KGEN_RPN_TOKEN_COLUMN = 0x8000,   /* plus the column's number */
    KGEN_RPN_TOKEN_VECTOR = 0xfffd,   /* the program's next three constants; vlit does the same */
    KGEN_RPN_TOKEN_CONSTANT = 0xfffe, /* its next constant; lit does the same */
    KGEN_RPN_TOKEN_PADDING = 0xffff,  /* is skipped, wherever it stands */
    KGEN_RPN_MOST_TOKENS = 8192       /* in a program, and the most constants too */
};

/* x - 2 is `x 2 sub` in postfix order, and `sub x 2` in prefix order. Prefix order is for trees: it
 * allows only opcodes that push one value and do not rearrange the stack. */
typedef enum kgen_rpn_order { KGEN_RPN_POSTFIX = 1, KGEN_RPN_PREFIX = 2 } kgen_rpn_order;

typedef struct kgen_rpn_programs {
    size_t count;
    kgen_rpn_order order;
    size_t column_count; /* that the tables will have */
    size_t tokens_each;
    kgen_rpn_source tokens; /* uint16_t[count][tokens_each] */
    size_t constants_each;
    kgen_rpn_source constants; /* float[count][constants_each], in the order of their tokens */
} kgen_rpn_programs;

/* A program's own error is 0, one of these, or one of the stack machine's: KGEN_RPN_UNKNOWN_OPCODE,
 * KGEN_RPN_UNDERFLOW, KGEN_RPN_WRONG_TYPE, and KGEN_RPN_BAD_ARGUMENT for a slot that is not a
 * constant from 0 to 7. Such a program gives NaN on every row, and the others are unaffected. */
enum {
    KGEN_RPN_NOT_ONE_SCALAR = 9101, /* it leaves no value, several, or a vector */
    KGEN_RPN_NO_SUCH_COLUMN = 9102,
    KGEN_RPN_TOO_FEW_CONSTANTS = 9103,
    KGEN_RPN_NOT_A_TREE = 9104, /* an opcode that prefix order does not allow */
    KGEN_RPN_TOO_LARGE = 9105,
    KGEN_RPN_UNREADABLE = 9106 /* text that kgen_rpn_texts_add() found fault with */
};

typedef struct kgen_rpn_fault {
    uint32_t error;
    uint32_t token; /* where it arose; the number of tokens if that was at the end */
} kgen_rpn_fault;

/* A few words for an error, in static storage. */
KGEN_API const char *kgen_rpn_fault_text(uint32_t error);

/* Programs as text --------------------------------------------------------------------------- */

typedef struct kgen_rpn_texts kgen_rpn_texts;

typedef struct kgen_rpn_text_fault {
    bool found;
    size_t offset; /* of the offending byte */
    char cause[160];
    char remedy[256]; /* may be empty */
} kgen_rpn_text_fault;

/* Makes an empty list of programs over columns of these names, which are copied. The caller
 * destroys *texts. Fails with KGEN_ERROR_BUNDLE if the bundle is of another family. */
KGEN_API kgen_status kgen_rpn_texts_create(const kgen_bundle *bundle, const char *const *names,
                                           size_t column_count, kgen_rpn_texts **texts,
                                           kgen_error *error);
KGEN_API void kgen_rpn_texts_destroy(kgen_rpn_texts *texts);

/* Adds a program: an infix formula, or "rpn:" and then RPN text. A wrong one is added too, as a
 * program whose error is KGEN_RPN_UNREADABLE; `fault`, which may be NULL, says why. The call itself
 * fails only with KGEN_ERROR_MEMORY. */
KGEN_API kgen_status kgen_rpn_texts_add(kgen_rpn_texts *texts, const char *text,
                                        kgen_rpn_text_fault *fault, kgen_error *error);

/* Whether any sound program so far reads the column. */
KGEN_API bool kgen_rpn_texts_read_column(const kgen_rpn_texts *texts, size_t column);

/* The numbers in a program, as written, named ones such as pi too: what its gradient is taken with
 * respect to. They stay until the next kgen_rpn_texts_add(). */
KGEN_API const float *kgen_rpn_texts_constants(const kgen_rpn_texts *texts, size_t program,
                                               size_t *count);

/* Populations -------------------------------------------------------------------------------- */

typedef struct kgen_rpn_population kgen_rpn_population;

/* Makes an empty population, which works on the stream; so must the tables given to it. A NULL
 * schedule is the one that suits the device. The stream and the program must outlive *population,
 * which the caller destroys. Fails with KGEN_ERROR_BUNDLE if the bundle lacks these kernels. */
KGEN_API kgen_status kgen_rpn_population_create(kgen_stream *stream, kgen_program *program,
                                                const kgen_schedule *schedule,
                                                kgen_rpn_population **population,
                                                kgen_error *error);
KGEN_API void kgen_rpn_population_destroy(kgen_rpn_population *population);

/* Each replaces the programs, which the device checks and translates. A bad program is no failure
 * of the call. If the call does fail, the population is empty. */
KGEN_API kgen_status kgen_rpn_population_set(kgen_rpn_population *population,
                                             const kgen_rpn_programs *programs, kgen_error *error);
KGEN_API kgen_status kgen_rpn_population_set_texts(kgen_rpn_population *population,
                                                   const kgen_rpn_texts *texts, kgen_error *error);

/* The constants_each of the programs; of texts, the most constants in any one. */
KGEN_API size_t kgen_rpn_population_constants_each(const kgen_rpn_population *population);

/* Writes a kgen_rpn_fault for each program. */
KGEN_API kgen_status kgen_rpn_population_faults(kgen_rpn_population *population,
                                                kgen_rpn_sink faults, kgen_error *error);

/* Writes float[programs][rows]. Here and below, a table with fewer columns than the programs were
 * promised is KGEN_ERROR_ARGUMENT. */
KGEN_API kgen_status kgen_rpn_population_outputs(kgen_rpn_population *population,
                                                 const kgen_rpn_data *data, kgen_rpn_sink outputs,
                                                 kgen_error *error);

/* Losses ------------------------------------------------------------------------------------- */

typedef enum kgen_rpn_loss { KGEN_RPN_MSE = 1, KGEN_RPN_MAE = 2 } kgen_rpn_loss;

/* Writes each program's loss, a float, and if `gradients` is an array, the loss's derivatives with
 * respect to the program's constants, float[programs][constants_each]. A loss that is not finite,
 * like that of a bad program, is +inf and has zeros for derivatives. A table without rows or
 * without a target is KGEN_ERROR_ARGUMENT. */
KGEN_API kgen_status kgen_rpn_population_score(kgen_rpn_population *population,
                                               const kgen_rpn_data *data, kgen_rpn_loss loss,
                                               kgen_rpn_sink losses, kgen_rpn_sink gradients,
                                               kgen_error *error);

/* The same for a table that streams through: begin, add its rows in pieces of any sizes, and end.
 * The bits are those that kgen_rpn_population_score() gives for the whole table. Setting programs,
 * scoring, or a failure abandons it, and adding or ending is then KGEN_ERROR_ARGUMENT. */
KGEN_API kgen_status kgen_rpn_population_begin(kgen_rpn_population *population, kgen_rpn_loss loss,
                                               bool with_gradients, kgen_error *error);
KGEN_API kgen_status kgen_rpn_population_add(kgen_rpn_population *population,
                                             const kgen_rpn_rows *rows, kgen_error *error);
KGEN_API kgen_status kgen_rpn_population_end(kgen_rpn_population *population, kgen_rpn_sink losses,
                                             kgen_rpn_sink gradients, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif
