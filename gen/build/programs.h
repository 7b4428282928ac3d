/* The programs that make PTX and HSACO: where they are, and what to say when they fail. */
#ifndef KGEN_GEN_BUILD_PROGRAMS_H
#define KGEN_GEN_BUILD_PROGRAMS_H

#include "gen/build/process.h"

typedef enum { PROGRAM_KGEN_CC, PROGRAM_CLANG, PROGRAM_LLD } program_id;

/* $KGEN_CC, $KGEN_CLANG or $KGEN_LLD, searched in $PATH if it holds no '/'; else kgen-cc beside
 * this executable, and clang and ld.lld of the LLVM that it was built with. Fails if absent. */
const char *program_find(job *j, program_id id);

/* $KGEN_PTXAS, else ptxas in $PATH or in the usual CUDA folder. kgen makes nothing with it, so
 * where there is none this is NULL, and no error. */
const char *ptxas_find(job *j);

/* Records why the process failed, which was doing `task`: "compile x for sm_90". Returns false. */
bool fail_program(job *j, program_id id, const process *p, const char *task);

#endif
