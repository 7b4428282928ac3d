/* Uses of the libraries, for library.c to run with each of their calls failing in turn. */
#ifndef KGEN_TESTS_FAULTS_LIBRARY_H
#define KGEN_TESTS_FAULTS_LIBRARY_H

#include <kgen/kgen.h>

#include <stddef.h>

typedef struct {
    const char *device_name, *bundle_path;
    kgen_bundle *bundle;
    kgen_device *device; /* these three are made for a family's use, before any fault */
    kgen_stream *stream;
    kgen_program *program;
    kgen_error error;
    uint64_t digest;
} trial;

/* Each makes a call, given all but its last argument, and is true if that worked. */

/* For a call that has finished with host memory when it returns. */
#define STEP(t, function, ...) step_ended(t, function(__VA_ARGS__, &(t)->error), #function, true)

/* For one that leaves transfers under way. */
#define QUEUE(t, function, ...) step_ended(t, function(__VA_ARGS__, &(t)->error), #function, false)

/* For one that promises to change nothing if it finds no memory, and so is made again. */
#define RETRY(t, function, ...) \
    (STEP(t, function, __VA_ARGS__) || (step_may_repeat(t) && STEP(t, function, __VA_ARGS__)))

bool step_ended(trial *t, kgen_status status, const char *function, bool settles);
bool step_may_repeat(trial *t);

/* Notes a result, which must be the same whenever no call has reported a failure. Returns true. */
bool result_is(trial *t, const void *bytes, size_t size);

/* Each stops at the first failure, destroys what it made, and says whether it came to its end. */
typedef bool use(trial *t);
use use_core, use_formulas, use_population, use_lbm, use_lbm_ranks, use_htm, use_detector,
    use_sections;

#endif
