/* What the cases of the rpn suite share. */
#ifndef KGEN_TOOLS_RPN_VERIFY_H
#define KGEN_TOOLS_RPN_VERIFY_H

#include "ir/opcodes/examples.h"
#include "tools/verify/suite.h"

#include <kgen/rpn.h>

/* Values ------------------------------------------------------------------------------------- */

/* Operand `place` of trial number `row`. The first RPN_EDGE_ROWS rows hold every pair of the edge
 * values, in any two places that follow each other; later ones are between -4 and 4. */
enum { RPN_EDGE_VALUES = 20, RPN_EDGE_ROWS = RPN_EDGE_VALUES * RPN_EDGE_VALUES };
float rpn_trial_value(size_t row, size_t place);

/* Mostly between -4 and 4; else an edge value, a multiple of a half, or of any size. */
float rpn_draw_value(trial *t);

/* The same, or else close to a small whole number, where functions have poles, zeros and series. */
float rpn_draw_finely(trial *t);

/* Under `math: fast`, results are compared by tolerance and have no digest. */
bool rpn_is_fast(const kgen_bundle *bundle);
bool rpn_has_kernel(const kgen_bundle *bundle, const char *kind);

/* Whether none of its opcodes is the spec's own. */
bool rpn_is_standard_program(const rpn_table *table, const rpn_program *program);

/* Bit for bit, but any NaN for another; or within what fast maths may cost. */
bool rpn_same_float(float found, float wanted, bool is_fast);
bool rpn_same_outcome(const rpn_outcome *found, const rpn_outcome *wanted, bool is_fast);

const char *rpn_outcome_text(job *j, const rpn_outcome *outcome);
const char *rpn_program_text(job *j, const rpn_table *table, const rpn_program *program);

/* These two record a failure in the job. */
bool rpn_append(job *j, rpn_program *program, rpn_token token);
bool rpn_fold_or_fail(job *j, const rpn_table *table, const rpn_program *program,
                      rpn_outcome *outcome);

/* Buffers ------------------------------------------------------------------------------------ */

/* Buffers that are destroyed together. The first failure stands in `status`, and later calls then
 * do nothing. Starts with all but `bench` zeroed. */
typedef struct {
    const workbench *bench;
    kgen_buffer *items[8];
    size_t count;
    kgen_status status;
    kgen_error error;
} buffer_set;

/* With no `contents` it stays poisoned. */
kgen_buffer *buffer_set_add(buffer_set *set, const void *contents, size_t size);
void buffer_set_read(buffer_set *set, const kgen_buffer *buffer, void *contents);

/* Waits, destroys the buffers, and reports any failure. */
bool buffer_set_close(job *j, buffer_set *set);

/* The stack machine -------------------------------------------------------------------------- */

/* Programs for one launch, in the job's arena. Starts with all but `job` zeroed. */
typedef struct {
    job *job;
    uint16_t *opcodes;
    float *scalars, *vectors;
    kgen_rpn_instance *instances;
    size_t opcode_count, scalar_count, vector_floats, count;
    kgen_rpn_state *states; /* once it has run */
} machine_batch;

/* Adds an instance for a program without variables; then, more codes to it. */
void machine_batch_add(machine_batch *batch, const rpn_table *table, const rpn_program *program);
void machine_batch_extend(machine_batch *batch, uint16_t code);

/* Also adds the states to the trial's digest. */
bool machine_batch_run(trial *t, machine_batch *batch);

/* The first values of the stack, whatever the error. */
rpn_outcome machine_outcome(const kgen_rpn_state *state);

/* The table that the machine has; the caller destroys it. */
rpn_table *machine_table(trial *t);

/* Cases -------------------------------------------------------------------------------------- */

bool rpn_check_examples(trial *t, const void *data);
bool rpn_check_edges(trial *t, const void *data);
bool rpn_check_drawn_values(trial *t, const void *data);
bool rpn_check_fine_values(trial *t, const void *data);
bool rpn_check_errors(trial *t, const void *data);
bool rpn_check_entry_points(trial *t, const void *data);
bool rpn_check_own_opcodes(trial *t, const void *data);
bool rpn_check_compiled(trial *t, const void *data);
bool rpn_check_agreement(trial *t, const void *data);
bool rpn_check_faults(trial *t, const void *data);
bool rpn_check_random_rows(trial *t, const void *data);
bool rpn_check_random_programs(trial *t, const void *data);

#endif
