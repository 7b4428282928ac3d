/* Code that compiles, yet may not give the same bits on every device, or may not link. */
#ifndef KGEN_GEN_LLVM_HAZARDS_H
#define KGEN_GEN_LLVM_HAZARDS_H

#include "gen/support/job.h"

#include <llvm-c/Core.h>

/* Writes a `hazard` line for each such instruction. Its kind is cast, float-atomic, atomic-order,
 * loose-arithmetic, assembly, recursion, undefined or division. The module has line tables, its
 * variables are in registers, and nothing has been inlined. */
void hazards_describe(job *j, LLVMModuleRef module, FILE *out);

#endif
