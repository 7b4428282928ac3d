/* The child process that runs cases on one device. */
#ifndef KGEN_VERIFY_WORKER_H
#define KGEN_VERIFY_WORKER_H

#include "tools/verify/verification.h"

/* The cases that one device has yet to run. */
typedef struct {
    result **results;
    size_t count;
} assignment;

typedef struct {
    result_status status;
    /* Why the bundle could not be loaded, or KGEN_OK. If it could not, this is the verdict on all
     * of its cases. */
    kgen_status load_status;
    digest digest;
    char target[32], judge[256], cause[2048], remedy[1024];
} verdict;

/* Sends a verdict on each case of an assignment in turn. Stops after the first that fails or cannot
 * be loaded, since that may have left the driver or the heap in any state. */
void worker_main(int pipe, const void *cases);

#endif
