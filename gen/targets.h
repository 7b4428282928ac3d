/* The table of targets: a row for each GPU, and one for OpenCL. */
#ifndef KGEN_GEN_TARGETS_H
#define KGEN_GEN_TARGETS_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

/* The most that the project itself has done with a target's artefacts. */
typedef enum { EVIDENCE_COMPILED, EVIDENCE_SIMULATED, EVIDENCE_HARDWARE } target_evidence;

/* What one compute unit holds: NVIDIA's multiprocessor, CDNA's unit or RDNA's pair of them. */
typedef struct {
    uint32_t waves;
    uint32_t registers, register_step; /* of one lane of one of its four SIMDs; given in steps */
    uint32_t local_kibibytes, local_step, local_reserve; /* the last two in bytes, for a group */
} compute_unit;

typedef struct {
    const char *name;
    const char *group;    /* "nvidia", "amd", or NULL */
    const char *hardware; /* "H100, H200" */
    kgen_format format;
    int code_version;      /* the PTX ISA times 10, or the AMD code object version */
    uint32_t least_driver; /* as in kgen_artefact */
    int least_llvm;        /* the major version that first compiles it; 0 for OpenCL */
    target_evidence evidence;
    uint32_t most_groups; /* that one of NVIDIA's compute units holds at once; else 0 */
    compute_unit unit;
} target;

typedef struct {
    const target **items;
    size_t count;
} target_list;

const target *target_table(size_t *count);

/* The row of exactly that name, or NULL. */
const target *target_named(const char *name);

/* Whether the LLVM that kgen-cc was built with compiles it. */
bool target_available(const target *t);

/* Adds the targets and groups that a list such as "sm_90,amd" names. The result has no repeats and
 * is in the order of the table. */
bool targets_parse(job *j, const char *names, target_list *targets);

/* The best available target for a device whose own is `device_target`: that one or, since PTX runs
 * on later GPUs, the newest before it. */
const target *target_for_device(job *j, const char *device_target);

#endif
