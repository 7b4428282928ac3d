/* Keeps LLVM's AMDGCN code generator from rewrites that change a result. */
#ifndef KGEN_GEN_LLVM_FENCES_H
#define KGEN_GEN_LLVM_FENCES_H

#include <llvm-c/Types.h>

/* Hides the constants and integers that invite them, and quietens what is compared. The module is
 * already optimised, so constants are on the right of operations that commute. */
void fence_operands(LLVMModuleRef module);

#endif
