#include "tools/bench/copy.h"

#include <math.h>
#include <string.h>

#define MIB ((uint64_t)1 << 20)

enum { PIECE_FLOATS = 1 << 18, PIECE_BYTES = PIECE_FLOATS * sizeof(float) };

/* The bounds are generous: they are to catch work that was skipped, not to grade a kernel. */
typedef struct {
    uint64_t copy_bytes;
    double headroom;      /* the memory's best rate is under this multiple of the copy's */
    bool one_unit_copies; /* so all the compute units together may reach a multiple of that */
    uint64_t cache_bytes; /* more than the last-level cache of any device of the class */
} memory_system;

static const memory_system memory_systems[] = {
    [KGEN_CLASS_CPU] = {128 * MIB, 2, true, 2048 * MIB},
    [KGEN_CLASS_NVIDIA_GPU] = {1024 * MIB, 1.3, false, 256 * MIB},
    [KGEN_CLASS_AMD_GPU] = {1024 * MIB, 1.6, false, 512 * MIB},
    [KGEN_CLASS_OTHER_GPU] = {256 * MIB, 2, false, 512 * MIB},
};

static const double cache_speedup = 8;

bool copy_admits(job *j, const kgen_device_info *device, double copy_bytes_per_second,
                 const measurement *m)
{
    if (!isfinite(m->rate) || m->rate <= 0) {
        fail_run(j, "%s took no time that %s can measure", m->name, device->name);
        return advise(j, "time a larger case");
    }
    const memory_system *memory = &memory_systems[device->device_class];
    double most = copy_bytes_per_second * memory->headroom;
    if (memory->one_unit_copies)
        most *= device->compute_units;
    if (m->working_bytes < memory->cache_bytes)
        most *= cache_speedup;
    if (m->bytes_per_second <= most)
        return true;
    fail_run(j, "%s ended sooner than the memory of %s allows, so it has no rate", m->name,
             device->name);
    return advise(j, "work was skipped, or other work on the device slowed the copy");
}

typedef struct {
    workbench bench;
    kgen_buffer *source, *target;
    size_t size;
} copy;

static kgen_status enqueue(void *data, kgen_error *error)
{
    const copy *c = data;
    return kgen_buffer_copy(c->bench.stream, c->target, 0, c->source, 0, c->size, error);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The source is `piece` over and over. */
static bool prepare(job *j, copy *c, const void *piece)
{
    kgen_device *device = c->bench.device;
    const kgen_device_info *info = kgen_device_describe(device);
    kgen_error error;
    kgen_memory_use use;
    if (kgen_device_memory(device, &use, &error))
        return fail_runtime(j, &error);
    uint64_t fits = least(use.available_bytes / 3, info->max_buffer_bytes);
    uint64_t pieces = least(memory_systems[info->device_class].copy_bytes, fits) / PIECE_BYTES;
    c->size = (pieces ? pieces : 1) * PIECE_BYTES;

    if (kgen_stream_create(device, &c->bench.stream, &error) ||
        kgen_buffer_create(device, c->size, &c->source, &error) ||
        kgen_buffer_create(device, c->size, &c->target, &error) ||
        kgen_buffer_fill(c->bench.stream, c->target, 0, 0, c->size, &error))
        return fail_runtime(j, &error);
    for (size_t offset = 0; offset < c->size; offset += PIECE_BYTES)
        if (kgen_buffer_write(c->bench.stream, c->source, offset, piece, PIECE_BYTES, &error))
            return fail_runtime(j, &error);
    return true;
}

static bool check(job *j, const copy *c, const void *piece)
{
    kgen_error error;
    void *copied = job_allocate(j, PIECE_BYTES, 1);
    for (size_t offset = 0; offset < c->size; offset += PIECE_BYTES) {
        if (kgen_buffer_read(c->bench.stream, c->target, offset, copied, PIECE_BYTES, &error) ||
            kgen_stream_wait(c->bench.stream, &error))
            return fail_runtime(j, &error);
        if (memcmp(copied, piece, PIECE_BYTES) != 0)
            return fail_run(j, "a plain copy within the device changed the data");
    }
    return true;
}

bool copy_measure(job *j, kgen_device *device, double *bytes_per_second)
{
    float *piece = JOB_NEW(j, float, PIECE_FLOATS);
    for (size_t i = 0; i < PIECE_FLOATS; i++)
        piece[i] = 100 * seeded_uniform(0, i);
    copy c = {.bench.device = device};
    double seconds;
    bool ok = prepare(j, &c, piece) && bench_time(j, &c.bench, enqueue, &c, &seconds) &&
              check(j, &c, piece) &&
              (seconds > 0 || fail_run(j, "the device's clock did not advance during a copy"));
    if (ok)
        *bytes_per_second = 2 * (double)c.size / seconds;
    if (c.bench.stream)
        kgen_stream_wait(c.bench.stream, NULL);
    kgen_buffer_destroy(c.source);
    kgen_buffer_destroy(c.target);
    kgen_stream_destroy(c.bench.stream);
    return ok;
}
