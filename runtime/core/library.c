#include "runtime/core/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FLAGS = RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE };

typedef struct {
    const library_description *library;
    void *functions;
    void *handle;
    char reason[512]; /* why the most promising file so far would not do */
} search;

static bool stand_in_path(const library_description *library, char path[PATH_MAX])
{
    const char *folder = secure_getenv("KGEN_SIMULATORS");
    return library->stand_in && folder && *folder &&
           snprintf(path, PATH_MAX, "%s/%s", folder, library->stand_in) < PATH_MAX;
}

bool library_is_stand_in(const library_description *library, void *handle)
{
    char path[PATH_MAX];
    void *stand_in = stand_in_path(library, path) ? dlopen(path, OPEN_FLAGS | RTLD_NOLOAD) : NULL;
    if (!stand_in)
        return false;
    bool same = dlsym(stand_in, library->symbols) == dlsym(handle, library->symbols);
    dlclose(stand_in);
    return same;
}

/* Returns the first symbol that is missing, or NULL. */
static const char *bind_symbols(const search *s, void *handle)
{
    char *slot = s->functions;
    for (const char *symbol = s->library->symbols; *symbol; symbol += strlen(symbol) + 1) {
        void *address = dlsym(handle, symbol);
        if (!address)
            return symbol;
        memcpy(slot, &address, sizeof address);
        slot += sizeof address;
    }
    return NULL;
}

/* A NULL file is the program itself, with all that it links or preloads. */
static bool try_file(search *s, const char *file, int flags, bool accept_stand_in)
{
    void *handle = dlopen(file, OPEN_FLAGS | flags);
    if (!handle) {
        const char *reason = dlerror();
        if (reason && !s->reason[0] && !(flags & RTLD_NOLOAD))
            snprintf(s->reason, sizeof s->reason, "%s", reason);
        return false;
    }
    /* A stand-in that is preloaded, or on the library path, must not pass for a GPU. */
    if (accept_stand_in || !library_is_stand_in(s->library, handle)) {
        const char *missing = bind_symbols(s, handle);
        if (!missing) {
            s->handle = handle;
            return true;
        }
        if (file)
            snprintf(s->reason, sizeof s->reason, "%.400s lacks %s", file, missing);
    }
    dlclose(handle);
    return false;
}

static bool try_files(search *s, const char *root, int flags)
{
    for (const char *const *file = s->library->files; *file; file++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", root, *root ? "/lib/" : "", *file);
        if (try_file(s, path, flags, false))
            return true;
    }
    return false;
}

/* What the process already uses comes first: handles mean nothing to a second copy of a driver. */
static kgen_status find_real(search *s, library_choice choice, kgen_error *error)
{
    const library_description *library = s->library;
    const char *root = library->root_variable ? secure_getenv(library->root_variable) : NULL;
    if (!root)
        root = library->default_root;
    if (try_file(s, NULL, 0, choice == LIBRARY_CALLERS) || try_files(s, "", RTLD_NOLOAD) ||
        try_files(s, "", 0) || (root && try_files(s, root, 0)))
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_NO_DEVICE, "cannot load the driver: %s\n%s",
                     s->reason[0] ? s->reason : "only its simulator was found", library->remedy);
}

static kgen_status find_stand_in(search *s, kgen_error *error)
{
    char path[PATH_MAX];
    if (stand_in_path(s->library, path) && try_file(s, path, 0, true))
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_NO_DEVICE,
                     "cannot load the simulator: %s\nset KGEN_SIMULATORS to the folder that holds "
                     "%s, which is lib/kgen/simulators in a build",
                     s->reason[0] ? s->reason : "KGEN_SIMULATORS names no folder",
                     s->library->stand_in);
}

kgen_status library_open(const library_description *library, library_choice choice, void *functions,
                         void **handle, kgen_error *error)
{
    search s = {.library = library, .functions = functions};
    kgen_status status =
        choice == LIBRARY_STAND_IN ? find_stand_in(&s, error) : find_real(&s, choice, error);
    *handle = s.handle;
    return status;
}
