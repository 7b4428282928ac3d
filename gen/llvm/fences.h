/* Keeps LLVM's AMDGCN code generator from rewrites that change a result. */
#ifndef KGEN_GEN_LLVM_FENCES_H
#define KGEN_GEN_LLVM_FENCES_H

#include <llvm-c/Types.h>

/* Hides the constants that invite them. The module is already optimised, so constants are on the
 * right of operations that commute. */
void fence_constants(LLVMModuleRef module);

#endif
