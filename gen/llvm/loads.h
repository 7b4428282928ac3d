#ifndef KGEN_GEN_LLVM_LOADS_H
#define KGEN_GEN_LLVM_LOADS_H

#include <llvm-c/Types.h>

/* Has each load of 16 bytes as a vector keep to its alignment on NVPTX. */
void retype_byte_loads(LLVMModuleRef module);

#endif
