/* Inputs, folders and paths. Outputs are in staging.c. */
#include "gen/support/files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct input_file {
    struct input_file *next;
    dev_t device;
    ino_t inode;
    const char *path; /* NULL for standard input */
};

bool fail_file(job *j, const char *path, const char *action, int failure, const char *remedy)
{
    if (failure == ENOMEM || failure == ENOSPC || failure == EDQUOT) {
        fail_run(j, "%s: cannot %s: %s", path, action, strerror(failure));
        return advise(j, failure == ENOMEM ? OUT_OF_MEMORY_REMEDY : FULL_DISK_REMEDY);
    }
    fail_input(j, (location){.file = path}, "cannot %s: %s", action, strerror(failure));
    return advise(j, "%s", remedy);
}

bool file_is_input(const job *j, const struct stat *status)
{
    const struct input_file *input = j->inputs;
    while (input && !(input->device == status->st_dev && input->inode == status->st_ino))
        input = input->next;
    return input != NULL;
}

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
        fail_file(j, path, "open the file", errno, "check the path and its permissions");
        return NULL;
    }
    remember_input(j, stream, is_file ? job_format(j, "%s", path) : NULL);
    return stream;
}

FILE *file_open(job *j, const char *path)
{
    return open_input(j, path, strcmp(path, "-") != 0);
}

static bool fail_too_large(job *j, const char *name, size_t most_bytes)
{
    fail_input(j, (location){.file = name}, "the file is larger than the limit of %zu bytes",
               most_bytes);
    return advise(j, "check that this is the file you meant");
}

bool file_check_size(job *j, FILE *stream, const char *name, size_t most_bytes)
{
    struct stat status;
    return fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode) ||
           (size_t)status.st_size <= most_bytes || fail_too_large(j, name, most_bytes);
}

bool file_read(job *j, const char *path, size_t most_bytes, kgen_bytes *contents)
{
    bool is_file = strcmp(path, "-") != 0;
    FILE *stream = open_input(j, path, is_file);
    if (!stream)
        return false;
    if (is_file && !file_check_size(j, stream, path, most_bytes)) {
        fclose(stream);
        return false;
    }

    text_stream text;
    FILE *gathered = text_open(j, &text);
    char piece[1 << 14];
    size_t total = 0;
    while (total <= most_bytes && !feof(stream) && !ferror(stream) && !ferror(gathered))
        total += fwrite(piece, 1, fread(piece, 1, sizeof piece, stream), gathered);
    int failure = ferror(stream) ? errno : 0;
    if (is_file)
        fclose(stream);
    *contents = (kgen_bytes){text_close(j, &text), total};

    if (failure)
        return fail_file(j, path, "read the file", failure,
                         "check that the path names a readable file");
    return total <= most_bytes || fail_too_large(j, path, most_bytes);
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
            if (failure == EEXIST)
                fail_input(j, (location){.file = prefix},
                           "cannot create the folder: a file has that name");
            return fail_file(j, prefix, "create the folder", failure, OTHER_PLACE_REMEDY);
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

const char *path_in(job *j, const char *folder, const char *path)
{
    bool stays = *path == '/' || (strcmp(folder, ".") == 0 && strcmp(path, "-") != 0);
    return stays ? path : job_format(j, "%s/%s", folder, path);
}

const char *path_beside(job *j, const char *file, const char *path)
{
    return path_in(j, dirname(job_format(j, "%s", file)), path);
}

const char *path_beside_program(job *j, const char *relative)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return relative;
    return job_format(j, "%s/%s", dirname(program), relative);
}
