/* What the commands do with the rpn family. */
#ifndef KGEN_TOOLS_RPN_H
#define KGEN_TOOLS_RPN_H

#include "tools/bench/suite.h"
#include "tools/verify/suite.h"

extern const family rpn_family;
extern const verify_suite rpn_verify_suite;
extern const bench_suite rpn_bench_suite, rpn_tune_suite;

#endif
