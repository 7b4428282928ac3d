/* Seeded programs and data for checking and timing populations, and what the host makes of them. */
#ifndef KGEN_TOOLS_RPN_POPULATION_SAMPLE_H
#define KGEN_TOOLS_RPN_POPULATION_SAMPLE_H

#include "ir/opcodes/table.h"
#include "tools/family.h"

#include <kgen/rpn.h>

enum { SAMPLE_COLUMNS = 4 };

/* Its arrays are in the job's arena. */
typedef struct {
    job *job;
    rpn_table *table;
    bool is_strict;
    uint64_t seed, draws;

    size_t rows;
    float *columns[SAMPLE_COLUMNS + 1]; /* uniform in -1..1; the last is the target */
    kgen_rpn_source sources[SAMPLE_COLUMNS];

    /* Programs, in postfix order. Each has room for `width` tokens and as many constants. */
    size_t count, room, width, most_constants;
    uint16_t *tokens;
    float *constants;
    size_t token_count, constant_count; /* of the one that is being written */

    kgen_rpn_data *data;
    kgen_rpn_population *population;
} sample;

/* The caller sets job, seed, rows, room and width, and closes it even if this fails. */
bool sample_open(sample *s, const kgen_bundle *bundle);
void sample_close(sample *s);

/* Writing programs. Tokens beyond the width, and programs beyond the room, are left out. */

size_t sample_draw(sample *s, size_t limit);
void sample_put(sample *s, uint32_t token);
void sample_put_constant(sample *s, float value);
void sample_put_leaf(sample *s, rpn_type type); /* a quarter of the scalars are constants */
void sample_end_program(sample *s);

typedef struct {
    const rpn_opcode **items;
    size_t count;
} opcode_set;

/* Those of the names, which have spaces between, that are standard opcodes of the table. */
opcode_set sample_opcodes(const sample *s, const char *names);

/* A tree with exactly that many opcodes of one and of two operands. Every split of the latter
 * between two branches is as likely as any other. */
void sample_put_tree(sample *s, opcode_set unary, size_t unary_count, opcode_set binary,
                     size_t binary_count);

/* Fills the room with trees as large as the width, of add, sub and mul and that share of sin and
 * cos among their opcodes. */
bool sample_put_workload(sample *s, double sine_share);

/* The device ---------------------------------------------------------------------------------- */

/* In host memory, with no more room for constants than they need. Prefix order is for trees. */
kgen_rpn_programs sample_programs(const sample *s, kgen_rpn_order order);
kgen_rpn_rows sample_rows(sample *s, size_t first, size_t count);

/* Replaces `data` and `population` by ones that hold the sample. */
bool sample_load(sample *s, const workbench *bench, const kgen_rpn_programs *programs);

/* The host ------------------------------------------------------------------------------------ */

/* A program's outputs as the compiled kernel gives them; NaN if it is not sound. */
bool sample_evaluate(const sample *s, size_t program, float *outputs, bool *is_sound);

/* The same, with the derivative of each output by one constant. */
bool sample_differentiate(const sample *s, size_t program, size_t constant, float *outputs,
                          float *slopes);

/* Each judges the device's results for one program. In strict maths a loss must have the bits of
 * the documented order of summation, and always be near the sum in f64. */
bool sample_check_loss(const sample *s, size_t program, const float *outputs, kgen_rpn_loss loss,
                       float found);
bool sample_check_gradient(const sample *s, size_t program, kgen_rpn_loss loss, const float *found);

#endif
