/* What the commands do with the vecadd family. */
#ifndef KGEN_TOOLS_VECADD_H
#define KGEN_TOOLS_VECADD_H

#include "tools/bench/suite.h"
#include "tools/verify/suite.h"

extern const family vecadd_family;
extern const verify_suite vecadd_verify_suite;
extern const bench_suite vecadd_bench_suite;

#endif
