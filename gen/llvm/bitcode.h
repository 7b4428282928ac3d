/* From OpenCL C to LLVM's IR, through clang. */
#ifndef KGEN_GEN_LLVM_BITCODE_H
#define KGEN_GEN_LLVM_BITCODE_H

#include "gen/llvm/request.h"

#include <llvm-c/Types.h>

/* The unit's IR, ready to be optimised but not yet so. The context owns it. */
LLVMModuleRef bitcode_compile(job *j, LLVMContextRef context, const unit *u);

#endif
