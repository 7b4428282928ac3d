#include "tools/formats/input.h"

#include "gen/support/files.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *bytes, *encoding;
} marks[] = {{"\xef\xbb\xbf", NULL}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};

/* What people bring in place of text. */
static const struct {
    const char *bytes, *kind, *remedy;
} strangers[] = {
    {"PK\x03\x04", "a workbook or a zip archive", "save the sheet as CSV, or the array as .npy"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"},
    {"\x1f\x8b", "compressed with gzip", "pipe it through zcat, and name - as the input"},
    {"PAR1\x15", "a Parquet file", "save the table as CSV or .npy"},
};

enum { LONGEST_CHARACTER = 4 }; /* in bytes; no mark is longer */

static bool fail_reading(job *j, const input *in)
{
    fail_input(j, (location){.file = in->name}, "cannot read the file: %s", strerror(errno));
    return advise(j, "check that the path names a readable file");
}

/* Adds to the *count bytes at `target`: up to `size`, but from a live input only until `enough`. */
static bool read_stream(job *j, input *in, void *target, size_t size, size_t enough, size_t *count)
{
    if (!in->waiter.wait) {
        *count += fread((char *)target + *count, 1, size - *count, in->stream);
        return !ferror(in->stream) || fail_reading(j, in);
    }
    while (*count < enough && !in->ended) {
        if (!in->waiter.wait(in->waiter.data, fileno(in->stream)))
            return false;
        ssize_t got = read(fileno(in->stream), (char *)target + *count, size - *count);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_reading(j, in);
        in->ended = got == 0;
        *count += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool read_ahead(job *j, input *in, size_t enough)
{
    return read_stream(j, in, in->ahead, sizeof in->ahead, enough, &in->ahead_count);
}

bool input_is_idle(const input *in, int milliseconds)
{
    return in->waiter.wait && !in->ended && in->ahead_count == 0 &&
           poll(&(struct pollfd){fileno(in->stream), POLLIN, 0}, 1, milliseconds) <= 0;
}

static void drop_ahead(input *in, size_t count)
{
    in->ahead_count -= count;
    memmove(in->ahead, in->ahead + count, in->ahead_count);
}

bool input_begins_with(const input *in, const char *bytes)
{
    return in->ahead_count >= strlen(bytes) && memcmp(in->ahead, bytes, strlen(bytes)) == 0;
}

static bool recognise(job *j, input *in)
{
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        if (input_begins_with(in, strangers[i].bytes)) {
            fail_input(j, (location){.file = in->name}, "this is %s", strangers[i].kind);
            return advise(j, "%s", strangers[i].remedy);
        }
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (input_begins_with(in, marks[i].bytes)) {
            drop_ahead(in, strlen(marks[i].bytes));
            if (!marks[i].encoding)
                return true;
            in->decoder = iconv_open("UTF-8", marks[i].encoding);
            in->decoding = (intptr_t)in->decoder != -1;
            return in->decoding || fail_run(j, "cannot decode UTF-16: %s", strerror(errno));
        }
    return true;
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

input *input_open(job *j, const char *path)
{
    return input_open_live(j, path, (input_waiter){0});
}

input *input_open_live(job *j, const char *path, input_waiter waiter)
{
    input *in = JOB_NEW(j, input, 1);
    in->name = input_name(path);
    in->stream = file_open(j, path);
    struct stat status;
    if (in->stream && fstat(fileno(in->stream), &status) == 0 && !S_ISREG(status.st_mode))
        in->waiter = waiter;
    if (in->stream && read_ahead(j, in, LONGEST_CHARACTER) && recognise(j, in))
        return in;
    input_close(in);
    return NULL;
}

void input_close(input *in)
{
    if (in && in->decoding)
        iconv_close(in->decoder);
    if (in && in->stream && in->stream != stdin)
        fclose(in->stream);
}

bool input_read_bytes(job *j, input *in, void *target, size_t size, size_t *count)
{
    *count = size < in->ahead_count ? size : in->ahead_count;
    memcpy(target, in->ahead, *count);
    drop_ahead(in, *count);
    return read_stream(j, in, target, size, size > 0, count);
}

static bool decode(job *j, input *in, char *target, size_t size, size_t *count)
{
    /* The high byte of a unit tells whether the character has a second one. */
    if (!read_ahead(j, in, 2) ||
        (in->ahead_count >= 2 && ((in->ahead[0] & 0xfc) == 0xd8 || (in->ahead[1] & 0xfc) == 0xd8) &&
         !read_ahead(j, in, LONGEST_CHARACTER)))
        return false;
    char *from = in->ahead, *to = target;
    size_t left = in->ahead_count;
    iconv(in->decoder, &from, &left, &to, &size);
    drop_ahead(in, (size_t)(from - in->ahead));
    *count = (size_t)(to - target);
    if (*count > 0 || left == 0)
        return true;
    fail_input(j, (location){.file = in->name}, "the UTF-16 text is damaged or cut short");
    return advise(j, "save the file again");
}

bool input_read_text(job *j, input *in, char *target, size_t size, size_t *count)
{
    if (in->decoding ? !decode(j, in, target, size, count)
                     : !input_read_bytes(j, in, target, size, count))
        return false;
    if (!memchr(target, '\0', *count))
        return true;
    fail_input(j, (location){.file = in->name},
               "the file holds NUL bytes, so it is not UTF-8 text");
    return advise(j, "save it as UTF-8, or as UTF-16 with a byte-order mark");
}

char *input_read_all(job *j, const char *path, size_t most_bytes)
{
    input *in = input_open(j, path);
    if (!in || !file_check_size(j, in->stream, in->name, most_bytes)) {
        input_close(in);
        return NULL;
    }
    text_stream text;
    FILE *gathered = text_open(j, &text);
    char piece[1 << 14];
    size_t count, total = 0;
    bool ok;
    while ((ok = input_read_text(j, in, piece, sizeof piece, &count)) && count > 0 &&
           (total += count) <= most_bytes)
        fwrite(piece, 1, count, gathered);
    input_close(in);
    char *whole = text_close(j, &text);
    if (total > most_bytes) {
        fail_input(j, (location){.file = in->name},
                   "the file is larger than the limit of %zu bytes", most_bytes);
        ok = advise(j, "check that this is the file you meant, or split it");
    }
    return ok ? whole : NULL;
}

bool input_is_fence(const char *line)
{
    return line[0] == '`' && line[1] == '`' && line[2] == '`';
}
