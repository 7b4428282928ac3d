/* A bounds-checked reader of AMD code objects, versions 4 to 6, as LLVM's "User Guide for AMDGPU
 * Backend" defines them. What it returns is in the job's arena, or points into the given bytes. */
#ifndef KGEN_GEN_HSACO_OBJECT_H
#define KGEN_GEN_HSACO_OBJECT_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

enum {
    HSACO_DESCRIPTOR_BYTES = 64,
    HSACO_ROUND_TO_NEAREST = 0,
    HSACO_KEEP_SUBNORMALS = 3,
};

typedef enum {
    HSACO_FEATURE_UNSUPPORTED,
    HSACO_FEATURE_ANY,
    HSACO_FEATURE_OFF,
    HSACO_FEATURE_ON
} hsaco_feature;

typedef struct {
    const char *name;
    unsigned machine; /* in the ELF flags */
    int generation;
    bool accumulators; /* they share a file with the vector registers */
    uint32_t local_bytes;
} hsaco_processor;

/* What a kernel may ask to find in its first scalar registers, in the order that they get there. */
typedef enum {
    HSACO_USER_SEGMENT_BUFFER,
    HSACO_USER_DISPATCH_POINTER,
    HSACO_USER_QUEUE_POINTER,
    HSACO_USER_ARGUMENT_POINTER,
    HSACO_USER_DISPATCH_ID,
    HSACO_USER_FLAT_SCRATCH,
    HSACO_USER_SEGMENT_SIZE,
    HSACO_USER_KINDS
} hsaco_user_value;

/* A kernel descriptor, which is all that the hardware reads. */
typedef struct {
    uint32_t local_bytes, scratch_bytes, argument_bytes;
    uint64_t entry;            /* address of the first instruction */
    uint32_t vector_registers; /* allocated, with the accumulators */
    uint32_t first_accumulator;
    uint32_t scalar_registers; /* allocated; 0 from GFX10 on, where every wave has them all */
    uint32_t wave_size;
    uint32_t rounding[2], subnormals[2]; /* of f32, then of f16 and f64 */
    bool ieee_mode, clamps_nan, saturates_f16;
    bool has_scratch, dynamic_stack;
    uint32_t user_registers;
    uint32_t user_value_registers[HSACO_USER_KINDS]; /* 0 if it is not asked for */
    uint32_t preload_count, preload_first;           /* dwords of the arguments */
    bool group_id[3], group_info;
    uint32_t item_id_dimensions;
} hsaco_descriptor;

typedef struct {
    const char *kind; /* "by_value", "global_buffer", "hidden_block_count_x" */
    uint32_t offset, size;
} hsaco_argument;

/* What the metadata, which the driver reads, says of a kernel; and what its symbols lead to. */
typedef struct {
    const char *name, *symbol;
    hsaco_argument *arguments; /* the explicit ones, then the hidden ones */
    size_t argument_count, explicit_count;
    uint32_t argument_bytes, local_bytes, scratch_bytes;
    uint32_t wave_size, most_items;
    uint32_t group_size[3]; /* all 0 unless one size is required */
    uint32_t scalar_registers, vector_registers, accumulators;
    uint32_t scalar_spills, vector_spills; /* registers */
    uint32_t dynamic_stack;

    uint64_t descriptor_address;
    hsaco_descriptor descriptor;
    uint64_t code_address, code_bytes; /* of the function that has the kernel's name */
} hsaco_kernel;

typedef struct {
    uint64_t address, memory_size;
    kgen_bytes contents; /* the rest, up to memory_size, is zero */
    bool writable, executable;
} hsaco_segment;

typedef struct {
    const hsaco_processor *processor;
    int version;
    hsaco_feature xnack, sramecc;
    const char *target; /* in the metadata: "amdgcn-amd-amdhsa--gfx942" */
    uint32_t metadata_version[2];
    hsaco_kernel *kernels;
    size_t kernel_count;
    hsaco_segment *segments; /* the loadable ones */
    size_t segment_count;
    const char *undefined_symbol; /* the first, or NULL */
    bool has_relocations;
} hsaco_object;

/* The length of an object that comes without one, as hipModuleLoadData() gets it: up to the end of
 * its section headers. 0 if it is no ELF file. */
size_t hsaco_length(const void *image);

bool hsaco_read(job *j, kgen_bytes bytes, hsaco_object *object);

/* The file's bytes for that range of addresses, or NULL unless one segment holds them all. */
const uint8_t *hsaco_bytes_at(const hsaco_object *object, uint64_t address, uint64_t size);

/* Whether the descriptor asks for IEEE arithmetic. An error begins with `subject`. */
bool hsaco_check_modes(job *j, const char *subject, const hsaco_descriptor *descriptor);

const hsaco_kernel *hsaco_find_kernel(const hsaco_object *object, const char *name);

#endif
