#include "tools/vecadd/vectors.h"

#include <kgen/vecadd.h>

#include <math.h>

enum { PIECE_FLOATS = 1 << 16 };

/* The factor fills the significand, so that most sums are rounded. */
static float seeded_operand(uint64_t seed, int vector, uint64_t position)
{
    return 100 * seeded_uniform(2 * seed + vector, position);
}

vectors vectors_of_bundle(const workbench *bench)
{
    return (vectors){.bench = bench,
                     .count = workbench_integer(bench, "count"),
                     .seed = workbench_integer(bench, "seed"),
                     .operand = seeded_operand};
}

static size_t piece_length(const vectors *v, size_t first)
{
    return v->count - first < PIECE_FLOATS ? v->count - first : PIECE_FLOATS;
}

static kgen_status allocate(vectors *v, int vector, kgen_error *error)
{
    kgen_device *device = v->bench->device;
    size_t size = v->count * sizeof(float), skew = v->skews[vector] * sizeof(float);
    if (skew == 0)
        return kgen_buffer_create(device, size, &v->buffers[vector], error);
    kgen_status status = kgen_buffer_create(device, skew + size, &v->allocations[vector], error);
    if (status != KGEN_OK)
        return status;
    char *start = kgen_buffer_native(v->allocations[vector]);
    return kgen_buffer_adopt(device, start + skew, size, &v->buffers[vector], error);
}

static bool write_operand(job *j, const vectors *v, int vector)
{
    kgen_stream *stream = v->bench->stream;
    kgen_error error;
    float piece[PIECE_FLOATS];
    for (size_t first = 0; first < v->count; first += PIECE_FLOATS) {
        size_t length = piece_length(v, first);
        for (size_t i = 0; i < length; i++)
            piece[i] = v->operand(v->seed, vector, first + i);
        if (kgen_buffer_write(stream, v->buffers[vector], first * sizeof(float), piece,
                              length * sizeof(float), &error) ||
            kgen_stream_wait(stream, &error))
            return fail_runtime(j, &error);
    }
    return true;
}

bool vectors_create(job *j, vectors *v)
{
    kgen_error error;
    for (int vector = 0; vector < VECTOR_COUNT; vector++)
        if (allocate(v, vector, &error) != KGEN_OK)
            return fail_runtime(j, &error);
    return write_operand(j, v, VECTOR_A) && write_operand(j, v, VECTOR_B);
}

void vectors_destroy(vectors *v)
{
    kgen_stream_wait(v->bench->stream, NULL);
    for (int vector = 0; vector < VECTOR_COUNT; vector++) {
        kgen_buffer_destroy(v->buffers[vector]);
        kgen_buffer_destroy(v->allocations[vector]);
    }
}

kgen_status vectors_add(const vectors *v, const kgen_schedule *schedule, kgen_error *error)
{
    return kgen_vecadd(v->bench->stream, v->bench->program, schedule, v->buffers[VECTOR_A],
                       v->buffers[VECTOR_B], v->buffers[VECTOR_SUM], v->count, error);
}

static bool check_element(job *j, const vectors *v, size_t position, float sum)
{
    float a = v->operand(v->seed, VECTOR_A, position), b = v->operand(v->seed, VECTOR_B, position);
    float expected = a + b;
    if (isnan(expected) ? isnan(sum) : sum == expected && !signbit(sum) == !signbit(expected))
        return true;
    return fail_run(j, "element %zu of %zu is %.9g, but %.9g + %.9g is %.9g", position, v->count,
                    sum, a, b, expected);
}

bool vectors_check(job *j, const vectors *v, digest *d)
{
    kgen_stream *stream = v->bench->stream;
    kgen_error error;
    float piece[PIECE_FLOATS];
    for (size_t first = 0; first < v->count; first += PIECE_FLOATS) {
        size_t length = piece_length(v, first);
        if (kgen_buffer_read(stream, v->buffers[VECTOR_SUM], first * sizeof(float), piece,
                             length * sizeof(float), &error) ||
            kgen_stream_wait(stream, &error))
            return fail_runtime(j, &error);
        for (size_t i = 0; i < length; i++)
            if (!check_element(j, v, first + i, piece[i]))
                return false;
        digest_add_f32(d, "sum", first, piece, length);
    }
    return true;
}
