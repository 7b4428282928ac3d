/* LLVM 19 and 22 can lose half of a 64-bit `or` if that half is all ones. LLVM 19 also takes an
 * unsigned division for a narrow one if its operands have many sign bits, though those may be ones.
 */
#include "gen/llvm/disguises.h"

#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

#include <stdint.h>
#include <string.h>

enum { MOST_DEPTH = 5, OLD_LLVM = LLVM_VERSION_MAJOR < 22 };

static bool is_integer(LLVMValueRef value)
{
    return LLVMGetTypeKind(lane_type(value)) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(lane_type(value)) <= 64;
}

/* Whether some lane is negative, or has a lower word of ones. */
static bool constant_has_ones(LLVMValueRef constant)
{
    if (LLVMIsAConstantInt(constant))
        return LLVMConstIntGetSExtValue(constant) < 0 ||
               (uint32_t)LLVMConstIntGetZExtValue(constant) == UINT32_MAX;
    LLVMTypeRef type = LLVMTypeOf(constant);
    for (unsigned i = 0; is_vector(type) && i < LLVMGetVectorSize(type); i++)
        if (LLVMGetAggregateElement(constant, i) &&
            constant_has_ones(LLVMGetAggregateElement(constant, i)))
            return true;
    return false;
}

/* Whether LLVM may know of a run of ones in it: from a constant or, if `signs`, from any step that
 * can give a small negative number. */
static bool may_show_ones(LLVMValueRef value, bool signs, int depth)
{
    if (!is_integer(value) || depth > MOST_DEPTH)
        return false;
    if (!LLVMIsAInstruction(value))
        return LLVMIsConstant(value) && constant_has_ones(value);
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMLoad:
        return false;
    case LLVMZExt:
    case LLVMLShr:
        if (signs)
            return false;
        break;
    case LLVMSExt:
    case LLVMAShr:
    case LLVMSub:
    case LLVMSDiv:
    case LLVMSRem:
        if (signs)
            return true;
        break;
    default:
        break;
    }
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (may_show_ones(LLVMGetOperand(value, (unsigned)i), signs, depth + 1))
            return true;
    return false;
}

static bool is_at_risk(LLVMValueRef instruction, LLVMValueRef operand)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUDiv:
    case LLVMURem:
        return OLD_LLVM && may_show_ones(operand, true, 0);
    case LLVMOr:
        return LLVMGetIntTypeWidth(lane_type(operand)) == 64 && !LLVMIsConstant(operand) &&
               may_show_ones(operand, false, 0);
    default:
        return false;
    }
}

/* The value, xor a zero that LLVM cannot see. That is in a scalar register, so a value that all
 * lanes share stays one. */
static LLVMValueRef disguise(LLVMBuilderRef builder, LLVMValueRef value)
{
    static const char text[] = "s_mov_b32 $0, 0", constraints[] = "=s";
    LLVMTypeRef type = LLVMTypeOf(value), word = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMTypeRef maker = LLVMFunctionType(word, NULL, 0, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(maker, text, strlen(text), constraints, strlen(constraints), false, false,
                         LLVMInlineAsmDialectATT, false);
    LLVMValueRef zero = LLVMBuildIntCast2(
        builder, LLVMBuildCall2(builder, maker, assembly, NULL, 0, ""), lane_type(value), true, "");
    LLVMTypeRef lane = lane_type(value);
    if (LLVMGetIntTypeWidth(lane) > 32) /* in both words, or LLVM would count its sign bits */
        zero = LLVMBuildXor(builder, zero,
                            LLVMBuildShl(builder, zero, LLVMConstInt(lane, 32, false), ""), "");
    if (is_vector(type)) {
        LLVMValueRef first =
            LLVMBuildInsertElement(builder, LLVMGetPoison(type), zero, LLVMConstNull(word), "");
        zero = LLVMBuildShuffleVector(builder, first, LLVMGetPoison(type),
                                      LLVMConstNull(LLVMVectorType(word, LLVMGetVectorSize(type))),
                                      "");
    }
    return LLVMBuildXor(builder, value, zero, "");
}

void disguise_operands(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (!is_integer(operand) || !is_at_risk(instruction, operand))
            continue;
        LLVMPositionBuilderBefore(builder, instruction);
        LLVMSetOperand(instruction, (unsigned)i, disguise(builder, operand));
    }
}
