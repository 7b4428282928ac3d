/* A check on a device. */
#ifndef KGEN_TOOLS_KERNEL_EXECUTION_H
#define KGEN_TOOLS_KERNEL_EXECUTION_H

#include "tools/family.h"
#include "tools/kernel/checks.h"

typedef struct {
    job *job;
    const workbench *bench;
    const check *check;
    kgen_kernel *kernel;
    kgen_argument *arguments;
    kgen_buffer **buffers; /* for each argument, or NULL */
    char **copies;         /* of each buffer on the host: as it starts, and then as it ended */
    bool judged;           /* some buffer has met an `expect` */
} execution;

/* For the program's bundle and schedule. */
context context_of(job *j, const workbench *bench);

/* Makes and fills the buffers. Close it in any case. */
bool execution_open(job *j, const workbench *bench, const check *ck, execution *x);
void execution_close(execution *x);

kgen_status execution_launch(const execution *x, kgen_error *error);

/* Waits, reads the buffers that the kernel may write, adds them to the digest, and holds them to
 * what is expected. */
bool execution_judge(execution *x, digest *d);

#endif
