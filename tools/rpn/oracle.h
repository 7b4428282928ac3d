/* What the standard opcodes mean, in double precision over libm. It shares nothing with their
 * bodies. */
#ifndef KGEN_TOOLS_RPN_ORACLE_H
#define KGEN_TOOLS_RPN_ORACLE_H

#include <stdbool.h>
#include <stddef.h>

enum { ORACLE_MOST_NUMBERS = 8 };

/* Operands and results are flat: a vector is three numbers. */
typedef struct {
    double results[ORACLE_MOST_NUMBERS];
    bool failed;
    /* A result in single precision may be this many floats from the nearest. If negative, it is
     * made by several roundings that may cancel, and is judged only on operands near 1. */
    int ulps;
} oracle_answer;

/* False if it does not know the opcode. */
bool oracle_apply(const char *name, bool is_k3d, const double *operands, oracle_answer *answer);

#endif
