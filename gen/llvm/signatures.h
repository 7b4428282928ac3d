/* Checks a family's table of arguments against the source, as libclang reads it. */
#ifndef KGEN_GEN_LLVM_SIGNATURES_H
#define KGEN_GEN_LLVM_SIGNATURES_H

#include "gen/llvm/request.h"

bool signatures_check(job *j, const unit *u);

#endif
