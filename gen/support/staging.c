/* Outputs. Each is written without a name, so that nothing is left of it however the process ends.
 * Once whole it gets a temporary name, and then its own. */
#include "gen/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

struct staged_file {
    struct staged_file *next;            /* in its job */
    struct staged_file *next_in_process; /* for files_abandon() */
    const char *path, *temporary;
    enum { UNNAMED, TEMPORARY, IN_PLACE } naming;
    FILE *stream; /* NULL once it is closed */
    int descriptor;
    int failure; /* errno of the first write that failed, which stdio would forget */
};

/* A signal ends every job of the process, and its handler can be given data in no other way. */
static struct staged_file *all_staged;

/* Where a file may go ------------------------------------------------------------------------ */

static bool may_replace(job *j, const char *path)
{
    location where = {.file = path};
    for (const struct staged_file *file = j->staged; file; file = file->next)
        if (files_same_place(path, file->path))
            return fail_input(j, where, "two outputs would be written to this one file");
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return fail_input(j, where, "the output is a file, but this is a %s",
                          S_ISDIR(status.st_mode) ? "folder" : "device or a pipe");
    return !file_is_input(j, &status) ||
           fail_input(j, where, "the output would overwrite an input");
}

static bool is_open_as(const char *path, int descriptor)
{
    struct stat one, other;
    return stat(path, &one) == 0 && fstat(descriptor, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/* rename() would replace a link itself, even /dev/stdout, and not the file that it names. */
static bool follow_link(job *j, const char **path)
{
    struct stat status;
    if (lstat(*path, &status) != 0 || !S_ISLNK(status.st_mode))
        return true;
    location where = {.file = *path};
    if (is_open_as(*path, STDOUT_FILENO) || is_open_as(*path, STDERR_FILENO))
        return fail_input(j, where, "the output is a link to where kgen prints");
    char target[PATH_MAX];
    if (!realpath(*path, target))
        return fail_input(j, where, "the output is a link that leads to no file");
    *path = job_format(j, "%s", target);
    return true;
}

/* Writing ------------------------------------------------------------------------------------ */

static bool note(struct staged_file *file, bool worked)
{
    if (!worked && !file->failure)
        file->failure = errno;
    return !file->failure;
}

static ssize_t write_staged(void *cookie, const char *bytes, size_t size)
{
    struct staged_file *file = cookie;
    for (size_t done = 0; done < size && !file->failure;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file->descriptor, bytes + done, size - done));
        done += note(file, written >= 0) ? (size_t)written : 0;
    }
    if (file->failure)
        errno = file->failure;
    return file->failure ? 0 : (ssize_t)size;
}

static int seek_staged(void *cookie, off64_t *offset, int whence)
{
    struct staged_file *file = cookie;
    *offset = lseek(file->descriptor, *offset, whence);
    return note(file, *offset >= 0) ? 0 : -1;
}

/* Not mkstemp(), whose files ignore the umask. NFS and some others have no unnamed files. */
static bool create(job *j, struct staged_file *file)
{
    unsigned long long unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return false;
    const char *folder = dirname(job_format(j, "%s", file->path));
    file->temporary = job_format(j, "%s/.kgen-%016llx.tmp", folder, unique);
    file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        file->naming = TEMPORARY;
        file->descriptor = open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    struct stat earlier;
    if (file->descriptor >= 0 && stat(file->path, &earlier) == 0)
        fchmod(file->descriptor, earlier.st_mode & ACCESSPERMS);
    return file->descriptor >= 0;
}

static bool close_staged(struct staged_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->descriptor >= 0)
        note(file, close(file->descriptor) == 0);
    file->stream = NULL;
    file->descriptor = -1;
    return !file->failure;
}

static void discard_latest(job *j)
{
    struct staged_file *file = j->staged, **link = &all_staged;
    close_staged(file);
    if (file->naming == TEMPORARY)
        unlink(file->temporary);
    while (*link != file)
        link = &(*link)->next_in_process;
    *link = file->next_in_process;
    j->staged = file->next;
}

FILE *file_stage(job *j, const char *path)
{
    path = job_format(j, "%s", path);
    if (!may_replace(j, path) || !follow_link(j, &path) || !may_replace(j, path)) {
        advise(j, OTHER_PLACE_REMEDY);
        return NULL;
    }
    struct staged_file *file = JOB_NEW(j, struct staged_file, 1);
    *file = (struct staged_file){j->staged, all_staged, path, .descriptor = -1};
    j->staged = all_staged = file;
    if (create(j, file))
        file->stream = fopencookie(
            file, "w", (cookie_io_functions_t){.write = write_staged, .seek = seek_staged});
    if (file->stream)
        return file->stream;
    int failure = errno;
    discard_latest(j);
    if (failure == ENOENT)
        fail_input(j, (location){.file = path}, "cannot write here: the folder does not exist");
    fail_file(j, path, "write here", failure, OTHER_PLACE_REMEDY);
    return NULL;
}

bool file_may_stage(job *j, const char *path)
{
    if (!file_stage(j, path))
        return false;
    discard_latest(j);
    return true;
}

/* Taking names ------------------------------------------------------------------------------- */

static bool flush_staged(struct staged_file *file)
{
    if (file->stream)
        fflush(file->stream);
    return !file->failure;
}

static bool sync_staged(struct staged_file *file)
{
    if (file->stream)
        return flush_staged(file) && note(file, fsync(file->descriptor) == 0);
    if (file->naming == IN_PLACE)
        return true;
    file->descriptor = open(file->temporary, O_RDONLY | O_CLOEXEC);
    note(file, file->descriptor >= 0 && fsync(file->descriptor) == 0);
    return close_staged(file);
}

/* A link cannot replace a file, so the final name must come by rename(). */
static bool name_temporarily(struct staged_file *file)
{
    if (file->naming != UNNAMED)
        return true;
    char unnamed[sizeof "/proc/self/fd/2147483647"];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->descriptor);
    file->naming = TEMPORARY;
    return note(file, linkat(AT_FDCWD, unnamed, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0);
}

static bool put_in_place(struct staged_file *file)
{
    if (file->naming == TEMPORARY && note(file, rename(file->temporary, file->path) == 0))
        file->naming = IN_PLACE;
    return !file->failure;
}

static bool fail_writing(job *j, const struct staged_file *file)
{
    fail_run(j, "cannot write %s: %s", file->path, strerror(file->failure));
    return advise(j, FULL_DISK_REMEDY);
}

static bool for_each_staged(job *j, bool (*step)(struct staged_file *file))
{
    for (struct staged_file *file = j->staged; file; file = file->next)
        if (!step(file))
            return fail_writing(j, file);
    return true;
}

static struct staged_file *staged_as(const job *j, const FILE *stream)
{
    struct staged_file *file = j->staged;
    while (file->stream != stream)
        file = file->next;
    return file;
}

bool file_flush(job *j, const FILE *stream)
{
    struct staged_file *file = staged_as(j, stream);
    return flush_staged(file) || fail_writing(j, file);
}

/* Until the file has its name, it need only be on its way to the disk. */
bool file_finish(job *j, const FILE *stream)
{
    struct staged_file *file = staged_as(j, stream);
    bool ok = file->naming == IN_PLACE ? sync_staged(file) : flush_staged(file);
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return (ok && name_temporarily(file) && close_staged(file)) || fail_writing(j, file);
}

bool files_publish(job *j)
{
    return for_each_staged(j, sync_staged) && for_each_staged(j, name_temporarily) &&
           for_each_staged(j, put_in_place);
}

bool files_commit(job *j)
{
    bool ok = for_each_staged(j, sync_staged) && for_each_staged(j, name_temporarily) &&
              for_each_staged(j, close_staged) && for_each_staged(j, put_in_place);
    files_discard(j);
    return ok;
}

void files_discard(job *j)
{
    while (j->staged)
        discard_latest(j);
}

void files_abandon(void)
{
    for (const struct staged_file *file = all_staged; file; file = file->next_in_process)
        if (file->naming == TEMPORARY)
            unlink(file->temporary);
}
