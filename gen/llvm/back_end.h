/* All that differs between NVPTX and AMDGCN. */
#ifndef KGEN_GEN_LLVM_BACK_END_H
#define KGEN_GEN_LLVM_BACK_END_H

#include "gen/llvm/request.h"

#include <llvm-c/TargetMachine.h>

typedef struct {
    const char *triple;
    const char *prelude;           /* under templates/ */
    uint32_t most_local_bytes;     /* that a kernel may declare; 0 if LLVM checks that itself */
    bool passes_constant_pointers; /* as arguments of kernels */
    const char *passes;            /* that optimise the linked module, as opt spells them */
    LLVMCodeGenFileType file_type;
    void (*initialise)(void);
    const char *(*features)(job *j, const target *t);
    void (*add_clang_options)(job *j, const target *t, process *command);
    /* Tells LLVM how the kernel is launched. Everything that it calls has been inlined. */
    void (*describe_launch)(job *j, const target *t, LLVMValueRef kernel, const kernel_row *row);
    /* Guards the optimised module against faults of the code generator. */
    void (*protect)(LLVMModuleRef module);
    /* From what LLVM emitted to what a driver loads. */
    bool (*finish)(job *j, kgen_bytes *code);
} back_end;

const back_end *back_end_of(const target *t);

#endif
