#include "tests/sim/cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

bool driver_open(driver *d, driver_choice choice)
{
    d->library = dlopen(choice == STAND_IN ? STAND_IN_PATH : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    bool whole = d->library;
#define BIND(result, name, parameters) \
    whole = whole && (*(void **)&d->name = dlsym(d->library, #name));
    STAND_IN_FUNCTIONS(BIND)
    return whole && (choice == STAND_IN || !dlsym(d->library, "kgen_sim_thread_instructions"));
}

bool driver_start(const driver *d)
{
    int major = 0;
    CUcontext context;
    return d->cuInit(0) == 0 &&
           d->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) == 0 &&
           major == 9 && d->cuDevicePrimaryCtxRetain(&context, 0) == 0 &&
           d->cuCtxSetCurrent(context) == 0;
}

void driver_describe(const driver *d, char *text, size_t size)
{
    char name[100] = "";
    int version = 0;
    d->cuDeviceGetName(name, sizeof name, 0);
    d->cuDriverGetVersion(&version);
    snprintf(text, size, "%s, driver %d.%d", name, version / 1000, version % 1000 / 10);
}

bool recording_path(const char *name, char *path, size_t size)
{
    const char *folder = getenv("KGEN_RECORD");
    return folder && snprintf(path, size, "%s/%s", folder, name) < (int)size;
}
