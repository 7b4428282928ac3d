#include "tools/sim/core/scheduler.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

static bool read_number(const char *name, uint64_t least, uint64_t most, uint64_t *value,
                        sim_report *why)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return true;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *value >= least && *value <= most)
        return true;
    return sim_report_set(why, SIM_FAULT_HOST,
                          "%s is '%s', but must be a whole number from %" PRIu64 " to %" PRIu64,
                          name, text, least, most);
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

bool sim_settings_read(sim_settings *settings, sim_report *why)
{
    *settings = (sim_settings){.seed = 1, .threads = usable_cores(), .budget = 500000000};
    return read_number("KGEN_SIM_SEED", 0, UINT64_MAX, &settings->seed, why) &&
           read_number("KGEN_SIM_THREADS", 1, CPU_SETSIZE, &settings->threads, why) &&
           read_number("KGEN_SIM_BUDGET", 1, UINT64_MAX, &settings->budget, why);
}
