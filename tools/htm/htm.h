/* The htm family in the commands. */
#ifndef KGEN_TOOLS_HTM_H
#define KGEN_TOOLS_HTM_H

#include "tools/family.h"

extern const family htm_family;

/* Between the files of this folder: */

extern const struct verify_suite htm_verify_suite;
extern const struct bench_suite htm_bench_suite;

#endif
