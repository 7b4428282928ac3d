/* What the programs of this folder share on the host. */
#ifndef KGEN_TESTS_MATH_CASES_H
#define KGEN_TESTS_MATH_CASES_H

#include "tests/math/functions.h"
#include "tests/math/reference.h"

typedef struct {
    const char *name;
    uint arity, bound;
} function_info;

extern const function_info functions[FUNCTION_COUNT];

/* Edge values, for two arguments every pair of them, and then seeded samples. */
inputs case_inputs(uint function, uint index);
uint edge_case_count(uint function);

/* MPFR's value, cut to a double that rounds to the correctly rounded float. */
double precise_value(uint function, inputs in);

/* Judges a result by MPFR, and prints it if it is beyond the bound. */
bool check_precisely(uint function, inputs in, float result);

/* From digests.txt: of the first DIGESTED_CASES cases, and of all 2^32 inputs of a sweep. */
enum { DIGESTED_CASES = 1 << 17 };

typedef struct {
    ulong cases, sweep;
} digests;

digests stored_digests(uint function);

#endif
