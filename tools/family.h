/* What the commands and the families share. A family is one row of the table in cli/families.c. */
#ifndef KGEN_TOOLS_FAMILY_H
#define KGEN_TOOLS_FAMILY_H

#include "gen/family.h"
#include "tools/mpi/ranks.h"
#include "tools/verify/digest.h"

#include <jansson.h>
#include <kgen/kgen.h>
#include <string.h>

/* A bundle, with the command's settings among its parameters, loaded on a device. */
typedef struct {
    const kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
} workbench;

/* For keys of the bundle's own family, which it therefore has. */
static inline int64_t workbench_integer(const workbench *bench, const char *key)
{
    return kgen_bundle_parameter(bench->bundle, key, KGEN_PARAMETER_INTEGERS, 1)->integers[0];
}

static inline bool workbench_has_choice(const workbench *bench, const char *key, const char *choice)
{
    const kgen_parameter *p = kgen_bundle_parameter(bench->bundle, key, KGEN_PARAMETER_TEXTS, 1);
    return strcmp(p->texts[0], choice) == 0;
}

/* Whether the schedule is meant for the device, and fits it. */
static inline bool workbench_suits(const workbench *bench, const kgen_schedule *schedule)
{
    return schedule->suits & kgen_device_describe(bench->device)->device_class &&
           kgen_program_fits(bench->program, schedule);
}

/* The preset with other settings. */
typedef struct {
    const char *name;
    uint32_t suits;          /* kgen_device_class bits; 0 for all */
    const char *settings[8]; /* as for --set; ends with NULL */
} preset_variant;

/* An option of `kgen run` that is a family's own. It is given at most once. One whose `value`
 * is NULL takes none, and arrives as its own name. */
typedef struct {
    const char *name, *value, *help; /* "--loss", "mse|mae", ... */
} run_option;

typedef struct {
    const char *const *inputs;
    size_t input_count;
    const char *output;         /* -o, or NULL */
    const char *state;          /* --state, or NULL */
    const char *const *options; /* the value of each of the family's run_options, or NULL */
    bool json;                  /* standard output is the report's, and no place for results */
    rank_group *ranks;          /* only rank 0's results count */
    /* From the family's `prepare`. */
    const char **settings; /* as for --set, and applied after the user's */
    size_t setting_count;
    void *prepared;
    /* Results. Output files are staged in the job, and the command commits them. */
    digest digest;
    json_t *report;            /* add the family's own JSON keys */
    const char *summary;       /* lines for a person, each ended by a newline */
    bool took_standard_output; /* for results, so those lines go to standard error */
} run_request;

typedef struct {
    const gen_family *generator;
    bool (*run)(job *j, const workbench *bench, run_request *request);
    const struct verify_suite *verify;
    const struct bench_suite *bench;
    /* The rest is optional. */
    const struct bench_suite *tune; /* what `kgen tune` times, if not the same as `bench` */
    /* In place of the suite's cases, where the bundle says what they are. NULL after an error. */
    const struct verify_case *(*list_cases)(job *j, const kgen_bundle *bundle, size_t *count);
    const char *source_extension; /* a file that ends so stands for a spec with it as `source` */
    bool keeps_state; /* takes --state; tools/formats/state.h reads and writes the file */
    bool takes_ranks; /* several, under mpirun */
    const run_option *run_options;
    size_t run_option_count;
    /* Takes the place of the run if it is given the option --dry-run, which must be among its own.
     * No device is opened, and nothing is generated. */
    bool (*dry_run)(job *j, const spec *s, run_request *request);
    /* Looks at the inputs before anything is generated. A bundle is fixed, and takes no settings.
     */
    bool (*prepare)(job *j, const spec *s, bool is_bundle, run_request *request);
    /* Releases what `prepare` opened, whether or not that or the run succeeded. */
    void (*release)(run_request *request);
} family;

#endif
