/* Runs clang or lld out of reach of the environment, which would otherwise change their output. */
#ifndef KGEN_GEN_LLVM_TOOL_H
#define KGEN_GEN_LLVM_TOOL_H

#include "gen/build/programs.h"

/* Gives the command its program, its first options and its environment. */
bool tool_prepare(job *j, program_id id, const char *const *options, size_t option_count,
                  process *command);

/* Passes warnings on to standard error. `task` is as for fail_program(). */
bool tool_run(job *j, program_id id, process *command, const char *task, kgen_bytes *output);

#endif
