/* `kgen-cc --describe`: what a user's source holds, and what is wrong with it. */
#ifndef KGEN_GEN_LLVM_DESCRIBE_H
#define KGEN_GEN_LLVM_DESCRIBE_H

#include "gen/llvm/request.h"

#include <llvm-c/TargetMachine.h>

/* Writes lines of fields with tabs between them, which gen/kernel/description.c reads:
 *
 *   unit                                     the rest is about the next schedule
 *   error|warning FILE LINE COLUMN MESSAGE
 *   hazard FILE LINE COLUMN KIND             see hazards.h
 *   kernel NAME X Y Z LOCAL-BYTES            its reqd_work_group_size, and the memory it declares
 *   argument NAME PASSING TYPE BYTES         of that kernel; BYTES are those of one element
 *   field NAME                               of that element, if it is a struct
 *   run TYPE OFFSET COUNT                    numbers in that element that lie side by side
 *
 * An error in the source is no failure; it ends the description. */
bool describe_unit(job *j, const unit *u, LLVMContextRef context, LLVMTargetMachineRef machine,
                   FILE *out);

/* Starts a line that has a place. */
void describe_place(const char *kind, location where, FILE *out);

#endif
