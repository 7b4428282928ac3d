/* The operations of the population's interpreter: the opcodes that have a body, as functions. */
#ifndef KGEN_GEN_RPN_POPULATION_OPERATIONS_H
#define KGEN_GEN_RPN_POPULATION_OPERATIONS_H

#include "gen/rpn/parts.h"

/* In the order in which they are numbered. templates/rpn/population_forward.h describes them. */
typedef enum { TIER_QUICK, TIER_UNROLLED, TIER_ANGULAR, TIER_NARROW, TIER_WIDE } operation_tier;

enum { MOST_QUICK_OPERATIONS = 3 };

typedef struct {
    const rpn_opcode *opcode;
    rpn_type any; /* what its operands of any type are */
    operation_tier tier;
    bool commutes;
    bool is_linear;   /* its derivatives are constants */
    const char *name; /* its functions are forward_NAME and backward_NAME */
} population_operation;

/* Numbers the operations. An opcode with operands of any type has two, one after the other. */
population_operation *population_list_operations(rpn_parts *parts, size_t *count);

bool population_print_operation(rpn_parts *parts, const population_operation *operation);

#endif
