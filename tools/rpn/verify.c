/* The rpn suite. */
#include "tools/rpn/population.h"
#include "tools/rpn/rpn.h"

static const verify_case cases[] = {POPULATION_VERIFY_CASES};

const verify_suite rpn_verify_suite = {.cases = cases, .case_count = COUNT_OF(cases)};
