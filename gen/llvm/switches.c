/* NVPTX ends a block that cannot be reached with `exit`. Where a barrier follows such a switch,
 * ptxas 13.0 may then not bring a warp together again, and lets one case overwrite a register of
 * the whole warp that another has yet to read. */
#include "gen/llvm/switches.h"

#include "gen/llvm/instructions.h"

#include <llvm-c/Core.h>

/* A phi has an entry for each edge, even for those from one block. */
static void repeat_entry(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned entry = 0;
    while (LLVMGetIncomingBlock(phi, entry) != from)
        entry++;
    LLVMValueRef value = LLVMGetIncomingValue(phi, entry);
    LLVMAddIncoming(phi, &value, &from, 1);
}

static void close_switch(LLVMValueRef choice)
{
    if (!LLVMIsAUnreachableInst(LLVMGetFirstInstruction(LLVMGetSwitchDefaultDest(choice))))
        return;
    LLVMBasicBlockRef last = LLVMGetSuccessor(choice, LLVMGetNumSuccessors(choice) - 1);
    for (LLVMValueRef i = LLVMGetFirstInstruction(last); LLVMIsAPHINode(i);
         i = LLVMGetNextInstruction(i))
        repeat_entry(i, LLVMGetInstructionParent(choice));
    LLVMSetSuccessor(choice, 0, last);
}

void close_switches(LLVMModuleRef module)
{
    for (LLVMValueRef i = first_instruction(module); i; i = next_instruction(i))
        if (LLVMIsASwitchInst(i))
            close_switch(i);
}
