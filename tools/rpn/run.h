/* What the files of `kgen run` for rpn share. */
#ifndef KGEN_TOOLS_RPN_RUN_H
#define KGEN_TOOLS_RPN_RUN_H

#include "tools/rpn/rpn.h"
#include "tools/rpn/run_inputs.h"
#include "tools/rpn/run_program_file.h"

#include <kgen/rpn.h>

typedef struct {
    run_inputs inputs;
    program_file programs; /* none unless --programs */
    bool fits;
    size_t fit_column;
    kgen_rpn_loss loss;
    const char *loss_name;
} run_plan;

/* Checks that the table has the columns of the spec's own programs, and has those hide constants.
 */
bool compiled_prepare(job *j, const spec *s, bool is_bundle, const run_inputs *inputs,
                      run_request *request);
bool compiled_run(job *j, const workbench *bench, run_inputs *inputs, run_request *request);

/* For the programs of --programs. */
bool programs_run(job *j, const workbench *bench, run_plan *plan, run_request *request);

/* Pieces ------------------------------------------------------------------------------------- */

/* The rows that are in memory at a time, a multiple of 4, if each is that many floats. */
size_t piece_rows(size_t floats_in_row);

/* Where each piece of the results goes: into the digest and, if there is one, the output file. */
typedef struct {
    run_request *request;
    const char *const *names;
    size_t column_count;
    table_writer writer;
    uint64_t rows;
    const char *preview;
} run_results;

bool results_start(job *j, run_results *results, run_request *request, const char *const *names,
                   size_t count);

/* Column c is values[c * stride ...]. */
void results_add(job *j, run_results *results, const float *values, size_t stride, size_t rows);

/* Completes the file, and sets the summary. */
void results_finish(job *j, const run_results *results);

/* "1 row", "2 rows" */
const char *counted(job *j, uint64_t count, const char *noun);

#endif
