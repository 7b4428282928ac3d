/* Cuts a unit's IR down to the kernels that it provides. */
#ifndef KGEN_GEN_LLVM_KERNELS_H
#define KGEN_GEN_LLVM_KERNELS_H

#include "gen/llvm/request.h"

#include <llvm-c/TargetMachine.h>

/* Leaves only the unit's kernels visible, under their final names and with every call inlined, and
 * checks them against the table. Modules that have been through this link without collisions. */
bool kernels_select(job *j, const unit *u, LLVMTargetMachineRef machine, LLVMModuleRef module);

#endif
