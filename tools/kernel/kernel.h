/* What the commands do with users' own kernels. */
#ifndef KGEN_TOOLS_KERNEL_H
#define KGEN_TOOLS_KERNEL_H

#include "tools/bench/suite.h"
#include "tools/verify/suite.h"

extern const family kernel_family;
extern const bench_suite kernel_bench_suite;

const verify_case *kernel_list_cases(job *j, const kgen_bundle *bundle, size_t *count);

enum { KERNEL_OPTION_CHECK };
bool kernel_run(job *j, const workbench *bench, run_request *request);

#endif
