/* kgen-cc --disassemble, which the AMD simulator reads its instructions through. */
#ifndef KGEN_GEN_LLVM_DISASSEMBLE_H
#define KGEN_GEN_LLVM_DISASSEMBLE_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

/* Lists the bare machine code on standard input: a line for each instruction, with its size in
 * bytes and then its text. A word that is no instruction is listed as .long. */
bool disassemble(job *j, const char *target_name, kgen_bytes *listing);

#endif
