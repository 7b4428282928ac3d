/* From LLVM's IR to a target's code. */
#ifndef KGEN_GEN_LLVM_EMIT_H
#define KGEN_GEN_LLVM_EMIT_H

#include "gen/llvm/request.h"

#include <llvm-c/TargetMachine.h>

/* The caller disposes of it. */
LLVMTargetMachineRef machine_create(job *j, const target *t);

/* `passes` is a pipeline as opt spells it. */
bool run_passes(job *j, LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes);

const char *value_name(job *j, LLVMValueRef value);

/* Optimises the linked module and makes the artefact, in the arena. */
bool emit_artefact(job *j, const request *r, LLVMTargetMachineRef machine, LLVMModuleRef module,
                   kgen_bytes *code);

#endif
