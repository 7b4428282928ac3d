#include "tools/formats/state.h"

#include "gen/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NO_MORE_PIECES UINT64_MAX

enum { FRAME_VERSION = 1 };

typedef struct {
    char magic[8];
    uint32_t frame_version, version;
    char family[16];
} state_header;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie");

/* Each checksum covers all that stands before it, so pieces cannot change places either. */
static uint64_t chain(uint64_t before, uint64_t size, const void *bytes)
{
    uint64_t sized = XXH64(&size, sizeof size, before);
    return size == NO_MORE_PIECES ? sized : XXH64(bytes, size, sized);
}

/* Locking ------------------------------------------------------------------------------------ */

/* The state itself cannot carry the lock, since saving replaces it. */
bool state_lock_take(job *j, const char *state_path, state_lock *lock)
{
    if (!file_may_stage(j, state_path))
        return false;
    const char *path = job_format(j, "%s.kgen-lock", state_path);
    while (!lock->path) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        struct stat status;
        if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) != 0 ||
            fstat(descriptor, &status) != 0) {
            fail_run(j, "cannot lock %s: %s", state_path,
                     errno == EWOULDBLOCK ? "another run is using it" : strerror(errno));
            if (descriptor >= 0)
                close(descriptor);
            return advise(j, "wait for any run that uses it, or give this one a state of its own");
        }
        if (status.st_nlink > 0)
            *lock = (state_lock){path, descriptor};
        else /* its holder has just let go, and removed it */
            close(descriptor);
    }
    return true;
}

void state_lock_release(state_lock *lock)
{
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->descriptor);
    lock->path = NULL;
}

/* Writing ------------------------------------------------------------------------------------ */

bool state_start(job *j, const char *path, state_kind kind, state_writer *w)
{
    state_header header = {.frame_version = FRAME_VERSION, .version = kind.version};
    memcpy(header.magic, STATE_MAGIC, sizeof header.magic);
    snprintf(header.family, sizeof header.family, "%s", kind.family);
    *w = (state_writer){file_stage(j, path), XXH64(&header, sizeof header, 0)};
    if (w->stream)
        fwrite(&header, sizeof header, 1, w->stream);
    return w->stream != NULL;
}

static void write_frame(state_writer *w, uint64_t size, const void *bytes)
{
    w->checksum = chain(w->checksum, size, bytes);
    uint64_t frame[] = {size, w->checksum};
    fwrite(frame, sizeof frame, 1, w->stream);
}

void state_add(state_writer *w, const void *bytes, size_t size)
{
    write_frame(w, size, bytes);
    if (size > 0)
        fwrite(bytes, size, 1, w->stream);
}

void state_finish(state_writer *w)
{
    write_frame(w, NO_MORE_PIECES, NULL);
}

/* Reading ------------------------------------------------------------------------------------ */

static bool fail_state(job *j, const state_reader *r, const char *cause)
{
    fail_input(j, (location){.file = r->path}, "%s", cause);
    return advise(j, "restore it from a copy, or give --state a new path to start afresh");
}

bool state_fail_damaged(job *j, const state_reader *r)
{
    return fail_state(j, r, "the state is damaged");
}

static bool read_bytes(job *j, state_reader *r, void *target, size_t size)
{
    if (size > r->bytes_left)
        return fail_state(j, r, "the state is cut short");
    r->bytes_left -= size;
    return fread(target, 1, size, r->stream) == size ||
           fail_state(j, r, job_format(j, "cannot read the state: %s", strerror(errno)));
}

static bool read_header(job *j, state_reader *r, state_kind kind)
{
    location where = {.file = r->path};
    state_header header = {0};
    size_t present = r->bytes_left < sizeof header.magic ? r->bytes_left : sizeof header.magic;
    if (!read_bytes(j, r, header.magic, present))
        return false;
    if (memcmp(header.magic, STATE_MAGIC, present) != 0) {
        fail_input(j, where, "this is not a state file, and saving would replace it");
        return advise(j, "give --state a file that kgen saved, or a new path");
    }
    if (!read_bytes(j, r, (char *)&header + present, sizeof header - present))
        return false;
    r->version = header.version;
    r->checksum = XXH64(&header, sizeof header, 0);
    if (header.family[strspn(job_copy(j, header.family, sizeof header.family - 1),
                             "abcdefghijklmnopqrstuvwxyz")] != '\0')
        return state_fail_damaged(j, r);
    if (strcmp(header.family, kind.family) != 0) {
        fail_input(j, where, "the state is of the %s family, not %s", header.family, kind.family);
        return advise(j, "give each job a state file of its own");
    }
    if (header.frame_version <= FRAME_VERSION && header.version <= kind.version)
        return true;
    fail_input(j, where, "the state was saved by a kgen newer than %s", KGEN_VERSION);
    return advise(j, "resume it with that kgen, or a later one");
}

bool state_open(job *j, const char *path, state_kind kind, state_reader *r)
{
    *r = (state_reader){.path = path};
    if (!file_may_stage(j, path))
        return false;
    /* Not file_open(): this is the one input that is meant to be replaced. */
    r->stream = fopen(path, "rbe");
    struct stat status;
    if (!r->stream && errno == ENOENT)
        return true;
    if (!r->stream || fstat(fileno(r->stream), &status) != 0)
        return fail_state(j, r, job_format(j, "cannot open the state: %s", strerror(errno)));
    r->bytes_left = (uint64_t)status.st_size;
    return read_header(j, r, kind);
}

bool state_open_input(job *j, const char *path, state_kind kind, state_reader *r)
{
    *r = (state_reader){.path = path};
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        fail_input(j, (location){.file = path}, "a state cannot be read from a pipe");
        return advise(j, "name the file itself");
    }
    r->stream = file_open(j, path);
    r->bytes_left = (uint64_t)status.st_size;
    return r->stream && read_header(j, r, kind);
}

bool state_next(job *j, state_reader *r, kgen_bytes *piece)
{
    *piece = (kgen_bytes){0};
    struct {
        uint64_t size, checksum;
    } frame = {0};
    if (!read_bytes(j, r, &frame, sizeof frame))
        return false;
    if (frame.size != NO_MORE_PIECES) {
        if (frame.size > r->bytes_left)
            return fail_state(j, r, "the state is cut short or damaged");
        free(r->piece);
        r->piece = malloc(frame.size + 1);
        if (!r->piece)
            return fail_run(j, "out of memory for the state in %s", r->path);
        if (!read_bytes(j, r, r->piece, frame.size))
            return false;
        *piece = (kgen_bytes){r->piece, frame.size};
    }
    r->checksum = chain(r->checksum, frame.size, piece->data);
    return (r->checksum == frame.checksum && (piece->data || r->bytes_left == 0)) ||
           state_fail_damaged(j, r);
}

void state_close(state_reader *r)
{
    if (r->stream)
        fclose(r->stream);
    free(r->piece);
    *r = (state_reader){0};
}
