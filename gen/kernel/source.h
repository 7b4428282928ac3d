/* A user's source and all that it includes, as one text that a driver's compiler can read. */
#ifndef KGEN_GEN_KERNEL_SOURCE_H
#define KGEN_GEN_KERNEL_SOURCE_H

#include "gen/kernel/kernel.h"

typedef struct {
    const char *name; /* in #line: it does not depend on where the files lie */
    const char *path, *real_path;
    const char *text; /* without a byte-order mark, and with \n at the end of every line */
    bool guarded;     /* a second #include of it adds nothing */
    bool open;        /* it is being inlined */
    bool seen;        /* it has been inlined outside any #if */
} user_file;

typedef struct {
    const char *text;
    user_file **files; /* the source itself first */
    size_t file_count;
} user_source;

/* Conditions are not evaluated, since schedules differ in them. So every #include that finds a file
 * is inlined, and any other becomes an #error. Unless the spec asks for fast maths, pragmas that
 * loosen arithmetic are dropped, with a warning. */
bool user_source_read(job *j, const spec *s, user_source *source);

/* From a compiler's place to the user's: the path, the line's text, and a column in characters.
 * Returns false, and changes nothing, if the place is in none of the user's files. */
bool user_source_locate(const user_source *source, location *where);

#endif
