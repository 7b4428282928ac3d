/* LLVM 19 selects any load of <16 x i8> as ld.v4.u32, which faults unless the address is a multiple
 * of 16. A load of <4 x i32> is split as its alignment requires. */
#include "gen/llvm/loads.h"

#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>

static void retype(LLVMBuilderRef builder, LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    LLVMContextRef context = LLVMGetTypeContext(type);
    if (type != LLVMVectorType(LLVMInt8TypeInContext(context), 16) || LLVMGetAlignment(load) >= 16)
        return;
    LLVMPositionBuilderBefore(builder, load);
    LLVMValueRef words = LLVMBuildLoad2(builder, LLVMVectorType(LLVMInt32TypeInContext(context), 4),
                                        LLVMGetOperand(load, 0), "");
    LLVMSetAlignment(words, LLVMGetAlignment(load));
    LLVMSetVolatile(words, LLVMGetVolatile(load));
    LLVMReplaceAllUsesWith(load, LLVMBuildBitCast(builder, words, type, ""));
    LLVMInstructionEraseFromParent(load);
}

void retype_byte_loads(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef i = first_instruction(module), next; i; i = next) {
        next = next_instruction(i);
        if (LLVMIsALoadInst(i))
            retype(builder, i);
    }
    LLVMDisposeBuilder(builder);
}
