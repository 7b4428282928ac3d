/* Cuts a unit's IR down to the kernels that it provides. */
#ifndef KGEN_GEN_LLVM_KERNELS_H
#define KGEN_GEN_LLVM_KERNELS_H

#include "gen/llvm/request.h"

#include <llvm-c/TargetMachine.h>

/* Leaves only the unit's kernels visible, under their final names and with every call inlined, and
 * checks them against the table. Modules that have been through this link without collisions. */
bool kernels_select(job *j, const unit *u, LLVMTargetMachineRef machine, LLVMModuleRef module);

bool is_kernel(LLVMValueRef function);

/* Its reqd_work_group_size, or all 0. */
void read_group_size(LLVMValueRef kernel, uint32_t size[3]);

/* The local memory that it declares, with the most padding that a code generator may add. */
unsigned long long padded_local_bytes(LLVMValueRef kernel);

#endif
