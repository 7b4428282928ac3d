#ifndef KGEN_GEN_LLVM_SWITCHES_H
#define KGEN_GEN_LLVM_SWITCHES_H

#include <llvm-c/Types.h>

/* Gives each switch whose default cannot be reached one of its cases for a default. */
void close_switches(LLVMModuleRef module);

#endif
