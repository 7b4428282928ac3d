/* Wraps the calls with which kgen puts files on the disk. */
#include "tests/faults/injector.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/types.h>

static bool is_full(const char *call)
{
    if (fault_strikes(FAULT_KILL, call))
        raise(SIGKILL);
    bool full = fault_strikes(FAULT_DISK, call);
    if (full)
        errno = ENOSPC;
    return full;
}

static bool is_written_file(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
           fcntl(descriptor, F_GET_SEALS) < 0; /* a memfd has seals */
}

/* KGEN_FAULT_NO_TMPFILE makes this a file system like NFS. */
WRAPPED(int, open, (const char *path, int flags, mode_t mode))
{
    if ((flags & O_TMPFILE) == O_TMPFILE && getenv("KGEN_FAULT_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return (flags & O_ACCMODE) != O_RDONLY && is_full("open") ? -1 : real_open(path, flags, mode);
}

/* The fault comes halfway through. */
WRAPPED(ssize_t, write, (int descriptor, const char *bytes, size_t size))
{
    if (!is_written_file(descriptor))
        return real_write(descriptor, bytes, size);
    ssize_t first = real_write(descriptor, bytes, size / 2);
    if (first < 0 || is_full("write"))
        return -1;
    ssize_t second = real_write(descriptor, bytes + first, size - (size_t)first);
    return second < 0 ? second : first + second;
}

/* No test outlives its machine, so none need wait for the disk. */
WRAPPED(int, fsync, (int descriptor))
{
    (void)descriptor;
    return is_full("fsync") ? -1 : 0;
}

/* NFS may find only now that there is no room. */
WRAPPED(int, close, (int descriptor))
{
    bool written = is_written_file(descriptor);
    int code = real_close(descriptor);
    return written && is_full("close") ? -1 : code;
}

WRAPPED(int, mkdir, (const char *path, mode_t mode))
{
    return stat(path, &(struct stat){0}) != 0 && is_full("mkdir") ? -1 : real_mkdir(path, mode);
}

WRAPPED(int, linkat, (int from_folder, const char *from, int to_folder, const char *to, int flags))
{
    return is_full("linkat") ? -1 : real_linkat(from_folder, from, to_folder, to, flags);
}

WRAPPED(int, rename, (const char *from, const char *to))
{
    return is_full("rename") ? -1 : real_rename(from, to);
}
