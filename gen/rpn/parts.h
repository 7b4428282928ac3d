/* A module of the rpn family is made of parts, one for each kind of kernel that the spec lists. */
#ifndef KGEN_GEN_RPN_PARTS_H
#define KGEN_GEN_RPN_PARTS_H

#include "gen/family.h"
#include "ir/opcodes/table.h"

typedef struct {
    job *job;
    const spec *spec;
    const rpn_table *table; /* in the spec's dialect */
    FILE *summary;          /* a line for each part */
    /* A part prints its definitions, then an #include line for its template. All parts share one
     * name space, in which OPCODE_NAME is the code of each opcode. */
    FILE *source;
    /* Append to these with JOB_APPEND. Only the population's kernels depend on a schedule. */
    kgen_kernel_info *kernels;
    size_t kernel_count;
    kgen_schedule *schedules;
    size_t schedule_count;
} rpn_parts;

bool rpn_add_drop_in(rpn_parts *parts);
bool rpn_add_compiled(rpn_parts *parts);
bool rpn_add_population(rpn_parts *parts);

#endif
