#include "gen/support/job.h"

#include "gen/support/exhaustion.h"
#include "gen/support/files.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t bytes[];
};

/* Memory is the process's, and any function may start a job of its own. */
static struct {
    void (*end)(void *data);
    void *data;
} last_resort;

void jobs_on_exhaustion(void (*end)(void *data), void *data)
{
    last_resort.end = end;
    last_resort.data = data;
}

void end_without_memory(void)
{
    if (last_resort.end)
        last_resort.end(last_resort.data);
    abort();
}

static _Noreturn void exhausted(job *j)
{
    if (j->exhausted)
        j->exhausted(j);
    end_without_memory();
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
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : job_allocate(j, (size_t)length + 1, 1);
    if (!text || vsnprintf(text, (size_t)length + 1, format, arguments) < 0)
        exhausted(j);
    return text;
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

static size_t room_for(size_t size)
{
    return (size_t)1 << (64 - __builtin_clzll(size | 1));
}

static ssize_t append_text(void *cookie, const char *bytes, size_t size)
{
    text_stream *text = cookie;
    size_t room = room_for(text->size + size);
    char *all =
        text->bytes && room == room_for(text->size) ? text->bytes : realloc(text->bytes, room);
    if (!all)
        return 0;
    memcpy(all + text->size, bytes, size);
    text->bytes = all;
    text->size += size;
    return (ssize_t)size;
}

/* Only for ftell(). */
static int tell_size(void *cookie, off64_t *offset, int whence)
{
    bool stays = *offset == 0 && whence != SEEK_SET;
    *offset = (off64_t)((const text_stream *)cookie)->size;
    return stays ? 0 : -1;
}

/* Not open_memstream(): without memory, glibc's drops text and sets no error. */
FILE *text_open(job *j, text_stream *text)
{
    cookie_io_functions_t functions = {.write = append_text, .seek = tell_size};
    *text = (text_stream){.stream = fopencookie(text, "w", functions)};
    if (!text->stream)
        exhausted(j);
    return text->stream;
}

char *text_close(job *j, text_stream *text)
{
    bool failed = ferror(text->stream);
    if (fclose(text->stream) != 0 || failed)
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
