/* A simulator stops a kernel that stores what was never written. Padding is no such mistake. */
#ifndef KGEN_GEN_LLVM_PADDING_H
#define KGEN_GEN_LLVM_PADDING_H

#include <llvm-c/Types.h>

/* Zeroes the fourth lane of each vector of 3 that is stored, and each small private struct that has
 * padding. The module is as clang wrote it. */
void padding_define(LLVMModuleRef module);

#endif
