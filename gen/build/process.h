/* Child programs, started without a shell. Their input and output are files in memory, so nothing
 * is left to clean up, however a run ends. */
#ifndef KGEN_GEN_BUILD_PROCESS_H
#define KGEN_GEN_BUILD_PROCESS_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

typedef struct {
    const char **arguments; /* the program's path first */
    size_t argument_count;
    char *const *environment;
    kgen_bytes input;
    size_t more_log_bytes; /* to keep, beyond those that an error message needs */

    int start_failure; /* an errno, or 0 */
    int status;        /* as from waitpid() */
    kgen_bytes output; /* followed by an uncounted NUL */
    const char *log;   /* the start of its standard error */
} process;

void process_add_argument(job *j, process *p, const char *format, ...) PRINTF_LIKE(3);

/* Runs them in order, as many at once as there are usable cores. Once one has failed it starts no
 * more, and returns the first in the list that failed. Otherwise it returns NULL. */
process *processes_run(job *j, process *const *list, size_t count);

#endif
