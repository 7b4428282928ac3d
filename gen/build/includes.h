/* Replaces each line `#include "PATH"` by the template of that path, the first time only. */
#ifndef KGEN_GEN_BUILD_INCLUDES_H
#define KGEN_GEN_BUILD_INCLUDES_H

#include "gen/support/job.h"

/* Starts with the rest zeroed. */
typedef struct {
    job *job;
    FILE *out;
    /* The text goes to clang and not to a reader: #line keeps each line's origin, and an include
     * that names no template is left for clang to find. */
    bool for_clang;
    const char **included;
    size_t included_count;
} includer;

bool include_template(includer *in, const char *path);

/* `origin` names the text in messages. */
bool include_text(includer *in, const char *origin, const char *text);

#endif
