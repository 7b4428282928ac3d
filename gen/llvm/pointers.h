/* Kernel arguments that point to __local or __constant memory, which CUDA and HIP cannot pass. */
#ifndef KGEN_GEN_LLVM_POINTERS_H
#define KGEN_GEN_LLVM_POINTERS_H

#include "gen/support/job.h"

#include <llvm-c/Core.h>

enum { GLOBAL_SPACE = 1, LOCAL_SPACE = 3, CONSTANT_SPACE = 4 }; /* alike in both back ends */

/* The array that a launch's dynamic local memory is. The driver defines it. */
#define DYNAMIC_LOCAL_MEMORY "kgen_local_arguments"

/* Turns each __local argument into a uint: an offset into dynamic local memory, which is a multiple
 * of 16, and 0 for the first. Returns the kernel that takes this one's place. Nothing may call it.
 */
LLVMValueRef pointers_lower_local(job *j, LLVMValueRef kernel);

/* If a kernel takes a __constant pointer, returns a module in this one's place, in which all such
 * memory is global. NVPTX would read the argument as an address in a constant bank. */
LLVMModuleRef pointers_lower_constant(job *j, LLVMModuleRef module);

#endif
