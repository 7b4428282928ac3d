#include "gen/support/job.h"

#include "gen/support/files.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
};

static _Noreturn void exhausted(job *j)
{
    if (j->exhausted)
        j->exhausted(j);
    abort();
}

void job_finish(job *j)
{
    files_discard(j);
    while (j->blocks) {
        struct arena_block *next = j->blocks->next;
        free(j->blocks);
        j->blocks = next;
    }
    j->inputs = NULL;
    j->error = (diagnostic){0};
}

/* A block to each allocation, so that the sanitizers see every overrun. */
void *job_allocate(job *j, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        exhausted(j);
    struct arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        exhausted(j);
    block->next = j->blocks;
    j->blocks = block;
    return block->bytes;
}

void *job_copy(job *j, const void *bytes, size_t size)
{
    void *copy = job_allocate(j, size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *job_grow(job *j, void *items, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!full)
        return items;
    void *larger = job_allocate(j, count ? 2 * count : 1, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

static char *format_list(job *j, const char *format, va_list arguments)
{
    text_stream text;
    vfprintf(text_open(j, &text), format, arguments);
    return text_close(j, &text);
}

/* Sets `text` to the formatted arguments of the enclosing function. */
#define FORMAT_ARGUMENTS(text, j, format)           \
    do {                                            \
        va_list arguments;                          \
        va_start(arguments, format);                \
        (text) = format_list(j, format, arguments); \
        va_end(arguments);                          \
    } while (0)

char *job_format(job *j, const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, j, format);
    return text;
}

FILE *text_open(job *j, text_stream *text)
{
    text->stream = open_memstream(&text->bytes, &text->size);
    if (!text->stream)
        exhausted(j);
    return text->stream;
}

char *text_close(job *j, text_stream *text)
{
    bool failed = ferror(text->stream);
    if (fclose(text->stream) != 0 || failed || !text->bytes)
        exhausted(j);
    char *copy = job_copy(j, text->bytes, text->size);
    free(text->bytes);
    text->bytes = copy;
    return copy;
}

static bool record(job *j, diagnostic error)
{
    if (j->error.kind == FAULT_NONE)
        j->error = error;
    return false;
}

bool fail_input(job *j, location where, const char *format, ...)
{
    diagnostic error = {.kind = FAULT_INPUT, .where = where};
    FORMAT_ARGUMENTS(error.cause, j, format);
    return record(j, error);
}

bool fail_run(job *j, const char *format, ...)
{
    diagnostic error = {.kind = FAULT_RUN};
    FORMAT_ARGUMENTS(error.cause, j, format);
    return record(j, error);
}

bool fail_runtime(job *j, const kgen_error *error)
{
    bool in_run = error->status == KGEN_ERROR_MEMORY || error->status == KGEN_ERROR_DRIVER ||
                  error->status == KGEN_ERROR_RESULT;
    char *cause = job_format(j, "%s", error->message);
    char *remedy = strchr(cause, '\n');
    if (remedy)
        *remedy++ = '\0';
    return record(j, (diagnostic){in_run ? FAULT_RUN : FAULT_INPUT, NOWHERE, cause, remedy});
}

bool advise(job *j, const char *format, ...)
{
    if (!j->error.remedy)
        FORMAT_ARGUMENTS(j->error.remedy, j, format);
    return false;
}

void warn_input(job *j, location where, const char *format, ...)
{
    diagnostic warning = {.where = where};
    FORMAT_ARGUMENTS(warning.cause, j, format);
    if (j->warn)
        j->warn(&warning);
}
