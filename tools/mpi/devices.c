/* Spreads the ranks of a machine over its GPUs. */
#include "tools/mpi/ranks.h"

#include <kgen/kgen.h>

#include <string.h>

enum { MOST_DEVICES = 256 };

/* Of the first driver that has a GPU, if `driver` is NULL. */
static const char *gpu_in_turn(job *j, const char *driver, uint32_t turn)
{
    kgen_device_info *devices = JOB_NEW(j, kgen_device_info, MOST_DEVICES);
    size_t count = 0, found = 0;
    kgen_device_list(devices, MOST_DEVICES, &count, NULL);
    const char **gpus = NULL;
    for (size_t i = 0; i < count && i < MOST_DEVICES; i++) {
        const kgen_device_info *d = &devices[i];
        if (d->simulated || d->device_class == KGEN_CLASS_CPU || *d->unfit)
            continue;
        const char *its_driver = job_copy(j, d->name, strcspn(d->name, ":"));
        driver = driver ? driver : its_driver;
        if (strcmp(driver, its_driver) == 0)
            JOB_APPEND(j, gpus, found, d->name);
    }
    return found ? gpus[turn % found] : driver;
}

const char *ranks_device(job *j, const rank_group *g, const char *const *names, size_t name_count)
{
    const char *name = name_count ? names[g->rank_on_machine % name_count] : NULL;
    bool is_exact = g->count == 1 || (name && strchr(name, ':'));
    return is_exact ? name : gpu_in_turn(j, name, g->rank_on_machine);
}
