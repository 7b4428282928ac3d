/* Times the model's kernel on the rows of NAB's files, which it takes only as NAB spells them.
 *
 *     bench-htm-nab BUNDLE DEVICE STREAMS ROWS FILE...
 *
 * The streams take the first ROWS rows of the files that have so many, in turn. With 0 streams,
 * each file is a batch of its own, of at most ROWS rows. */
#include "runtime/htm/encoders.h"
#include "tools/htm/bench.h"
#include "tools/subject/subject.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BUNDLE = 1, DEVICE, STREAMS, ROWS, FILES };

/* Returns how many rows it encoded into `inputs`, which is zeroed. */
static uint32_t encode_file(job *j, const encoder_set *set, const char *path, uint32_t most_rows,
                            uint32_t *inputs)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return fail_input(j, (location){.file = path}, "cannot open it");
    encoder_state states[MOST_ENCODERS] = {0};
    uint32_t rows = 0;
    for (char line[256]; rows < most_rows && fgets(line, sizeof line, file);) {
        struct tm time = {0};
        const char *rest = strptime(line, "%Y-%m-%d %H:%M:%S,", &time);
        if (!rest)
            continue;
        double values[MOST_ENCODERS];
        for (size_t k = 0; k < set->field_count; k++)
            values[k] =
                set->fields[k].kind == KGEN_HTM_TIME ? (double)timegm(&time) : strtod(rest, NULL);
        encoders_encode(set, states, values, inputs + (size_t)rows++ * ((set->bits + 31) / 32));
    }
    fclose(file);
    return rows;
}

static bool time_files(job *j, const workbench *bench, char **paths, htm_timing all)
{
    kgen_error error;
    kgen_htm_config config;
    encoder_set *set = JOB_NEW(j, encoder_set, 1);
    if (kgen_htm_defaults(bench->bundle, &config, &error) ||
        encoders_read(bench->bundle, config.seed, set, &error))
        return fail_runtime(j, &error);
    size_t count = 0, words = (size_t)all.rows * ((set->bits + 31) / 32);
    while (paths[count])
        count++;
    uint32_t *inputs = JOB_NEW(j, uint32_t, count *words);
    all.inputs = inputs;
    double steps = 0, seconds = 0, slowest = INFINITY;
    for (; *paths && j->error.kind == FAULT_NONE; paths++) {
        uint32_t *own = memset(inputs + all.sources * words, 0, words * sizeof *own);
        htm_timing one = {own, 1, encode_file(j, set, *paths, all.rows, own), 1,
                          .checked_rows = 20};
        if (all.streams) {
            all.sources += one.rows == all.rows;
        } else if (one.rows && htm_time_steps(j, bench, &one)) {
            steps += one.rows;
            seconds += one.rows / one.steps_per_second;
            slowest = fmin(slowest, one.steps_per_second);
            all.digest += one.digest;
        }
    }
    if (j->error.kind != FAULT_NONE || (steps == 0 && all.sources == 0))
        return fail_input(j, NOWHERE, "no file has enough rows");
    if (!all.streams)
        printf("one stream, %.0f rows: %.0f steps/s, %.0f on the slowest file", steps,
               steps / seconds, slowest);
    else if (htm_time_steps(j, bench, &all))
        printf("%u streams of %u files, %s: %.0f steps/s, %.0f segments", all.streams, all.sources,
               all.schedule, all.steps_per_second, all.mean_segments);
    else
        return false;
    printf(", digest " DIGEST_FORMAT "\n", all.digest);
    return true;
}

int main(int count, char **arguments)
{
    if (count <= FILES) {
        fputs("usage: bench-htm-nab BUNDLE DEVICE STREAMS ROWS FILE...\n", stderr);
        return FAULT_INPUT;
    }
    job j = {0};
    kgen_error error;
    kgen_bundle *bundle = NULL;
    kgen_device *device = NULL;
    workbench bench = {0};
    htm_timing all = {.streams = (uint32_t)strtoul(arguments[STREAMS], NULL, 10),
                      .rows = (uint32_t)strtoul(arguments[ROWS], NULL, 10),
                      .checked_rows = 300};
    if (kgen_bundle_open_file(arguments[BUNDLE], &bundle, &error) ||
        kgen_device_open(arguments[DEVICE], &device, &error))
        fail_runtime(&j, &error);
    else if (workbench_open(&j, device, bundle, &bench))
        time_files(&j, &bench, arguments + FILES, all);
    fault_kind status = j.error.kind;
    if (status != FAULT_NONE)
        diagnostic_print(&j.error, stderr);
    workbench_close(&bench);
    kgen_device_close(device);
    kgen_bundle_close(bundle);
    job_finish(&j);
    return (int)status;
}
