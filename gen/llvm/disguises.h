/* Keeps AMDGPU's code generator from two faults with integers, by hiding an operand from it. */
#ifndef KGEN_GEN_LLVM_DISGUISES_H
#define KGEN_GEN_LLVM_DISGUISES_H

#include <llvm-c/Types.h>

void disguise_operands(LLVMBuilderRef builder, LLVMValueRef instruction);

#endif
