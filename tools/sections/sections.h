/* What the commands do with the sections family. */
#ifndef KGEN_TOOLS_SECTIONS_H
#define KGEN_TOOLS_SECTIONS_H

#include "tools/bench/suite.h"
#include "tools/verify/suite.h"

extern const family sections_family;
extern const verify_suite sections_verify_suite;
extern const bench_suite sections_bench_suite;

#endif
