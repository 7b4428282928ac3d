/* How fast the simulators run an LBM bundle, through the runtime and the stand-in drivers. Each
 * timed flow must have the bits of the same flow on a device that is not simulated. */
#include "gen/support/job.h"

#include <kgen/lbm.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 512, CELLS = SIDE * SIDE, STEPS = 48 };

static const struct simulator {
    const char *device, *library;
} simulators[] = {{"sim:sm_90", SIMULATOR_DIR "/libcuda.so.1"},
                  {"sim:gfx942", SIMULATOR_DIR "/libamdhip64.so.6"}};

typedef struct {
    double thread_instructions, cpu_seconds, wall_seconds;
} reading;

typedef struct {
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
    kgen_lbm *flow;
} session;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static reading take_reading(uint64_t (*count)(void))
{
    return (reading){(double)count(), seconds_on(CLOCK_PROCESS_CPUTIME_ID),
                     seconds_on(CLOCK_MONOTONIC)};
}

static bool start(session *s, const char *device, const kgen_bundle *bundle, kgen_error *error)
{
    kgen_lbm_config config;
    if (kgen_lbm_defaults(bundle, &config, error))
        return false;
    config.size[0] = config.size[1] = SIDE;
    config.initial_density = "1 + 0.01 * sin(0.1 * x + 0.07 * y)";
    return !kgen_device_open(device, &s->device, error) &&
           !kgen_stream_create(s->device, &s->stream, error) &&
           !kgen_program_load(s->device, bundle, &s->program, error) &&
           !kgen_lbm_create(s->program, s->stream, &config, &s->flow, error);
}

static bool advance(const session *s, kgen_error *error)
{
    return !kgen_lbm_step(s->flow, STEPS, error) && !kgen_lbm_wait(s->flow, error);
}

/* The density, then the velocity. */
typedef struct {
    uint32_t bits[3 * CELLS];
} fields;

static bool read_fields(const session *s, fields *f, kgen_error *error)
{
    return !kgen_lbm_read_fields(s->flow, (float *)f->bits, (float *)f->bits + CELLS, error);
}

static void finish(session *s)
{
    kgen_lbm_destroy(s->flow);
    kgen_program_destroy(s->program);
    kgen_stream_destroy(s->stream);
    kgen_device_close(s->device);
}

static bool measure(job *j, const session *s, const struct simulator *simulator,
                    const fields *expected)
{
    uint64_t (*count)(void) = NULL;
    void *library = dlopen(simulator->library, RTLD_NOW | RTLD_NOLOAD);
    if (library)
        *(void **)&count = dlsym(library, "kgen_sim_thread_instructions");
    if (!count)
        return fail_run(j, "%s is not the simulator that was loaded", simulator->library);

    kgen_error error;
    fields *found = JOB_NEW(j, fields, 1);
    reading before = take_reading(count);
    bool ran = advance(s, &error);
    reading after = take_reading(count);
    if (!ran || !read_fields(s, found, &error))
        return fail_runtime(j, &error);
    if (memcmp(found, expected, sizeof *found) != 0)
        return fail_run(j, "the flow on %s has other bits than on the real device",
                        simulator->device);

    double millions = 1e-6 * (after.thread_instructions - before.thread_instructions);
    printf("%-11s %-10s %10.0f %14.0f %15.0f\n", simulator->device,
           kgen_lbm_describe(s->flow)->schedule->name, millions,
           millions / (after.cpu_seconds - before.cpu_seconds),
           millions / (after.wall_seconds - before.wall_seconds));
    return true;
}

static bool run(job *j, const kgen_bundle *bundle)
{
    kgen_error error;
    fields *expected = JOB_NEW(j, fields, 1);
    session real = {0};
    bool ok = (start(&real, NULL, bundle, &error) && advance(&real, &error) &&
               read_fields(&real, expected, &error)) ||
              fail_runtime(j, &error);
    if (ok)
        printf("Millions of thread-instructions in %d steps of %d x %d cells, checked against %s\n"
               "%-11s %-10s %10s %14s %15s\n",
               STEPS, SIDE, SIDE, kgen_device_describe(real.device)->name, "device", "schedule",
               "in all", "a CPU second", "a wall second");
    finish(&real);
    for (size_t i = 0; ok && i < COUNT_OF(simulators); i++) {
        session s = {0};
        ok = start(&s, simulators[i].device, bundle, &error)
                 ? measure(j, &s, &simulators[i], expected)
                 : fail_runtime(j, &error);
        finish(&s);
    }
    return ok;
}

int main(int count, char **arguments)
{
    job j = {0};
    kgen_error error;
    kgen_bundle *bundle = NULL;
    setenv("KGEN_SIMULATORS", SIMULATOR_DIR, true);
    if (count != 2 || arguments[1][0] == '-')
        fail_input(&j, NOWHERE,
                   "usage: kgen-sim-bench BUNDLE, such as the lbm.kgb that `kgen lbm` writes");
    else if (kgen_bundle_open_file(arguments[1], &bundle, &error))
        fail_runtime(&j, &error);
    else
        run(&j, bundle);
    int status = j.error.kind;
    if (status)
        diagnostic_print(&j.error, stderr);
    kgen_bundle_close(bundle);
    job_finish(&j);
    return status;
}
