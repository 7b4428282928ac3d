/* Kernels' arguments that CUDA and HIP cannot pass, or that LLVM would read wrongly. */
#ifndef KGEN_GEN_LLVM_ARGUMENTS_H
#define KGEN_GEN_LLVM_ARGUMENTS_H

#include "gen/support/job.h"

#include <llvm-c/Core.h>

enum { GLOBAL_SPACE = 1, LOCAL_SPACE = 3, CONSTANT_SPACE = 4 }; /* alike in both back ends */

/* The array that a launch's dynamic local memory is. The driver defines it. */
#define DYNAMIC_LOCAL_MEMORY "kgen_local_arguments"

/* Turns each __local argument into a uint: an offset into dynamic local memory, which is a multiple
 * of 16, and 0 for the first. A vector of bytes or shorts becomes words, since NVPTX misreads some.
 * Returns the kernel that takes this one's place. Nothing may call it.
 */
LLVMValueRef arguments_lower(job *j, LLVMValueRef kernel);

/* If a kernel takes a __constant pointer, returns a module in this one's place, in which all such
 * memory is global. NVPTX would read the argument as an address in a constant bank. */
LLVMModuleRef arguments_lower_constant(job *j, LLVMModuleRef module);

#endif
