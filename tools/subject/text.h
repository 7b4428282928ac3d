/* Paths and arguments are any bytes, but reports are UTF-8. */
#ifndef KGEN_SUBJECT_TEXT_H
#define KGEN_SUBJECT_TEXT_H

#include "gen/support/job.h"

/* The text itself if it is UTF-8 or NULL, and else a copy with `_` for each byte outside ASCII. */
const char *text_as_utf8(job *j, const char *text);

#endif
