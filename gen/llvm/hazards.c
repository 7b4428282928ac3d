#include "gen/llvm/hazards.h"

#include "gen/llvm/describe.h"
#include "gen/llvm/instructions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many values one question may look at. Past that, the answer is the cautious one. */
enum { MOST_STEPS = 200 };

static LLVMValueRef callee_of(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

/* Whether the value is a call of one of OpenCL's functions, whose names `names` lists between
 * blanks. They are overloaded, so their symbols are _Z, perhaps L, a length and the name. */
static bool calls(LLVMValueRef value, const char *names)
{
    static const char prefix[] = "kgen_cl_";
    size_t length;
    const char *symbol = callee_of(value) ? LLVMGetValueName2(callee_of(value), &length) : "";
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    char *name, word[64];
    int size = (int)strtol(symbol + 2 + (symbol[2] == 'L'), &name, 10);
    int skipped = strncmp(name, prefix, strlen(prefix)) == 0 ? (int)strlen(prefix) : 0;
    snprintf(word, sizeof word, " %.*s ", size - skipped, name + skipped);
    return strstr(names, word);
}

/* Casts --------------------------------------------------------------------------------------- */

typedef struct {
    double least, most;
} interval;

static const interval anything = {-INFINITY, INFINITY}; /* or a NaN */

static bool is_bounded(interval x)
{
    return isfinite(x.least) && isfinite(x.most);
}

static interval either(interval x, interval y)
{
    return (interval){fmin(x.least, y.least), fmax(x.most, y.most)};
}

static interval of_integer(LLVMTypeRef type, bool is_signed)
{
    double span = ldexp(1, (int)LLVMGetIntTypeWidth(type));
    return is_signed ? (interval){-span / 2, span / 2 - 1} : (interval){0, span - 1};
}

static interval combine(LLVMOpcode opcode, interval x, interval y)
{
    if (!is_bounded(x) || !is_bounded(y) || (opcode == LLVMFDiv && y.least <= 0 && y.most >= 0))
        return anything;
    if (opcode == LLVMFAdd)
        return (interval){x.least + y.least, x.most + y.most};
    if (opcode == LLVMFSub)
        return (interval){x.least - y.most, x.most - y.least};
    if (opcode == LLVMFDiv)
        y = (interval){1 / y.least, 1 / y.most};
    double a = x.least * y.least, b = x.least * y.most, c = x.most * y.least, d = x.most * y.most;
    return (interval){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))};
}

static interval range_of(LLVMValueRef value, int *steps);

static interval operand_range(LLVMValueRef value, unsigned index, int *steps)
{
    return range_of(LLVMGetOperand(value, index), steps);
}

static interval range_of_call(LLVMValueRef call, int *steps)
{
    if (LLVMGetNumArgOperands(call) == 0)
        return anything;
    interval x = operand_range(call, 0, steps);
    if (calls(call, " floor ceil trunc round rint "))
        return (interval){floor(x.least), ceil(x.most)};
    if (calls(call, " fabs "))
        return (interval){0, fmax(-x.least, x.most)};
    if (calls(call, " sqrt ") && x.least >= 0)
        return (interval){0, sqrt(x.most)};
    if (calls(call, " sin cos tanh ") && is_bounded(x))
        return (interval){-1, 1};
    if (!calls(call, " fmin min fmax max clamp "))
        return anything;
    interval y = operand_range(call, 1, steps);
    if (calls(call, " fmin min "))
        return (interval){fmin(x.least, y.least), fmin(x.most, y.most)};
    if (calls(call, " fmax max "))
        return (interval){fmax(x.least, y.least), fmax(x.most, y.most)};
    return either(y, operand_range(call, 2, steps));
}

static interval range_of(LLVMValueRef value, int *steps)
{
    if (LLVMIsAConstantFP(value)) {
        double constant = LLVMConstRealGetDouble(value, &(LLVMBool){0});
        return isnan(constant) ? anything : (interval){constant, constant};
    }
    if (!LLVMIsAInstruction(value) || ++*steps > MOST_STEPS)
        return anything;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    switch (opcode) {
    case LLVMSIToFP:
    case LLVMUIToFP: {
        LLVMValueRef whole = LLVMGetOperand(value, 0);
        if (LLVMIsAZExtInst(whole) || (LLVMIsASExtInst(whole) && opcode == LLVMSIToFP))
            return of_integer(LLVMTypeOf(LLVMGetOperand(whole, 0)), LLVMIsASExtInst(whole));
        return of_integer(LLVMTypeOf(whole), opcode == LLVMSIToFP);
    }
    case LLVMFPExt:
    case LLVMFPTrunc:
        return operand_range(value, 0, steps);
    case LLVMFNeg:
        return combine(LLVMFSub, (interval){0, 0}, operand_range(value, 0, steps));
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
        return combine(opcode, operand_range(value, 0, steps), operand_range(value, 1, steps));
    case LLVMSelect:
        return either(operand_range(value, 1, steps), operand_range(value, 2, steps));
    case LLVMPHI: {
        interval all = operand_range(value, 0, steps);
        for (unsigned i = 1; i < LLVMCountIncoming(value); i++)
            all = either(all, operand_range(value, i, steps));
        return all;
    }
    case LLVMCall:
        return range_of_call(value, steps);
    default:
        return anything;
    }
}

static bool may_overflow(LLVMValueRef instruction)
{
    if (!LLVMIsAFPToSIInst(instruction) && !LLVMIsAFPToUIInst(instruction))
        return false;
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMIntegerTypeKind)
        return true;
    interval found = operand_range(instruction, 0, &(int){0});
    interval room = of_integer(LLVMTypeOf(instruction), LLVMIsAFPToSIInst(instruction));
    return !(trunc(found.least) >= room.least && trunc(found.most) <= room.most);
}

/* Atomics ------------------------------------------------------------------------------------- */

static bool is_real(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool holds_real(LLVMValueRef value, int *steps);

static bool returns_real(LLVMValueRef function, int *steps)
{
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(b);
        if (LLVMIsAReturnInst(last) && holds_real(LLVMGetOperand(last, 0), steps))
            return true;
    }
    return false;
}

/* Whether the integer is the bits of a float. */
static bool holds_real(LLVMValueRef value, int *steps)
{
    if (is_real(value))
        return true;
    if (++*steps > MOST_STEPS)
        return false;
    if (callee_of(value))
        return returns_real(callee_of(value), steps);
    if (!LLVMIsABitCastInst(value) && !LLVMIsAPHINode(value) && !LLVMIsASelectInst(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (holds_real(LLVMGetOperand(value, (unsigned)i), steps))
            return true;
    return false;
}

static bool is_float_atomic(LLVMValueRef instruction)
{
    return calls(instruction, " atomic_cmpxchg atom_cmpxchg atomic_xchg atom_xchg ") &&
           holds_real(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1),
                      &(int){0});
}

/* Comparing the old value, to find the last to arrive or to retry, shows no order by itself. */
static bool shows_order(LLVMValueRef instruction)
{
    if (!calls(instruction, " atomic_add atomic_sub atomic_inc atomic_dec atomic_xchg"
                            " atom_add atom_sub atom_inc atom_dec atom_xchg "))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
        if (!LLVMIsAICmpInst(LLVMGetUser(use)))
            return true;
    return false;
}

/* The rest ------------------------------------------------------------------------------------ */

static bool is_loose(LLVMValueRef instruction)
{
    return calls_intrinsic(instruction, "llvm.fmuladd") ||
           (LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction));
}

/* Other than 1; of a vector, in some lane. */
static bool is_power_of_two(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    bool vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    for (unsigned k = 0; LLVMIsConstant(value) && k < (vector ? LLVMGetVectorSize(type) : 1); k++) {
        LLVMValueRef lane = vector ? LLVMGetAggregateElement(value, k) : value;
        if (!LLVMIsAConstantFP(lane))
            continue;
        double size = fabs(LLVMConstRealGetDouble(lane, &(LLVMBool){0}));
        if (size != 1 && frexp(size, &(int){0}) == 0.5)
            return true;
    }
    return false;
}

/* NVIDIA's OpenCL makes such a division a product, and then fuses that. The quotient of an integer
 * is exact, so fusing it changes nothing. */
static bool is_fusable_division(LLVMValueRef instruction)
{
    if (LLVMGetInstructionOpcode(instruction) != LLVMFDiv ||
        !is_power_of_two(LLVMGetOperand(instruction, 1)))
        return false;
    LLVMValueRef dividend = LLVMGetOperand(instruction, 0);
    if (LLVMIsASIToFPInst(dividend) || LLVMIsAUIToFPInst(dividend))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use)) {
        LLVMOpcode user = LLVMGetInstructionOpcode(LLVMGetUser(use));
        if (user == LLVMFAdd || user == LLVMFSub)
            return true;
    }
    return false;
}

static bool is_assembly(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static bool is_called_from(LLVMValueRef function, LLVMValueRef caller, int *steps)
{
    if (function == caller)
        return true;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use && ++*steps <= MOST_STEPS;
         use = LLVMGetNextUse(use))
        if (LLVMIsACallInst(LLVMGetUser(use)) &&
            is_called_from(function_of(LLVMGetUser(use)), caller, steps))
            return true;
    return false;
}

static bool recurs(LLVMValueRef instruction)
{
    return callee_of(instruction) &&
           is_called_from(function_of(instruction), callee_of(instruction), &(int){0});
}

static bool is_undefined(LLVMValueRef instruction)
{
    LLVMValueRef callee = callee_of(instruction);
    return callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee);
}

static const struct hazard {
    const char *kind;
    bool (*holds)(LLVMValueRef instruction);
} hazards[] = {
    {"cast", may_overflow},        {"float-atomic", is_float_atomic},
    {"atomic-order", shows_order}, {"loose-arithmetic", is_loose},
    {"assembly", is_assembly},     {"recursion", recurs},
    {"undefined", is_undefined},   {"division", is_fusable_division},
};

static void describe_instruction(job *j, LLVMValueRef instruction, FILE *out)
{
    const struct hazard *h = hazards;
    while (h < hazards + COUNT_OF(hazards) && !h->holds(instruction))
        h++;
    if (h == hazards + COUNT_OF(hazards) || !LLVMGetDebugLocLine(instruction))
        return;
    unsigned length;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    describe_place("hazard",
                   (location){job_copy(j, file, length), (int)LLVMGetDebugLocLine(instruction),
                              (int)LLVMGetDebugLocColumn(instruction), NULL},
                   out);
    fprintf(out, "\t%s\n", h->kind);
}

void hazards_describe(job *j, LLVMModuleRef module, FILE *out)
{
    for (LLVMValueRef i = first_instruction(module); i; i = next_instruction(i))
        describe_instruction(j, i, out);
}
