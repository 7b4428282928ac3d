#ifndef KGEN_GEN_LLVM_NEGATIONS_H
#define KGEN_GEN_LLVM_NEGATIONS_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

/* The same PTX, without the forms of integer negation that ptxas gets wrong. */
kgen_bytes respell_negations(job *j, const char *ptx);

#endif
