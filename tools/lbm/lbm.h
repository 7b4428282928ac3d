/* The lbm family in the commands. */
#ifndef KGEN_TOOLS_LBM_H
#define KGEN_TOOLS_LBM_H

#include "tools/family.h"

extern const family lbm_family;
extern const struct verify_suite lbm_verify_suite;
extern const struct bench_suite lbm_bench_suite;

#endif
