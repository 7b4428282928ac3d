/* Kernels' arguments, as libclang reads them. */
#ifndef KGEN_GEN_LLVM_SIGNATURES_H
#define KGEN_GEN_LLVM_SIGNATURES_H

#include "gen/llvm/request.h"

#include <clang-c/Index.h>

/* That each kernel of the unit's table has the arguments that its row states. */
bool signatures_check(job *j, const unit *u);

/* The caller disposes of it. Functions' bodies are read only for --describe. */
CXTranslationUnit unit_parse(job *j, const unit *u, CXIndex index);

/* Its type is 0 if a bundle cannot describe it. */
kgen_argument_info read_argument(job *j, CXCursor function, unsigned index);

CXType argument_type(CXCursor function, unsigned index);

/* 0 for what is no number. */
kgen_type scalar_type(CXType type);

/* Disposes of the string. Names in it are spelt as the user wrote them. */
const char *take_string(job *j, CXString string);

location presumed_location(job *j, CXSourceLocation place);

#endif
