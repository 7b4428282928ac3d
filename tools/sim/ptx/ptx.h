/* A simulator of the PTX that LLVM emits for sm_70 to sm_90. */
#ifndef KGEN_SIM_PTX_H
#define KGEN_SIM_PTX_H

#include "tools/sim/core/machine.h"

enum {
    PTX_LANES = 32,
    PTX_NEWEST_VERSION = 90, /* 9.0 */
    PTX_MOST_ARGUMENT_BYTES = 4096,
    PTX_MOST_CONSTANT_BYTES = 64 * 1024,
    PTX_MOST_STATIC_SHARED_BYTES = 48 * 1024
};

typedef struct {
    uint32_t offset, size; /* within the block of arguments */
} ptx_parameter;

typedef struct {
    const char *name;
    ptx_parameter *parameters;
    size_t parameter_count;
    uint32_t argument_bytes;
    uint32_t required_size[3]; /* .reqntid, or zeros */
    uint32_t most_threads;     /* .maxntid, or 0 */
    uint32_t shared_bytes;     /* static */
    uint32_t private_bytes;
    const struct ptx_code *code;
} ptx_kernel;

typedef struct ptx_module ptx_module;

typedef enum {
    PTX_LOADED,
    PTX_NOT_PTX,
    PTX_INVALID, /* or valid, but beyond the simulator */
    PTX_TOO_NEW,
    PTX_NO_MEMORY
} ptx_verdict;

/* Translates every kernel, and puts the module's variables in `memory`, which must outlive
 * *module. A report names the line. */
ptx_verdict ptx_module_load(const char *text, sim_memory *memory, ptx_module **module,
                            sim_report *why);
void ptx_module_destroy(ptx_module *module);

/* NULL if there is none. The module owns it. */
const ptx_kernel *ptx_module_kernel(const ptx_module *module, const char *name);

/* Fills in all but the launch's dimensions and its resident groups. `arguments` holds
 * kernel->argument_bytes, and must outlive the launch. */
sim_launch ptx_launch(const ptx_kernel *kernel, const void *arguments,
                      uint32_t dynamic_shared_bytes);

#endif
