/* The vecadd suite: both kernels, bit for bit against the host. */
#include "tools/vecadd/vecadd.h"
#include "tools/vecadd/vectors.h"

#include <float.h>
#include <math.h>

/* Among their pairs are sums that are subnormal, that overflow, that cancel, and that fall halfway
 * between two floats. */
static const float edge_magnitudes[] = {0,       FLT_TRUE_MIN,    FLT_MIN - FLT_TRUE_MIN,
                                        FLT_MIN, 1.5f * FLT_MIN,  FLT_EPSILON / 2,
                                        1,       1 + FLT_EPSILON, 0x1p103f,
                                        FLT_MAX, INFINITY,        NAN};

enum {
    EDGE_VALUES = 2 * COUNT_OF(edge_magnitudes),
    /* Every pair, so often that they fill a whole group of the largest schedule. */
    EDGE_COUNT = 127 * EDGE_VALUES * EDGE_VALUES,
    DROP_IN_GROUP_SIZE = 256,
    MOST_SKEWED_COUNT = 1 << 17
};

static float edge_operand(uint64_t seed, int vector, uint64_t position)
{
    (void)seed;
    size_t index = (vector == VECTOR_A ? position : position / EDGE_VALUES) % EDGE_VALUES;
    return index % 2 ? -edge_magnitudes[index / 2] : edge_magnitudes[index / 2];
}

typedef struct {
    size_t count;
    bool edges;
} inputs;

static vectors vectors_of_case(trial *t, const inputs *in)
{
    vectors v = vectors_of_bundle(t->bench);
    v.count = in->count;
    if (in->edges)
        v.operand = edge_operand;
    t->judge = "the host's sums";
    return v;
}

typedef kgen_status launcher(const vectors *v, const kgen_schedule *schedule, kgen_error *error);

/* Each way of adding gets new buffers, and so a poisoned sum. All must have the host's bits, so
 * any one of them gives the case its digest. */
static bool add_and_check(trial *t, vectors v, launcher *launch, const kgen_schedule *schedule)
{
    kgen_error error;
    t->digest = 0;
    bool ok = vectors_create(t->job, &v) &&
              (launch(&v, schedule, &error) == KGEN_OK || fail_runtime(t->job, &error)) &&
              vectors_check(t->job, &v, &t->digest);
    vectors_destroy(&v);
    return ok;
}

/* As its host program does: one group to a compute unit. */
static kgen_status launch_drop_in(const vectors *v, const kgen_schedule *schedule,
                                  kgen_error *error)
{
    kgen_kernel *kernel;
    kgen_status status =
        kgen_program_kernel(v->bench->program, "vector_add_kernel", schedule, &kernel, error);
    if (status != KGEN_OK)
        return status;
    uint32_t groups = kgen_device_describe(v->bench->device)->compute_units;
    kgen_argument arguments[] = {
        kgen_pass_buffer(v->buffers[VECTOR_A]), kgen_pass_buffer(v->buffers[VECTOR_B]),
        kgen_pass_buffer(v->buffers[VECTOR_SUM]), kgen_pass_u32((uint32_t)v->count),
        kgen_pass_u32(groups * DROP_IN_GROUP_SIZE)};
    return kgen_launch(v->bench->stream, kernel, (kgen_grid){.groups = {groups}}, arguments,
                       COUNT_OF(arguments), error);
}

static bool check_drop_in(trial *t, const void *data)
{
    return add_and_check(t, vectors_of_case(t, data), launch_drop_in, NULL);
}

/* Each vector in turn starts 4, 8 or 12 bytes past an aligned address. */
static bool check_skewed(trial *t, const vectors *v)
{
    for (int vector = 0; vector < VECTOR_COUNT; vector++) {
        vectors skewed = *v;
        skewed.skews[vector] = vector + 1;
        if (!add_and_check(t, skewed, vectors_add, NULL))
            return advise(t->job, "with a buffer that is not aligned to 16 bytes");
    }
    return true;
}

static bool check_vecadd(trial *t, const void *data)
{
    vectors v = vectors_of_case(t, data);
    kgen_program *program = t->bench->program;
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    if (!add_and_check(t, v, vectors_add, NULL))
        return false;
    for (size_t i = 0; i < manifest->schedule_count; i++) {
        const kgen_schedule *schedule = &manifest->schedules[i];
        if (schedule != kgen_program_schedule(program) && kgen_program_fits(program, schedule) &&
            !add_and_check(t, v, vectors_add, schedule))
            return advise(t->job, "under the schedule %s", schedule->name);
    }
    bool has_addresses = kgen_device_describe(t->bench->device)->driver != KGEN_DRIVER_OPENCL;
    return !has_addresses || v.count > MOST_SKEWED_COUNT || check_skewed(t, &v);
}

#define INPUTS(...) (&(const inputs){__VA_ARGS__})
#define BOTH_KERNELS(name, ...)                                   \
    {"vecadd " name, NULL, check_vecadd, INPUTS(__VA_ARGS__)},    \
    {                                                             \
        "drop-in " name, NULL, check_drop_in, INPUTS(__VA_ARGS__) \
    }
#define AT_SIZE(size) BOTH_KERNELS(#size, size, false)

static const verify_case cases[] = {
    AT_SIZE(1),       AT_SIZE(64),
    AT_SIZE(256),     AT_SIZE(257),
    AT_SIZE(1000),    AT_SIZE(1024),
    AT_SIZE(65536),   AT_SIZE(1048576),
    AT_SIZE(4194304), BOTH_KERNELS("edge values", EDGE_COUNT, true),
};

const verify_suite vecadd_verify_suite = {.cases = cases, .case_count = COUNT_OF(cases)};
