/* The INPUTs of `kgen run` as one table. Files with the same columns follow one another; any others
 * stand side by side. With no INPUT, the rows are seeded. */
#ifndef KGEN_TOOLS_RPN_RUN_INPUTS_H
#define KGEN_TOOLS_RPN_RUN_INPUTS_H

#include "tools/formats/table.h"

typedef struct {
    table *table;
    table_heading *heading;
    size_t first_column;  /* side by side: among all of them */
    size_t *counterparts; /* stacked: where each column of the first table is in this one */
    table_target *targets;
} input_table;

typedef struct {
    input_table *tables;
    size_t table_count;
    bool stacked;
    const char **names; /* ends with NULL */
    name_index index;
    size_t column_count;
    uint64_t seed, seeded_rows;
    size_t current; /* if stacked */
    uint64_t rows;  /* read so far */
} run_inputs;

/* `given_names` is --columns, or NULL. `inputs` starts as zeros, and is closed after a failure too.
 */
bool inputs_open(job *j, run_inputs *inputs, const char *const *paths, size_t count,
                 const table_options *options, const char *given_names);
void inputs_close(run_inputs *inputs);

/* The column that `name`, which the user wrote at `where`, stands for. */
bool inputs_find(job *j, const run_inputs *inputs, const char *name, location where,
                 size_t *column);

/* As table_read(), with the same columns each time. */
bool inputs_read(job *j, run_inputs *inputs, const table_target *targets, size_t target_count,
                 size_t most_rows, size_t *rows);

/* Uniform from 1 to 3, where most formulas are finite. */
void seeded_column(uint64_t seed, size_t column, uint64_t first_row, float *values, size_t rows);

#endif
