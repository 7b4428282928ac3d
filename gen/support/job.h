/* What one command carries through the generator and the tools: an arena, the files that it has
 * read, and the first error that it met. A function that takes a job and returns false or NULL has
 * recorded why. */
#ifndef KGEN_GEN_JOB_H
#define KGEN_GEN_JOB_H

#include <kgen/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* A place in the user's input. Any part may be missing: NULL or 0. */
typedef struct {
    const char *file;
    int line, column;      /* from 1; the column counts characters */
    const char *line_text; /* quoted under the message */
} location;

#define OUT_OF_MEMORY_REMEDY "free some memory, or make the job smaller"

#define NOWHERE ((location){0})

/* The values are kgen's exit statuses. */
typedef enum { FAULT_NONE = 0, FAULT_RUN = 1, FAULT_INPUT = 2 } fault_kind;

typedef struct {
    fault_kind kind; /* FAULT_NONE in a warning */
    location where;
    const char *cause;
    const char *remedy; /* or NULL */
} diagnostic;

typedef struct job {
    diagnostic error;
    void (*warn)(const diagnostic *warning); /* may be NULL */
    /* Called when no memory is left, and must not return. For NULL, see exhaustion.h. */
    void (*exhausted)(struct job *job);
    struct arena_block *blocks;
    struct input_file *inputs;
    struct staged_file *staged;
} job;

/* A job starts as {0}. This discards its staged files and frees its arena. */
void job_finish(job *j);

/* Arena memory: zeroed, never NULL, and freed with the job. */
void *job_allocate(job *j, size_t count, size_t size) __attribute__((returns_nonnull));
void *job_copy(job *j, const void *bytes, size_t size); /* adds a NUL */
char *job_format(job *j, const char *format, ...) PRINTF_LIKE(2);
#define JOB_NEW(j, type, count) ((type *)job_allocate(j, count, sizeof(type)))

/* Returns `items`, or a copy of it, with room for one more than `count`. The array must have come
 * from here, starting at NULL and 0. */
void *job_grow(job *j, void *items, size_t count, size_t size);
#define JOB_APPEND(j, items, count, ...) \
    ((items) = job_grow(j, items, count, sizeof(*(items))), (items)[(count)++] = (__VA_ARGS__))

/* Text gathered through stdio. It must stay where it is until it is closed. */
typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} text_stream;

FILE *text_open(job *j, text_stream *text);
char *text_close(job *j, text_stream *text); /* in the arena; text->size is its length */

/* Each records an error, unless one stands already, and returns false. */
bool fail_input(job *j, location where, const char *format, ...) PRINTF_LIKE(3);
bool fail_run(job *j, const char *format, ...) PRINTF_LIKE(2);
bool fail_runtime(job *j, const kgen_error *error);

/* Gives the standing error its remedy, unless it has one, and returns false. */
bool advise(job *j, const char *format, ...) PRINTF_LIKE(2);

void warn_input(job *j, location where, const char *format, ...) PRINTF_LIKE(3);

/* file:line:column: error: cause, the quoted line with a caret, then the remedy. */
void diagnostic_print(const diagnostic *d, FILE *stream);

#endif
