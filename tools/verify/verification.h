/* One run of `kgen verify`, and the stages that fill it in. */
#ifndef KGEN_VERIFY_VERIFICATION_H
#define KGEN_VERIFY_VERIFICATION_H

#include "tools/subject/subject.h"
#include "tools/verify/suite.h"

typedef struct {
    const char *name; /* unlike any other in the run */
    const subject *subject;
    uint32_t suits; /* as in preset_variant */
    kgen_bundle *bundle;
} checked_bundle;

typedef enum { STATUS_PASS, STATUS_FAIL, STATUS_SKIP, STATUS_COUNT } result_status;

/* One case of one bundle on one device; or, with neither case nor device, one static check. */
typedef struct {
    const checked_bundle *bundle;
    const verify_case *test;
    const kgen_device_info *device;
    const char *name;
    uint32_t seed; /* as in trial */
    result_status status;
    const char *target;  /* of the artefact that it ran or examined, or NULL */
    const char *judge;   /* what was asked whether it is right, or NULL */
    bool compared;       /* whether it was asked if it is the same */
    digest digest;       /* 0 for none */
    const digest *saved; /* from --against, or NULL */
    const char *message; /* why it failed or was skipped */
} result;

typedef struct {
    int limit_seconds; /* for one case */
    bool devices_named, fails_fast;
    uint32_t first_seed, last_seed; /* of --random; without it, both are 0 */
    kgen_device_info *devices;
    size_t device_count;
    checked_bundle *bundles;
    size_t bundle_count;
    result *results; /* by bundle, then by device, then by case */
    size_t result_count;
} verification;

/* devices.c: describes the devices named, or all that are found, each once. */
bool devices_find(job *j, verification *v, const char *const *names, size_t name_count);

/* execute.c: runs every case, and records whether it is right. */
bool results_execute(job *j, verification *v);

/* saved.c: the digests of --save and --against. The caller releases what saved_read() returns. */
json_t *saved_read(job *j, const char *path);
void saved_match(job *j, const char *path, const json_t *saved, verification *v);
void saved_write(job *j, const verification *v, FILE *stream);

/* report.c */
const char *result_device_name(const result *r);
size_t results_with_status(const result *results, size_t count, result_status status);
/* How many results from `first` on are of the same bundle and device. */
size_t results_in_group(const verification *v, size_t first);
void report_text(job *j, const verification *v, FILE *stream);
json_t *report_devices(job *j, const verification *v); /* a new list */
void report_json(job *j, const verification *v, json_t *report);

/* junit.c */
void report_junit(const verification *v, FILE *stream);

/* Sets limit_seconds from $KGEN_CASE_SECONDS. */
bool read_time_limit(job *j, verification *v);

#endif
