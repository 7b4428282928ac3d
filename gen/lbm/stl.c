/* The normals that a file states are skipped: exporters often leave them zero, or not numbers. */
#include "gen/lbm/stl.h"

#include "gen/support/files.h"

#include <endian.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, RECORD_BYTES = 50, NORMAL_BYTES = 12 };

static const char export_again[] = "export the mesh again, as ASCII or binary STL";

/* What people bring in place of an STL file. */
static const struct {
    const char *start, *kind;
} strangers[] = {{"PK\x03\x04", "a zip archive or a 3MF file"},
                 {"\x1f\x8b", "compressed with gzip"},
                 {"ISO-10303-21", "a STEP file"},
                 {"ply", "a PLY file"},
                 {"glTF", "a glTF file"},
                 {"version https://git-lfs", "a Git LFS pointer, not the mesh itself"}};

static bool check_count(job *j, location file, size_t triangles)
{
    if (triangles <= STL_MOST_TRIANGLES)
        return true;
    fail_input(j, file, "the mesh has more than the limit of %d triangles", STL_MOST_TRIANGLES);
    advise(j, "export it more coarsely: triangles smaller than a cell add nothing");
    return false;
}

static bool make_room(job *j, location file, stl_mesh *mesh, size_t triangles)
{
    if (!check_count(j, file, triangles))
        return false;
    double *corners = reallocarray(mesh->corners, triangles + 1, 9 * sizeof(double));
    if (!corners) {
        fail_run(j, "no host memory for the triangles of %s", file.file);
        return false;
    }
    mesh->corners = corners;
    return true;
}

static uint32_t word_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static bool read_binary(job *j, location file, const char *bytes, size_t size, stl_mesh *mesh)
{
    if (size < HEADER_BYTES) {
        fail_input(j, file, "the file has %zu bytes, too few for the header of a binary STL", size);
        return advise(j, export_again);
    }
    size_t stated = word_at(bytes + TITLE_BYTES), held = (size - HEADER_BYTES) / RECORD_BYTES;
    /* A program that writes to a pipe cannot go back to fill in the count. */
    bool uncounted = stated == 0 && (size - HEADER_BYTES) % RECORD_BYTES == 0;
    if (stated != held && !uncounted) {
        fail_input(j, file, "as a binary STL, the file states %zu triangles but holds %zu", stated,
                   held);
        return advise(j, "it may have been cut short, or copied as text; %s", export_again);
    }
    if (!make_room(j, file, mesh, held))
        return false;
    for (; mesh->count < held; mesh->count++)
        for (size_t k = 0; k < 9; k++) {
            uint32_t word = word_at(bytes + HEADER_BYTES + mesh->count * RECORD_BYTES +
                                    NORMAL_BYTES + k * sizeof word);
            float value;
            memcpy(&value, &word, sizeof value);
            if (!isfinite(value)) {
                fail_input(j, file, "a corner of triangle %zu is not a finite number",
                           mesh->count + 1);
                return advise(j, export_again);
            }
            mesh->corners[9 * mesh->count + k] = value;
        }
    return true;
}

typedef struct {
    job *job;
    location where; /* of the word */
    const char *next, *end, *line_start;
    const char *word;
    size_t length; /* 0 at the end of the file */
} scanner;

/* The bytes of a space, a control character, a no-break space or a byte-order mark; else 0. */
static size_t blank_bytes(const char *at)
{
    if ((unsigned char)*at <= ' ')
        return 1;
    if ((unsigned char)*at < 0x80)
        return 0;
    return !strncmp(at, "\xc2\xa0", 2) ? 2 : !strncmp(at, "\xef\xbb\xbf", 3) ? 3 : 0;
}

static void scan(scanner *s)
{
    for (size_t blank; s->next < s->end && (blank = blank_bytes(s->next)); s->next += blank)
        if (*s->next == '\n' || (*s->next == '\r' && s->next[1] != '\n')) {
            s->where.line++;
            s->line_start = s->next + 1;
        }
    for (s->word = s->next; s->next < s->end && !blank_bytes(s->next);)
        s->next++;
    s->length = (size_t)(s->next - s->word);
    s->where.column = (int)(s->word - s->line_start) + 1;
}

static bool is(const scanner *s, const char *word)
{
    return s->length == strlen(word) && !strncasecmp(s->word, word, s->length);
}

static bool fail_expecting(const scanner *s, const char *wanted)
{
    if (s->length == 0)
        fail_input(s->job, s->where, "the file ends where %s should be", wanted);
    else
        fail_input(s->job, s->where, "expected %s, but found `%.*s`", wanted,
                   (int)(s->length < 40 ? s->length : 40), s->word);
    return advise(s->job, "%s%s", s->next == s->end ? "it may have been cut short; " : "",
                  export_again);
}

/* Takes a word such as `endloop`, or the same in two parts. */
static bool accept(scanner *s, const char *first, const char *second)
{
    size_t split = strlen(first);
    scanner after = *s;
    if (s->length < split || strncasecmp(s->word, first, split) != 0)
        return false;
    after.word += split;
    after.length -= split;
    if (after.length == 0 && *second)
        scan(&after);
    if (!is(&after, second))
        return false;
    *s = after;
    scan(s);
    return true;
}

/* Some exporters write the decimal comma of their locale. */
static bool read_number(scanner *s, double *value)
{
    char text[128], *end = NULL;
    if (s->length > 0 && s->length < sizeof text) {
        for (size_t k = 0; k < s->length; k++)
            text[k] = (char)(s->word[k] == ',' ? '.' : s->word[k]);
        text[s->length] = '\0';
        *value = strtof(text, &end);
    }
    if (!end || *end || !isfinite(*value))
        return fail_expecting(s, "a finite number");
    scan(s);
    return true;
}

/* After the word `facet`. */
static bool read_facet(scanner *s, double *corners)
{
    for (int skipped = 0; !accept(s, "outer", "loop"); skipped++) {
        if (skipped == 4 || s->length == 0)
            return fail_expecting(s, "`outer loop`");
        scan(s);
    }
    for (int k = 0; k < 9; k++) {
        if (k % 3 == 0 && !accept(s, "vertex", ""))
            return fail_expecting(s, "`vertex`");
        if (!read_number(s, &corners[k]))
            return false;
    }
    if (!accept(s, "end", "loop"))
        return fail_expecting(s, "`endloop` (a facet has three vertices)");
    return accept(s, "end", "facet") || fail_expecting(s, "`endfacet`");
}

/* A name runs to the end of its line, unless a facet begins there. */
static void skip_name(scanner *s, int line)
{
    for (; s->length && s->where.line == line; scan(s)) {
        scanner ahead = *s;
        if (accept(&ahead, "facet", "normal"))
            return;
    }
}

static bool read_text(job *j, location file, const char *text, size_t size, stl_mesh *mesh)
{
    scanner s = {j, {.file = file.file, .line = 1}, text, text + size, text, NULL, 0};
    size_t room = 0;
    bool in_solid = false;
    for (scan(&s); s.length || in_solid;) {
        int line = s.where.line;
        bool ends = accept(&s, "end", "solid");
        if (ends || accept(&s, "solid", "")) {
            in_solid = !ends;
            skip_name(&s, line);
            continue;
        }
        if (!accept(&s, "facet", ""))
            return fail_expecting(&s, in_solid ? "`facet` or `endsolid`" : "`solid`");
        if (mesh->count == room) {
            room = room < STL_MOST_TRIANGLES / 2 ? 2 * room + 1
                   : room < STL_MOST_TRIANGLES   ? STL_MOST_TRIANGLES
                                                 : room + 1;
            if (!make_room(j, file, mesh, room))
                return false;
        }
        in_solid = true;
        if (!read_facet(&s, mesh->corners + 9 * mesh->count++))
            return false;
    }
    return true;
}

static bool read_utf16(job *j, location file, const char *bytes, size_t size, stl_mesh *mesh)
{
    size_t room = 2 * size;
    char *text = JOB_NEW(j, char, room + 1), *to = text, *from = (char *)bytes;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1)
        return fail_run(j, "this system cannot decode UTF-16");
    size_t converted = iconv(decoder, &from, &size, &to, &room);
    iconv_close(decoder);
    if (converted == (size_t)-1) {
        fail_input(j, file, "the file begins as UTF-16, but is not");
        return advise(j, export_again);
    }
    return read_text(j, file, text, (size_t)(to - text), mesh);
}

static bool begins_with(const char *bytes, const char *start)
{
    return strncmp(bytes, start, strlen(start)) == 0;
}

/* The title of a binary file is free text, which often begins with `solid`. Its size tells it, or
 * else the control characters among its first numbers. */
static bool read_either(job *j, location file, const char *bytes, size_t size, stl_mesh *mesh)
{
    if (size >= HEADER_BYTES &&
        size == HEADER_BYTES + (size_t)word_at(bytes + TITLE_BYTES) * RECORD_BYTES)
        return read_binary(j, file, bytes, size, mesh);
    for (size_t k = 0; k < COUNT_OF(strangers); k++)
        if (begins_with(bytes, strangers[k].start)) {
            fail_input(j, file, "this is no STL file: it is %s", strangers[k].kind);
            return advise(j, "give the mesh as a plain ASCII or binary STL");
        }
    if (begins_with(bytes, "\xff\xfe") || begins_with(bytes, "\xfe\xff"))
        return read_utf16(j, file, bytes, size, mesh);
    for (size_t k = 0; k < size && k < HEADER_BYTES; k++)
        if ((unsigned char)bytes[k] <= 1)
            return read_binary(j, file, bytes, size, mesh);
    return read_text(j, file, bytes, size, mesh);
}

/* Refuses a binary file by its header, before half a gigabyte of it is read. */
static bool check_header(job *j, location file)
{
    struct stat status;
    size_t least_bytes = HEADER_BYTES + (size_t)STL_MOST_TRIANGLES * RECORD_BYTES;
    if (stat(file.file, &status) != 0 || (size_t)status.st_size <= least_bytes)
        return true;
    FILE *stream = file_open(j, file.file);
    if (!stream)
        return false;
    char header[HEADER_BYTES];
    size_t stated = fread(header, sizeof header, 1, stream) ? word_at(header + TITLE_BYTES) : 0;
    fclose(stream);
    return (size_t)status.st_size != HEADER_BYTES + stated * RECORD_BYTES ||
           check_count(j, file, stated);
}

bool stl_read(job *j, const char *path, stl_mesh *mesh)
{
    location file = {.file = path};
    kgen_bytes contents;
    *mesh = (stl_mesh){0};
    if (check_header(j, file) && file_read(j, path, STL_MOST_BYTES, &contents) &&
        read_either(j, file, contents.data, contents.size, mesh)) {
        if (mesh->count > 0)
            return true;
        fail_input(j, file, "the file holds no triangle");
        advise(j, export_again);
    }
    free(mesh->corners);
    *mesh = (stl_mesh){0};
    return false;
}
