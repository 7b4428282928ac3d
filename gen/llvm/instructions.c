#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>

#include <string.h>

/* A declaration has no blocks, and every block has a terminator. */
static LLVMValueRef first_from(LLVMValueRef function)
{
    while (function && !LLVMGetFirstBasicBlock(function))
        function = LLVMGetNextFunction(function);
    return function ? LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function)) : NULL;
}

LLVMValueRef first_instruction(LLVMModuleRef module)
{
    return first_from(LLVMGetFirstFunction(module));
}

LLVMValueRef next_instruction(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block)
                 : first_from(LLVMGetNextFunction(function_of(instruction)));
}

LLVMValueRef function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

unsigned intrinsic_named(const char *name)
{
    return LLVMLookupIntrinsicID(name, strlen(name));
}

bool calls_intrinsic(LLVMValueRef instruction, const char *name)
{
    return LLVMIsAIntrinsicInst(instruction) &&
           LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) == intrinsic_named(name);
}

bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef lane_type(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_vector(type) ? LLVMGetElementType(type) : type;
}
