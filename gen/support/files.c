#include "gen/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct input_file {
    struct input_file *next;
    dev_t device;
    ino_t inode;
    const char *path; /* NULL for standard input */
};

struct staged_file {
    struct staged_file *next;
    const char *path, *temporary; /* the latter is NULL once the file has its name */
    FILE *stream;
};

static void remember_input(job *j, FILE *stream, const char *path)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return;
    struct input_file *input = JOB_NEW(j, struct input_file, 1);
    *input = (struct input_file){j->inputs, status.st_dev, status.st_ino, path};
    j->inputs = input;
}

static FILE *open_input(job *j, const char *path, bool is_file)
{
    FILE *stream = is_file ? fopen(path, "rbe") : stdin;
    if (!stream) {
        fail_input(j, (location){.file = path}, "cannot open the file: %s", strerror(errno));
        advise(j, "check the path and its permissions");
        return NULL;
    }
    remember_input(j, stream, is_file ? job_format(j, "%s", path) : NULL);
    return stream;
}

FILE *file_open(job *j, const char *path)
{
    return open_input(j, path, strcmp(path, "-") != 0);
}

bool file_read(job *j, const char *path, size_t most_bytes, kgen_bytes *contents)
{
    location where = {.file = path};
    bool is_file = strcmp(path, "-") != 0;
    FILE *stream = open_input(j, path, is_file);
    if (!stream)
        return false;

    text_stream text;
    FILE *gathered = text_open(j, &text);
    char piece[1 << 14];
    size_t total = 0;
    while (total <= most_bytes && !feof(stream) && !ferror(stream))
        total += fwrite(piece, 1, fread(piece, 1, sizeof piece, stream), gathered);
    int failure = ferror(stream) ? errno : 0;
    if (is_file)
        fclose(stream);
    *contents = (kgen_bytes){text_close(j, &text), total};

    if (failure) {
        fail_input(j, where, "cannot read the file: %s", strerror(failure));
        return advise(j, "check that the path names a readable file");
    }
    if (total > most_bytes) {
        fail_input(j, where, "the file is larger than the limit of %zu bytes", most_bytes);
        return advise(j, "check that this is the file you meant");
    }
    return true;
}

const char **files_opened(job *j, size_t *count)
{
    size_t room = 0;
    for (const struct input_file *input = j->inputs; input; input = input->next)
        room++;
    const char **first = JOB_NEW(j, const char *, room) + room;
    *count = 0;
    for (const struct input_file *input = j->inputs; input; input = input->next) {
        const struct input_file *earlier = input->next;
        while (earlier &&
               !(earlier->path && input->path && strcmp(earlier->path, input->path) == 0))
            earlier = earlier->next;
        if (input->path && !earlier) {
            *--first = input->path;
            ++*count;
        }
    }
    return first;
}

bool folder_create(job *j, const char *path)
{
    char *prefix = job_format(j, "%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int failure = mkdir(prefix, 0777) == 0 ? 0 : errno;
        struct stat status;
        if (failure && (stat(prefix, &status) != 0 || !S_ISDIR(status.st_mode))) {
            fail_input(j, (location){.file = prefix}, "cannot create the folder: %s",
                       failure == EEXIST ? "a file has that name" : strerror(failure));
            return advise(j, "choose another place for the output");
        }
        *slash = '/';
    }
    return true;
}

/* The files need not exist yet, so this compares their last names and their folders. */
bool files_same_place(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    snprintf(first, sizeof first, "%s", a);
    snprintf(second, sizeof second, "%s", b);
    struct stat one, other;
    return strcmp(basename(first), basename(second)) == 0 && stat(dirname(first), &one) == 0 &&
           stat(dirname(second), &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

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
    for (const struct input_file *input = j->inputs; input; input = input->next)
        if (input->device == status.st_dev && input->inode == status.st_ino)
            return fail_input(j, where, "the output would overwrite an input");
    return true;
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

FILE *file_stage(job *j, const char *path)
{
    struct staged_file *file = JOB_NEW(j, struct staged_file, 1);
    file->path = job_format(j, "%s", path);
    /* Not mkstemp(), whose files ignore the umask. */
    unsigned long long unique;
    if (may_replace(j, file->path) && follow_link(j, &file->path) && may_replace(j, file->path) &&
        getrandom(&unique, sizeof unique, 0) == sizeof unique) {
        file->temporary =
            job_format(j, "%s/.kgen-%016llx.tmp", dirname(job_format(j, "%s", file->path)), unique);
        file->stream = fopen(file->temporary, "wbxe");
    }
    if (!file->stream) {
        fail_input(j, (location){.file = file->path}, "cannot write here: %s",
                   errno == ENOENT ? "the folder does not exist" : strerror(errno));
        advise(j, "choose another place for the output");
        return NULL;
    }
    file->next = j->staged;
    j->staged = file;
    return file->stream;
}

static void discard_latest(job *j)
{
    if (j->staged->stream)
        fclose(j->staged->stream);
    if (j->staged->temporary)
        unlink(j->staged->temporary);
    j->staged = j->staged->next;
}

bool file_may_stage(job *j, const char *path)
{
    if (!file_stage(j, path))
        return false;
    discard_latest(j);
    return true;
}

static bool fail_writing(job *j, const struct staged_file *file)
{
    fail_run(j, "cannot write %s: %s", file->path, strerror(errno));
    return advise(j, "free some space, or choose another place for the output");
}

static bool flush_staged(job *j, const struct staged_file *file)
{
    FILE *stream = file->stream;
    if (stream)
        return (fflush(stream) == 0 && !ferror(stream) && fsync(fileno(stream)) == 0) ||
               fail_writing(j, file);
    if (!file->temporary)
        return true;
    int descriptor = open(file->temporary, O_RDONLY | O_CLOEXEC);
    bool whole = (descriptor >= 0 && fsync(descriptor) == 0) || fail_writing(j, file);
    if (descriptor >= 0)
        close(descriptor);
    return whole;
}

static bool close_staged(job *j, struct staged_file *file)
{
    bool closed = !file->stream || fclose(file->stream) == 0;
    file->stream = NULL;
    return closed || fail_writing(j, file);
}

/* Until the file has its name, it need only be on its way to the disk. */
bool file_finish(job *j, const FILE *stream)
{
    struct staged_file *file = j->staged;
    while (file->stream != stream)
        file = file->next;
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail_writing(j, file);
    sync_file_range(fileno(file->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    return (file->temporary || flush_staged(j, file)) && close_staged(j, file);
}

static bool rename_staged(job *j)
{
    for (struct staged_file *file = j->staged; file; file = file->next) {
        if (file->temporary && rename(file->temporary, file->path) != 0)
            return fail_run(j, "cannot replace %s: %s", file->path, strerror(errno));
        file->temporary = NULL;
    }
    return true;
}

bool files_publish(job *j)
{
    for (const struct staged_file *file = j->staged; file; file = file->next)
        if (!flush_staged(j, file))
            return false;
    return rename_staged(j);
}

bool files_commit(job *j)
{
    bool ok = true;
    for (struct staged_file *file = j->staged; file && ok; file = file->next)
        ok = flush_staged(j, file) && close_staged(j, file);
    ok = ok && rename_staged(j);
    files_discard(j);
    return ok;
}

void files_discard(job *j)
{
    while (j->staged)
        discard_latest(j);
}

void files_abandon(const job *j)
{
    for (const struct staged_file *file = j->staged; file; file = file->next)
        if (file->temporary)
            unlink(file->temporary);
}

const char *path_beside_program(job *j, const char *relative)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return relative;
    return job_format(j, "%s/%s", dirname(program), relative);
}
