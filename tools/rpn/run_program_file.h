/* The file of --programs: a program a line. Empty lines and comments, from a # on, are left out. */
#ifndef KGEN_TOOLS_RPN_RUN_PROGRAM_FILE_H
#define KGEN_TOOLS_RPN_RUN_PROGRAM_FILE_H

#include "gen/support/job.h"

enum { PROGRAM_FILE_MOST_BYTES = 1 << 30 };

typedef struct {
    const char *name;
    const char **texts; /* without the blanks round them */
    struct program_line *lines;
    size_t count;
} program_file;

bool program_file_read(job *j, const char *path, program_file *file);

/* Of a byte in a program's text. */
location program_file_locate(const program_file *file, size_t program, size_t offset);

/* Some of the names in the first programs, to find a table's header by. `also` may be NULL. */
const char **program_file_names(job *j, const program_file *file, const char *also);

#endif
