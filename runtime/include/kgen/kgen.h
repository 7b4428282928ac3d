/* The kgen runtime: one API over the CUDA driver, HIP and OpenCL, each opened at run time.
 *
 * Every function may be called from several threads at once, on the same objects too, except that
 * nothing may use an object while it is destroyed. Destroy functions accept NULL. Destroy what was
 * made on a device before closing it.
 *
 * A call leaves the thread's current CUDA context and HIP device as it found them. Work given to a
 * stream runs in order, and only the functions named _wait wait for it; a driver may also wait
 * when it frees memory, loads or unloads code, or copies to or from pageable host memory. */
#ifndef KGEN_KGEN_H
#define KGEN_KGEN_H

#include <kgen/bundle.h>
#include <kgen/error.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kgen_device kgen_device;
typedef struct kgen_stream kgen_stream;
typedef struct kgen_buffer kgen_buffer;
typedef struct kgen_event kgen_event;
typedef struct kgen_program kgen_program;
typedef struct kgen_kernel kgen_kernel;

/* "MAJOR.MINOR.PATCH" */
KGEN_API const char *kgen_version(void);

/* Devices ------------------------------------------------------------------------------------ */

typedef enum kgen_driver {
    KGEN_DRIVER_CUDA = 1,
    KGEN_DRIVER_HIP = 2,
    KGEN_DRIVER_OPENCL = 3
} kgen_driver;

typedef struct kgen_device_info {
    char name[32];         /* what kgen_device_open() takes: "cuda:0", "opencl:1", "sim:gfx942" */
    char description[256]; /* the vendor's name for it */
    char target[32];       /* the artefact that suits it best: "sm_90", "gfx942", "opencl" */
    kgen_driver driver;
    kgen_device_class device_class;
    bool simulated;
    uint32_t driver_version; /* on the scale of kgen_artefact.least_driver */
    uint32_t compute_units;
    uint32_t max_group_items;
    uint32_t local_bytes; /* that one group may declare */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    char unfit[256]; /* empty, or why it cannot compute strict results */
} kgen_device_info;

/* Describes up to `capacity` devices and counts all of them: CUDA, HIP, OpenCL, then the
 * simulators. A driver that is absent or broken contributes none, and is no failure; opening one
 * of its devices by name says what is wrong with it. */
KGEN_API kgen_status kgen_device_list(kgen_device_info *devices, size_t capacity, size_t *count,
                                      kgen_error *error);

/* Opens "cuda[:N]", "hip[:N]", "opencl[:N]", "sim:gfx942" or "sim:sm_90". NULL opens a GPU if
 * there is one, else an OpenCL CPU, and never a simulator. The simulators are found in the folder
 * that the environment variable KGEN_SIMULATORS names. Fails with KGEN_ERROR_ARGUMENT for any
 * other name, and KGEN_ERROR_NO_DEVICE if that device is absent. The caller closes *device. */
KGEN_API kgen_status kgen_device_open(const char *name, kgen_device **device, kgen_error *error);

/* Work in the caller's own context, which must outlive *device and is never destroyed by it. */
KGEN_API kgen_status kgen_device_adopt_cuda(void *cu_context, kgen_device **device,
                                            kgen_error *error);
KGEN_API kgen_status kgen_device_adopt_hip(int ordinal, kgen_device **device, kgen_error *error);
KGEN_API kgen_status kgen_device_adopt_opencl(void *cl_context, void *cl_device_id,
                                              kgen_device **device, kgen_error *error);

KGEN_API void kgen_device_close(kgen_device *device);

/* Lives as long as the device. */
KGEN_API const kgen_device_info *kgen_device_describe(const kgen_device *device);

/* The local memory that a group may have in all if its kernel takes some as an argument. On NVIDIA
 * through CUDA that is more than local_bytes: 227 KB on sm_90. */
KGEN_API uint32_t kgen_device_local_limit(const kgen_device *device);

typedef struct kgen_memory_use {
    uint64_t held_bytes;      /* by this device's live buffers, adopted ones apart */
    uint64_t available_bytes; /* the driver's figure; on OpenCL, the total less held_bytes */
} kgen_memory_use;

KGEN_API kgen_status kgen_device_memory(kgen_device *device, kgen_memory_use *use,
                                        kgen_error *error);

/* For checking kernels. Buffers created from now on are filled with a NaN pattern and lie between
 * guard words; creating and destroying them waits for the device. */
KGEN_API void kgen_device_enable_guards(kgen_device *device);

/* Fails with KGEN_ERROR_RESULT if a guard word has changed, of a live buffer or of one destroyed
 * since the last call. Wait for the streams first. */
KGEN_API kgen_status kgen_device_check_guards(kgen_device *device, kgen_error *error);

/* Streams and events ------------------------------------------------------------------------- */

KGEN_API kgen_status kgen_stream_create(kgen_device *device, kgen_stream **stream,
                                        kgen_error *error);

/* Wraps the caller's CUstream, hipStream_t (NULL is the default stream) or in-order
 * cl_command_queue, which stays the caller's. */
KGEN_API kgen_status kgen_stream_adopt(kgen_device *device, void *native, kgen_stream **stream,
                                       kgen_error *error);

/* Work already given to the stream still runs. */
KGEN_API void kgen_stream_destroy(kgen_stream *stream);
KGEN_API void *kgen_stream_native(const kgen_stream *stream);
KGEN_API kgen_device *kgen_stream_device(const kgen_stream *stream);

/* Waits for all work given so far. A kernel that failed is reported here at the latest. */
KGEN_API kgen_status kgen_stream_wait(kgen_stream *stream, kgen_error *error);

/* Makes later work on the stream start after the event, without blocking the host. */
KGEN_API kgen_status kgen_stream_follow(kgen_stream *stream, kgen_event *event, kgen_error *error);

/* Marks the end of the work given to the stream so far. The caller destroys *event. */
KGEN_API kgen_status kgen_event_record(kgen_stream *stream, kgen_event **event, kgen_error *error);
KGEN_API void kgen_event_destroy(kgen_event *event);
KGEN_API kgen_status kgen_event_wait(kgen_event *event, kgen_error *error);

/* Device time between two events that have both been reached. An adopted OpenCL queue must have
 * profiling enabled. */
KGEN_API kgen_status kgen_event_seconds(kgen_event *start, kgen_event *end, double *seconds,
                                        kgen_error *error);

/* Buffers ------------------------------------------------------------------------------------ */

/* Its contents are undefined; the size may be 0. Fails with KGEN_ERROR_MEMORY, naming the bytes
 * needed and available. */
KGEN_API kgen_status kgen_buffer_create(kgen_device *device, size_t size, kgen_buffer **buffer,
                                        kgen_error *error);

/* Wraps the caller's CUDA or HIP device pointer, or cl_mem, which stays the caller's. */
KGEN_API kgen_status kgen_buffer_adopt(kgen_device *device, void *native, size_t size,
                                       kgen_buffer **buffer, kgen_error *error);

/* Wait first for the work that uses it. */
KGEN_API void kgen_buffer_destroy(kgen_buffer *buffer);
KGEN_API void *kgen_buffer_native(const kgen_buffer *buffer);
KGEN_API size_t kgen_buffer_size(const kgen_buffer *buffer);

/* These four give work to the stream. Offsets and sizes are in bytes, and a range outside its
 * buffer is KGEN_ERROR_ARGUMENT. Host memory must stay valid, and untouched, until the stream has
 * been waited for. */
KGEN_API kgen_status kgen_buffer_write(kgen_stream *stream, kgen_buffer *target, size_t offset,
                                       const void *source, size_t size, kgen_error *error);
KGEN_API kgen_status kgen_buffer_read(kgen_stream *stream, const kgen_buffer *source, size_t offset,
                                      void *target, size_t size, kgen_error *error);
/* The two ranges may not overlap. */
KGEN_API kgen_status kgen_buffer_copy(kgen_stream *stream, kgen_buffer *target,
                                      size_t target_offset, const kgen_buffer *source,
                                      size_t source_offset, size_t size, kgen_error *error);
/* The offset and the size are multiples of 4. */
KGEN_API kgen_status kgen_buffer_fill(kgen_stream *stream, kgen_buffer *target, size_t offset,
                                      uint32_t word, size_t size, kgen_error *error);

/* Programs and launches ---------------------------------------------------------------------- */

/* Picks the bundle's artefact and schedule for the device, and loads them. If none fits, fails
 * with KGEN_ERROR_UNSUPPORTED, naming the device, what the bundle holds and the command that adds
 * what is missing. The bundle must outlive *program, which the caller destroys. */
KGEN_API kgen_status kgen_program_load(kgen_device *device, const kgen_bundle *bundle,
                                       kgen_program **program, kgen_error *error);

/* The same, but reads no tuning record. The schedule is one of the bundle's, which then counts as
 * tuned for any work; or NULL for the choice that is made without tuning. */
KGEN_API kgen_status kgen_program_load_schedule(kgen_device *device, const kgen_bundle *bundle,
                                                const kgen_schedule *schedule,
                                                kgen_program **program, kgen_error *error);

/* Wait first for its launches. */
KGEN_API void kgen_program_destroy(kgen_program *program);
KGEN_API kgen_device *kgen_program_device(const kgen_program *program);
KGEN_API const kgen_bundle *kgen_program_bundle(const kgen_program *program);
KGEN_API const kgen_artefact *kgen_program_artefact(const kgen_program *program);

/* The schedule that was tuned for any work, else the first that suits the device's class and fits
 * its limits, else the first that fits. NULL if the bundle has no schedules. */
KGEN_API const kgen_schedule *kgen_program_schedule(const kgen_program *program);

/* For a caller whose best schedule depends on the size of the work, in a unit of its own. Returns
 * the one recorded for the nearest size within a factor of 2, else the one for any work, else
 * NULL. It fits the device. Records are read once, by kgen_program_load(). */
KGEN_API const kgen_schedule *kgen_program_tuned(const kgen_program *program, uint64_t work);

/* Records kgen_program_schedule() as the best for this code on this kind of device, as `kgen tune`
 * does; a `work` of 0 means any. Several processes may do so at once. Writes the record's path,
 * cut to the capacity, which may be 0. Fails with KGEN_ERROR_FILE. */
KGEN_API kgen_status kgen_program_save_tuning(const kgen_program *program, uint64_t work,
                                              char *path, size_t path_capacity, kgen_error *error);

/* Whether the device has the group size and local memory that one of the bundle's schedules needs.
 * NULL, the program's own, always fits. If one of its kernels takes local memory as an argument,
 * the limit is kgen_device_local_limit(). */
KGEN_API bool kgen_program_fits(const kgen_program *program, const kgen_schedule *schedule);

/* Finds a kernel under one of the bundle's schedules; NULL means kgen_program_schedule(). OpenCL
 * builds a schedule the first time that it is asked for. The program owns *kernel. Fails with
 * KGEN_ERROR_ARGUMENT if there is no such kernel, and KGEN_ERROR_UNSUPPORTED if it does not fit. */
KGEN_API kgen_status kgen_program_kernel(kgen_program *program, const char *name,
                                         const kgen_schedule *schedule, kgen_kernel **kernel,
                                         kgen_error *error);

KGEN_API const kgen_kernel_info *kgen_kernel_describe(const kgen_kernel *kernel);

typedef struct kgen_resources {
    uint32_t registers, scratch_bytes; /* of a work-item; scratch is spills and private arrays */
    uint32_t local_bytes;              /* that a group declares */
    uint32_t groups_per_unit;          /* resident at once; 0 if the caller chooses their size */
} kgen_resources;

/* What the driver's compiler made of a PTX kernel. Fails with KGEN_ERROR_UNSUPPORTED on HIP, on
 * OpenCL and on a simulator. */
KGEN_API kgen_status kgen_kernel_resources(const kgen_kernel *kernel, kgen_resources *resources,
                                           kgen_error *error);

/* In both arrays a 0 after the first entry stands for 1, so {{n}} is a launch in one dimension.
 * No groups at all, groups[0] == 0, is a launch that does nothing. */
typedef struct kgen_grid {
    uint32_t groups[3];
    uint32_t group_size[3]; /* all 0 for the size that the kernel was compiled for */
} kgen_grid;

/* A buffer, or a value in the member that `type` names. The functions below make them. */
typedef struct kgen_argument {
    const kgen_buffer *buffer;
    kgen_type type; /* 0 for a buffer */
    union {
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        const void *bytes;
    } value;
} kgen_argument;

KGEN_API kgen_argument kgen_pass_buffer(const kgen_buffer *buffer);
KGEN_API kgen_argument kgen_pass_i32(int32_t value);
KGEN_API kgen_argument kgen_pass_u32(uint32_t value);
KGEN_API kgen_argument kgen_pass_i64(int64_t value);
KGEN_API kgen_argument kgen_pass_u64(uint64_t value);
KGEN_API kgen_argument kgen_pass_f32(float value);
KGEN_API kgen_argument kgen_pass_f64(double value);
KGEN_API kgen_argument kgen_pass_i8(int8_t value);
KGEN_API kgen_argument kgen_pass_u8(uint8_t value);
KGEN_API kgen_argument kgen_pass_i16(int16_t value);
KGEN_API kgen_argument kgen_pass_u16(uint16_t value);

/* A value of any type of that size, such as a vector or a struct. It is read by the launch. */
KGEN_API kgen_argument kgen_pass_bytes(const void *value, size_t size);

/* For a __local pointer: each group gets that many bytes, aligned to 16, with undefined contents.
 */
KGEN_API kgen_argument kgen_pass_local(size_t bytes);

/* Gives a launch to the stream. The arguments are checked against the kernel's own, and are read
 * before the call returns. Arguments, a grid or a group that the kernel or the driver cannot take
 * are KGEN_ERROR_ARGUMENT. A generated NAME.kgen.h wraps this in a typed launcher for each kernel.
 */
KGEN_API kgen_status kgen_launch(kgen_stream *stream, kgen_kernel *kernel, kgen_grid grid,
                                 const kgen_argument *arguments, size_t argument_count,
                                 kgen_error *error);

/* The most groups of a kernel, compiled for one group size, that kgen_launch_cooperative() takes.
 * It is 0 without cooperative launch: on OpenCL, before ROCm 5.5, and where the driver says so.
 * Local memory that is passed as an argument is not counted here, and may lower it. */
KGEN_API kgen_status kgen_kernel_cooperative_limit(const kgen_kernel *kernel, uint32_t *groups,
                                                   kgen_error *error);

/* Like kgen_launch(), but all groups run at once, so they may wait for each other. Fails with
 * KGEN_ERROR_UNSUPPORTED without cooperative launch, and KGEN_ERROR_ARGUMENT past the limit. */
KGEN_API kgen_status kgen_launch_cooperative(kgen_stream *stream, kgen_kernel *kernel,
                                             kgen_grid grid, const kgen_argument *arguments,
                                             size_t argument_count, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif
