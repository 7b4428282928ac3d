/* What `kgen verify` and `kgen bench` do with populations. */
#ifndef KGEN_TOOLS_RPN_POPULATION_H
#define KGEN_TOOLS_RPN_POPULATION_H

#include "tools/bench/suite.h"
#include "tools/rpn/population_sample.h"
#include "tools/verify/suite.h"

/* Whether the bundle has the population's kernels; and that, with strict maths. */
bool population_applies(const kgen_bundle *bundle);
bool population_applies_strictly(const kgen_bundle *bundle);

bool population_check_opcodes(trial *t, const void *data);
bool population_check_trees(trial *t, const void *data);
bool population_check_stacks(trial *t, const void *data);
bool population_check_gradients(trial *t, const void *data);
bool population_check_derivatives(trial *t, const void *data);
bool population_check_sweeps(trial *t, const void *data);
bool population_check_blocks(trial *t, const void *data);
bool population_check_mixtures(trial *t, const void *data);
bool population_check_remainders(trial *t, const void *data);
bool population_check_rows(trial *t, const void *data);
bool population_check_random(trial *t, const void *data);

enum { POPULATION_RANDOM_PROGRAMS = 10 }; /* in a random case */

/* Rows for a suite's table of cases. */
/* clang-format off */
#define POPULATION_VERIFY_CASES                                                                \
    {"population opcodes", population_applies_strictly, population_check_opcodes, NULL},       \
    {"population trees", population_applies, population_check_trees, NULL},                    \
    {"population stacks", population_applies_strictly, population_check_stacks, NULL},         \
    {"population gradients", population_applies, population_check_gradients, NULL},            \
    {"population sweeps", population_applies_strictly, population_check_sweeps, NULL},         \
    {"population blocks", population_applies_strictly, population_check_blocks, NULL},         \
    {"population mixtures", population_applies_strictly, population_check_mixtures, NULL},     \
    {"population remainders", population_applies_strictly, population_check_remainders, NULL}, \
    {"population rows", population_applies_strictly, population_check_rows, NULL},             \
    {"population derivatives", population_applies_strictly, population_check_derivatives, NULL}
/* clang-format on */

/* Times the random trees that the keys under `population` describe. */
bool population_measure(job *j, const workbench *bench, double copy_bytes_per_second,
                        measurement *m);

/* The same for `kgen tune`. Unless `population.bench` asks for the spec's own sizes, it takes at
 * most those of the standard cases, since the default `rows` is meant for compiled programs. */
bool population_tune(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m);

#endif
