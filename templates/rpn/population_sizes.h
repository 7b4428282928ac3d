/* What the population's kernels, their generator and their host library agree on. This file is both
 * OpenCL C and C. Bundles outlive releases, so none of these may change. */
#ifndef KGEN_RPN_POPULATION_SIZES_H
#define KGEN_RPN_POPULATION_SIZES_H

/* Rows that are run and summed together. */
#define POPULATION_BLOCK 512

/* The size of a group in the kernels that have no schedule. */
#define POPULATION_GROUP 32

/* A program has room for this many steps a token, one for each constant, and the spare ones. */
#define POPULATION_STEPS_PER_TOKEN 4
#define POPULATION_SPARE_STEPS 32
#define POPULATION_STEP_ROOM(programs, tokens, constants) \
    (POPULATION_SPARE_STEPS * (programs) + POPULATION_STEPS_PER_TOKEN * (tokens) + (constants))

/* Words that the translation of a program needs: a link for each step, and two stacks. */
#define POPULATION_SCRATCH_WORDS(tokens, constants) \
    (4 * (POPULATION_STEP_ROOM(1, tokens, constants) + (tokens) + 20))

/* Stands for a program whose text is wrong. */
#define POPULATION_TOKEN_UNREADABLE 0xfffc

/* In place of a loss. */
#define POPULATION_OUTPUTS 0

#endif
