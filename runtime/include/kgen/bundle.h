/* What a bundle holds, and how to open one. Included by <kgen/kgen.h>.
 *
 * A bundle is immutable once open, so any number of threads may read it. Every pointer reached
 * from it lives until kgen_bundle_close(). */
#ifndef KGEN_BUNDLE_H
#define KGEN_BUNDLE_H

#include <kgen/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kgen_bundle kgen_bundle;

typedef struct kgen_bytes {
    const void *data;
    size_t size;
} kgen_bytes;

/* The values of the enumerations below are stored in bundles, and never change. */

typedef enum kgen_parameter_type {
    KGEN_PARAMETER_INTEGERS = 1,
    KGEN_PARAMETER_REALS = 2,
    KGEN_PARAMETER_TEXTS = 3
} kgen_parameter_type;

/* One entry of the resolved spec. A single value is a list of one. */
typedef struct kgen_parameter {
    const char *name; /* the spec key, dotted: "viscosity", "initial.velocity" */
    kgen_parameter_type type;
    bool compiled; /* fixed in the kernels; otherwise a default that a run may change */
    size_t count;
    const int64_t *integers; /* only the list that `type` names is set */
    const double *reals;
    const char *const *texts;
} kgen_parameter;

typedef enum kgen_type {
    KGEN_TYPE_I32 = 1,
    KGEN_TYPE_U32 = 2,
    KGEN_TYPE_I64 = 3,
    KGEN_TYPE_U64 = 4,
    KGEN_TYPE_F32 = 5,
    KGEN_TYPE_F64 = 6,
    KGEN_TYPE_I8 = 7,
    KGEN_TYPE_U8 = 8,
    KGEN_TYPE_I16 = 9,
    KGEN_TYPE_U16 = 10,
    KGEN_TYPE_F16 = 11,     /* only behind a pointer */
    KGEN_TYPE_LOCAL = 0xff, /* only in a kgen_argument, from kgen_pass_local() */
    KGEN_TYPE_LANE = 0x100,
    KGEN_TYPE_BYTES = 0x8000
} kgen_type;

/* A vector of 2, 3, 4, 8 or 16 lanes that is passed by value. A buffer has its lanes' type. */
#define KGEN_TYPE_VECTOR(scalar, lanes) ((kgen_type)((scalar) + KGEN_TYPE_LANE * (lanes)))

/* A struct or union of that many bytes, below 32,768. */
#define KGEN_TYPE_STRUCT(bytes) ((kgen_type)(KGEN_TYPE_BYTES + (bytes)))

/* In bytes, where a vector of 3 is as large as one of 4; 0 for what is no type. */
static inline size_t kgen_type_size(kgen_type type)
{
    static const uint8_t sizes[] = {0, 4, 4, 8, 8, 4, 8, 1, 1, 2, 2, 2};
    static const uint8_t widths[] = {1, 0, 2, 4, 4, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 16};
    size_t code = (size_t)type, scalar = code % KGEN_TYPE_LANE, lanes = code / KGEN_TYPE_LANE;
    if (code / KGEN_TYPE_BYTES == 1)
        return code - KGEN_TYPE_BYTES;
    return scalar < sizeof sizes && lanes < sizeof widths ? (size_t)sizes[scalar] * widths[lanes]
                                                          : 0;
}

typedef enum kgen_passing {
    KGEN_PASS_VALUE = 1,
    KGEN_PASS_INPUT = 2,  /* __global const TYPE *, or __constant TYPE * */
    KGEN_PASS_BUFFER = 3, /* __global TYPE * */
    /* __local TYPE *. In PTX and HSACO it is a uint32_t: an offset into the launch's dynamic shared
     * memory, which is a multiple of 16, and 0 for a kernel's first such argument. */
    KGEN_PASS_LOCAL = 4
} kgen_passing;

typedef struct kgen_argument_info {
    const char *name;
    kgen_passing passing;
    kgen_type type; /* of the value, or of the buffer's elements */
} kgen_argument_info;

typedef enum kgen_device_class {
    KGEN_CLASS_CPU = 1,
    KGEN_CLASS_NVIDIA_GPU = 2,
    KGEN_CLASS_AMD_GPU = 4,
    KGEN_CLASS_OTHER_GPU = 8
} kgen_device_class;

#define KGEN_CLASS_ANY_GPU (KGEN_CLASS_NVIDIA_GPU | KGEN_CLASS_AMD_GPU | KGEN_CLASS_OTHER_GPU)

typedef struct kgen_macro {
    const char *name;
    int64_t value;
} kgen_macro;

/* A way to divide the work. Schedules change the speed, and never the bits of a result. */
typedef struct kgen_schedule {
    const char *name;     /* letters, digits and '_' */
    uint32_t suits;       /* the kgen_device_class bits of the devices that it is meant for */
    uint32_t local_bytes; /* the most that one of its kernels needs, with its arguments' */
    const kgen_macro *macros;
    size_t macro_count;
} kgen_schedule;

/* A kernel that depends on the schedule has an entry for each schedule that provides it. Its
 * symbol in PTX and HSACO is NAME_SCHEDULE. In OpenCL C it is NAME, once the schedule's macros
 * are defined. Any other kernel has one entry, and its symbol is NAME everywhere. */
typedef struct kgen_kernel_info {
    const char *name;
    const char *schedule;     /* NULL if the kernel is the same under every schedule */
    uint32_t group_size[3];   /* work-items in a group; all 0 if the caller chooses */
    uint32_t groups_per_unit; /* registers are rationed so that this many fit; 0: no ration */
    const kgen_argument_info *arguments;
    size_t argument_count;
} kgen_kernel_info;

typedef enum kgen_format {
    KGEN_FORMAT_OPENCL_C = 1,
    KGEN_FORMAT_PTX = 2,
    KGEN_FORMAT_HSACO = 3
} kgen_format;

typedef struct kgen_artefact {
    const char *target; /* "opencl", "sm_90", "gfx942" */
    kgen_format format;
    /* The oldest driver that loads it, as cuDriverGetVersion() or hipRuntimeGetVersion() counts;
     * 0 for OpenCL C. */
    uint32_t least_driver;
    kgen_bytes code; /* in an open bundle: 8-byte aligned, and followed by an uncounted NUL */
} kgen_artefact;

typedef struct kgen_manifest {
    const char *name;
    const char *family;
    const char *generator; /* "kgen 0.1.0" */
    const kgen_parameter *parameters;
    size_t parameter_count;
    const kgen_schedule *schedules; /* best first */
    size_t schedule_count;
    const kgen_kernel_info *kernels;
    size_t kernel_count;
    const kgen_artefact *artefacts;
    size_t artefact_count;
} kgen_manifest;

/* Checks and copies `bytes`, such as a generated NAME_bundle. Fails with KGEN_ERROR_BUNDLE if they
 * are no bundle, are damaged, or need a newer runtime. The caller closes *bundle. */
KGEN_API kgen_status kgen_bundle_open(kgen_bytes bytes, kgen_bundle **bundle, kgen_error *error);

/* The same from a .kgb file; also fails with KGEN_ERROR_FILE. */
KGEN_API kgen_status kgen_bundle_open_file(const char *path, kgen_bundle **bundle,
                                           kgen_error *error);

/* Accepts NULL. Destroy the programs loaded from the bundle first. */
KGEN_API void kgen_bundle_close(kgen_bundle *bundle);

KGEN_API const kgen_manifest *kgen_bundle_manifest(const kgen_bundle *bundle);

/* The parameter of that name, if it has that type and at least `least_count` values; else NULL. */
KGEN_API const kgen_parameter *kgen_bundle_parameter(const kgen_bundle *bundle, const char *name,
                                                     kgen_parameter_type type, size_t least_count);

/* The value that the schedule gives to a macro, or `absent`. */
KGEN_API int64_t kgen_schedule_macro(const kgen_schedule *schedule, const char *name,
                                     int64_t absent);

#ifdef __cplusplus
}
#endif
#endif
