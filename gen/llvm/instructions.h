/* What every pass over LLVM's IR needs, and its C API lacks. */
#ifndef KGEN_GEN_LLVM_INSTRUCTIONS_H
#define KGEN_GEN_LLVM_INSTRUCTIONS_H

#include <llvm-c/Types.h>

#include <stdbool.h>

/* The instructions of all of a module's functions, in order. NULL follows the last. */
LLVMValueRef first_instruction(LLVMModuleRef module);
LLVMValueRef next_instruction(LLVMValueRef instruction);

LLVMValueRef function_of(LLVMValueRef instruction);

/* `name` has no suffix of types: "llvm.fma". */
unsigned intrinsic_named(const char *name);
bool calls_intrinsic(LLVMValueRef instruction, const char *name);

bool is_vector(LLVMTypeRef type);

/* The type of a vector's lanes, or of a scalar. */
LLVMTypeRef lane_type(LLVMValueRef value);

#endif
