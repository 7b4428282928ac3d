#include "tests/sim/hip/stand_in.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

static void *required(void *found)
{
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    return found;
}

stand_in stand_in_open(int major_version)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libamdhip64.so.%d", SIMULATOR_DIR, major_version);
    stand_in hip = {.library = required(dlopen(path, RTLD_NOW))};
#define BIND(result, name, parameters) hip.name = required(dlsym(hip.library, #name));
    STAND_IN_FUNCTIONS(BIND)
    return hip;
}
