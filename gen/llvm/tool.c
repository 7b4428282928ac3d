#include "gen/llvm/tool.h"

#include <stdlib.h>

bool tool_prepare(job *j, program_id id, const char *const *options, size_t option_count,
                  process *command)
{
    const char *path = program_find(j, id);
    if (!path)
        return false;
    process_add_argument(j, command, "%s", path);
    for (size_t i = 0; i < option_count; i++)
        process_add_argument(j, command, "%s", options[i]);

    /* An LLVM outside the system's folders may need this one variable to start. */
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char **environment = JOB_NEW(j, char *, 2);
    environment[0] = libraries ? job_format(j, "LD_LIBRARY_PATH=%s", libraries) : NULL;
    command->environment = environment;
    return true;
}

bool tool_run(job *j, program_id id, process *command, const char *task, kgen_bytes *output)
{
    if (processes_run(j, &command, 1) || command->output.size == 0)
        return fail_program(j, id, command, task);
    if (*command->log)
        fprintf(stderr, "%s\n", command->log);
    *output = command->output;
    return true;
}
