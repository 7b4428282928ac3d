/* A user's file, read in pieces. Text arrives without its byte-order mark, and UTF-16 as UTF-8. */
#ifndef KGEN_FORMATS_INPUT_H
#define KGEN_FORMATS_INPUT_H

#include "gen/support/job.h"

#include <iconv.h>

/* For a pipe or a terminal whose text is wanted as it comes. Called before each read, it returns
 * once the descriptor is ready; false makes the read fail, with only the cause that it recorded. */
typedef struct {
    bool (*wait)(void *data, int descriptor);
    void *data;
} input_waiter;

typedef struct {
    const char *name; /* as messages call it */
    FILE *stream;
    input_waiter waiter; /* empty unless the input is live */
    bool ended;          /* a live one has */
    bool decoding;
    iconv_t decoder;
    char ahead[4096]; /* read from the stream, and not yet handed on */
    size_t ahead_count;
} input;

/* The path, as messages call it. */
const char *input_name(const char *path);

/* "-" is standard input. No output may then replace the file. */
input *input_open(job *j, const char *path);

/* The same, but unless it is a plain file it is live: a read gives what has come so far. */
input *input_open_live(job *j, const char *path, input_waiter waiter);

/* Whether it is live, and nothing comes for so long. */
bool input_is_idle(const input *in, int milliseconds);

/* Accepts NULL. */
void input_close(input *in);

/* Before the first read: whether the file opens with these bytes. */
bool input_begins_with(const input *in, const char *bytes);

/* Bytes as they are: fewer than `size` only at the end of the file, or if it is live. */
bool input_read_bytes(job *j, input *in, void *target, size_t size, size_t *count);

/* Up to `size` bytes of text, which must be at least 4; none only at the end of the file. */
bool input_read_text(job *j, input *in, char *target, size_t size, size_t *count);

/* The whole of a text file, ended by a NUL. */
char *input_read_all(job *j, const char *path, size_t most_bytes);

/* Whether the line is the ``` that comes along when text is copied from Markdown. */
bool input_is_fence(const char *line);

#endif
