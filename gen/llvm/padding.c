#include "gen/llvm/padding.h"

#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { MOST_STRUCT_BYTES = 256 }; /* a larger one may stay in memory, where zeroing takes time */

static unsigned long long value_bytes(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMGetArrayLength2(type) * value_bytes(layout, LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return LLVMStoreSizeOfType(layout, type);
    unsigned long long total = 0;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        total += value_bytes(layout, LLVMStructGetTypeAtIndex(type, i));
    return total;
}

static void zero_struct(LLVMBuilderRef builder, LLVMTargetDataRef layout, LLVMValueRef variable,
                        LLVMValueRef before)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMContextRef context = LLVMGetTypeContext(type);
    unsigned long long size = LLVMABISizeOfType(layout, type);
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || size > MOST_STRUCT_BYTES ||
        value_bytes(layout, type) == size)
        return;
    LLVMPositionBuilderBefore(builder, before);
    LLVMBuildMemSet(builder, variable, LLVMConstNull(LLVMInt8TypeInContext(context)),
                    LLVMConstInt(LLVMInt32TypeInContext(context), size, false),
                    LLVMGetAlignment(variable));
}

/* The variable whose life the instruction starts, or NULL. */
static LLVMValueRef variable_started(LLVMValueRef instruction)
{
    if (!calls_intrinsic(instruction, "llvm.lifetime.start"))
        return LLVMIsAAllocaInst(instruction);
    return LLVMIsAAllocaInst(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
}

static bool lacks_fourth_lane(LLVMValueRef vector)
{
    if (!LLVMIsAShuffleVectorInst(vector))
        return LLVMIsAConstantVector(vector) && LLVMIsUndef(LLVMGetOperand(vector, 3));
    int from = LLVMGetMaskValue(vector, 3);
    int first_lanes = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(vector, 0)));
    return from == LLVMGetUndefMaskElem() ||
           (from >= first_lanes && LLVMIsUndef(LLVMGetOperand(vector, 1)));
}

/* clang stores 3 lanes as 4, the last of them undefined. */
static void zero_fourth_lane(LLVMBuilderRef builder, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_vector(type) || LLVMGetVectorSize(type) != 4 || !lacks_fourth_lane(value))
        return;
    LLVMValueRef lane = LLVMConstInt(LLVMInt32TypeInContext(LLVMGetTypeContext(type)), 3, false);
    LLVMPositionBuilderBefore(builder, store);
    LLVMSetOperand(
        store, 0,
        LLVMBuildInsertElement(builder, value, LLVMConstNull(LLVMGetElementType(type)), lane, ""));
}

void padding_define(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef i = first_instruction(module); i; i = next_instruction(i))
        if (LLVMIsAStoreInst(i))
            zero_fourth_lane(builder, i);
        else if (variable_started(i))
            zero_struct(builder, LLVMGetModuleDataLayout(module), variable_started(i),
                        LLVMGetNextInstruction(i));
    LLVMDisposeBuilder(builder);
}
