/* What kgen-cc's command line asks for. */
#ifndef KGEN_GEN_LLVM_REQUEST_H
#define KGEN_GEN_LLVM_REQUEST_H

#include "gen/build/process.h"
#include "gen/targets.h"

#include <stdint.h>

typedef struct {
    const char *name;
    const char *signature; /* as kernel_signature() spells it; NULL where there is no table */
    const char *schedule;  /* NULL for a common kernel */
    uint32_t group_size[3];
    uint32_t groups_per_unit;
} kernel_row;

/* The options that follow one --schedule, or those before the first. */
typedef struct {
    const char *name; /* NULL before the first */
    uint32_t local_bytes;
    const char **options; /* -D and -I, for clang */
    size_t option_count;
    kernel_row *kernels;
    size_t kernel_count;
} section;

typedef struct {
    bool help, describe, emits_llvm;
    const target *target;
    const char *input, *input_name, *output;
    bool has_table; /* otherwise every kernel is kept, and none is checked */
    section common;
    section *schedules;
    size_t schedule_count;
} request;

/* One reading of the source by clang. */
typedef struct {
    const request *request;
    const char *text;        /* the target's prelude, then the source */
    const section *schedule; /* whose macros are defined: the common one if there is no other */
    /* The table's rows that it provides. The first unit also provides the common ones. */
    kernel_row *rows;
    size_t row_count;
} unit;

extern const char request_usage[];

bool request_parse(job *j, int argument_count, char **arguments, request *r);

/* One for each schedule, or one in all if there are none. */
unit *request_units(job *j, const request *r, const char *text, size_t *count);

/* Adds the unit's -D and -I options to a command line for clang. */
void unit_add_options(job *j, const unit *u, process *command);

/* "scale", or "scale under the schedule wide": for messages. */
const char *unit_describe(job *j, const unit *u, const char *name);

#endif
