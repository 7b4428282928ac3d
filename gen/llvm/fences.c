/* LLVM 19 selects 0 - x as the operand modifier -x, which is -0 for x = 0, and rewrites sums such
 * as x * -2 + 0 into that form. It also selects min(max(x, a), b) as v_med3, which does not put -0
 * below +0, and gives the other bound for a NaN once a negation has been moved inside. */
#include "gen/llvm/fences.h"

#include "gen/llvm/disguises.h"

#include <llvm-c/Core.h>

#include <stdbool.h>
#include <string.h>

static bool holds_positive_zero(LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return LLVMIsNull(constant);
    for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++) {
        LLVMValueRef element = LLVMGetAggregateElement(constant, lane);
        if (element && LLVMIsNull(element))
            return true;
    }
    return false;
}

static const struct hazard {
    LLVMOpcode opcode;
    const char *intrinsic; /* of a call */
    unsigned operand;
    bool only_zero;
} hazards[] = {
    {LLVMFSub, NULL, 0, true},           {LLVMFAdd, NULL, 1, true},
    {LLVMCall, "llvm.fma", 2, true},     {LLVMCall, "llvm.minnum", 1, false},
    {LLVMCall, "llvm.maxnum", 1, false},
};

static unsigned intrinsic_named(const char *name)
{
    return LLVMLookupIntrinsicID(name, strlen(name));
}

static bool applies(const struct hazard *h, LLVMValueRef instruction)
{
    if (LLVMGetInstructionOpcode(instruction) != h->opcode)
        return false;
    if (h->intrinsic &&
        (!LLVMIsAIntrinsicInst(instruction) ||
         LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) != intrinsic_named(h->intrinsic)))
        return false;
    LLVMValueRef operand = LLVMGetOperand(instruction, h->operand);
    return LLVMIsConstant(operand) && (!h->only_zero || holds_positive_zero(operand));
}

static void fence(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (const struct hazard *h = hazards; h < hazards + sizeof hazards / sizeof *hazards; h++) {
        if (!applies(h, instruction))
            continue;
        LLVMValueRef constant = LLVMGetOperand(instruction, h->operand);
        LLVMTypeRef type = LLVMTypeOf(constant);
        LLVMValueRef callee =
            LLVMGetIntrinsicDeclaration(module, intrinsic_named("llvm.arithmetic.fence"), &type, 1);
        LLVMPositionBuilderBefore(builder, instruction);
        LLVMSetOperand(
            instruction, h->operand,
            LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, &constant, 1, ""));
    }
}

void fence_constants(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
            for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
                fence(module, builder, i);
                disguise_operands(builder, i);
            }
    LLVMDisposeBuilder(builder);
}
