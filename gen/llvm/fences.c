/* LLVM 19 selects 0 - x as the operand modifier -x, which is -0 for x = 0, and rewrites sums such
 * as x * -2 + 0 into that form. It also selects min(max(x, a), b) as v_med3, which does not put -0
 * below +0, and gives the other bound for a NaN once a negation has been moved inside.
 *
 * It makes v_max3 or v_min3 of nested maxima or minima, and of joined comparisons with one bound,
 * without quieting the operands. A signalling NaN then takes another operand with it. */
#include "gen/llvm/fences.h"

#include "gen/llvm/disguises.h"
#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>

#include <stddef.h>

static bool holds_positive_zero(LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!is_vector(type))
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

static bool applies(const struct hazard *h, LLVMValueRef instruction)
{
    if (LLVMGetInstructionOpcode(instruction) != h->opcode ||
        (h->intrinsic && !calls_intrinsic(instruction, h->intrinsic)))
        return false;
    LLVMValueRef operand = LLVMGetOperand(instruction, h->operand);
    return LLVMIsConstant(operand) && (!h->only_zero || holds_positive_zero(operand));
}

static void wrap_operand(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef instruction,
                         unsigned index, const char *intrinsic)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    LLVMTypeRef type = LLVMTypeOf(operand);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(module, intrinsic_named(intrinsic), &type, 1);
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetOperand(
        instruction, index,
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, &operand, 1, ""));
}

static void fence(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (const struct hazard *h = hazards; h < hazards + sizeof hazards / sizeof *hazards; h++)
        if (applies(h, instruction))
            wrap_operand(module, builder, instruction, h->operand, "llvm.arithmetic.fence");
}

/* How many of its first operands it puts in order. */
static unsigned ordered_operands(LLVMValueRef instruction)
{
    if (LLVMIsAFCmpInst(instruction)) {
        unsigned greater = LLVMGetFCmpPredicate(instruction) & LLVMRealOGT;
        unsigned less = LLVMGetFCmpPredicate(instruction) & LLVMRealOLT;
        return !greater != !less ? 2 : 0;
    }
    if (calls_intrinsic(instruction, "llvm.minnum") || calls_intrinsic(instruction, "llvm.maxnum"))
        return 2;
    return calls_intrinsic(instruction, "llvm.vector.reduce.fmin") ||
           calls_intrinsic(instruction, "llvm.vector.reduce.fmax");
}

/* This costs nothing for the result of arithmetic. Doubles have no v_max3. */
static void quieten(LLVMModuleRef module, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < ordered_operands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!LLVMIsConstant(operand) && LLVMGetTypeKind(lane_type(operand)) != LLVMDoubleTypeKind)
            wrap_operand(module, builder, instruction, i, "llvm.canonicalize");
    }
}

void fence_operands(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef i = first_instruction(module); i; i = next_instruction(i)) {
        quieten(module, builder, i);
        fence(module, builder, i);
        disguise_operands(builder, i);
    }
    LLVMDisposeBuilder(builder);
}
