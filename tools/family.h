/* What the commands and the families share. A family is one row of the table in cli/families.c. */
#ifndef KGEN_TOOLS_FAMILY_H
#define KGEN_TOOLS_FAMILY_H

#include "gen/family.h"
#include "tools/verify/digest.h"

#include <jansson.h>
#include <kgen/kgen.h>

/* A bundle, with the command's settings among its parameters, loaded on a device. */
typedef struct {
    const kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
} workbench;

/* The preset with other settings. */
typedef struct {
    const char *name;
    uint32_t suits;          /* kgen_device_class bits; 0 for all */
    const char *settings[8]; /* as for --set; ends with NULL */
} preset_variant;

typedef struct {
    const char *const *inputs;
    size_t input_count;
    const char *output; /* -o, or NULL */
    /* Results. Output files are staged in the job, and the command commits them. */
    digest digest;
    json_t *report;      /* add the family's own JSON keys */
    const char *summary; /* lines for a person, each ended by a newline */
} run_request;

typedef struct {
    const gen_family *generator;
    bool (*run)(job *j, const workbench *bench, run_request *request);
    const struct verify_suite *verify;
    const struct bench_suite *bench;
} family;

#endif
