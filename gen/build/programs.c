#include "gen/build/programs.h"

#include "gen/support/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUOTED(x) #x
#define TEXT_OF(x) QUOTED(x)
#define LLVM TEXT_OF(KGEN_LLVM_MAJOR)

enum { EXIT_LIBRARY_MISSING = 127 }; /* from the dynamic loader */

static const struct {
    const char *name, *variable;
    const char *folder; /* NULL: that of this executable */
    const char *installation;
} programs[] = {
    [PROGRAM_KGEN_CC] = {"kgen-cc", "KGEN_CC", NULL,
                         "put kgen-cc beside kgen and install the Debian packages libllvm" LLVM
                         " and libclang1-" LLVM},
    [PROGRAM_CLANG] = {"clang", "KGEN_CLANG", KGEN_LLVM_BINDIR,
                       "install the Debian package clang-" LLVM},
    [PROGRAM_LLD] = {"ld.lld", "KGEN_LLD", KGEN_LLVM_BINDIR,
                     "install the Debian package lld-" LLVM},
};

static bool advise_installing(job *j, program_id id)
{
    return advise(j, "%s, or set %s to a working %s; the target opencl needs none",
                  programs[id].installation, programs[id].variable, programs[id].name);
}

static const char *search_path(job *j, const char *name)
{
    const char *search = getenv("PATH");
    for (char *rest = job_format(j, "%s", search ? search : ""); rest;) {
        const char *folder = strsep(&rest, ":");
        const char *path = job_format(j, "%s/%s", *folder ? folder : ".", name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static const char *expected_path(job *j, program_id id)
{
    const char *chosen = getenv(programs[id].variable);
    if (chosen && *chosen)
        return chosen;
    if (programs[id].folder)
        return job_format(j, "%s/%s", programs[id].folder, programs[id].name);
    return path_beside_program(j, programs[id].name);
}

const char *program_find(job *j, program_id id)
{
    const char *expected = expected_path(j, id);
    const char *path = strchr(expected, '/') ? expected : search_path(j, expected);
    if (path && access(path, X_OK) == 0)
        return path;
    fail_run(j, "cannot run %s: %s: %s", programs[id].name, expected,
             path ? strerror(errno) : "not found in PATH");
    advise_installing(j, id);
    return NULL;
}

const char *ptxas_find(job *j)
{
    const char *chosen = getenv("KGEN_PTXAS");
    bool named = chosen && *chosen;
    const char *path =
        named && strchr(chosen, '/') ? chosen : search_path(j, named ? chosen : "ptxas");
    if (!path && !named)
        path = "/usr/local/cuda/bin/ptxas";
    return path && access(path, X_OK) == 0 ? path : NULL;
}

bool fail_program(job *j, program_id id, const process *p, const char *task)
{
    const char *path = p->arguments[0];
    if (p->start_failure) {
        fail_run(j, "cannot %s: cannot run %s: %s", task, path, strerror(p->start_failure));
        return advise_installing(j, id);
    }
    const char *log = *p->log ? job_format(j, "\n%s", p->log) : "";
    if (WIFSIGNALED(p->status)) {
        fail_run(j, "cannot %s: %s crashed (%s)%s", task, path, strsignal(WTERMSIG(p->status)),
                 log);
        return advise(j, "check that memory is not short, and %s afresh",
                      programs[id].installation);
    }
    if (WEXITSTATUS(p->status) == EXIT_LIBRARY_MISSING || !*log) {
        fail_run(j, "cannot %s: %s ended with status %d%s", task, path, WEXITSTATUS(p->status),
                 log);
        return advise_installing(j, id);
    }
    return fail_run(j, "cannot %s:%s", task, log);
}
