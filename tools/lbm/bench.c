/* `kgen bench` on an lbm spec: cell updates a second, against the one-sweep limit. */
#include "runtime/lbm/physics.h"
#include "tools/bench/suite.h"
#include "tools/lbm/fields.h"
#include "tools/lbm/lbm.h"
#include "tools/lbm/parameters.h"

#include <math.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    kgen_lbm *flow;
    uint64_t steps; /* of one timed batch */
    kgen_lbm_info info;
    double seconds, mass_drift;
    digest digest;
} timing;

static kgen_status enqueue_batch(void *data, kgen_error *error)
{
    timing *t = data;
    return kgen_lbm_step(t->flow, t->steps, error);
}

/* Whole sweeps that last some tens of milliseconds. */
static uint64_t batch_steps(const kgen_device *device, const kgen_lbm_info *info)
{
    bool cpu = kgen_device_describe(device)->device_class == KGEN_CLASS_CPU;
    double updates = (cpu ? 3e7 : 6e9) / (info->axes == 2 ? 1 : 6);
    double steps = fmin(updates / (double)info->cells, 4000);
    return ((uint64_t)steps / info->steps_per_sweep + 1) * info->steps_per_sweep;
}

/* The host holds a few layers at a time, however large the grid. */
static kgen_lbm_layers create_piece(job *j, const kgen_lbm_info *info, size_t spare_numbers)
{
    uint64_t count = (1 << 18) / info->layer_cells + 1;
    size_t cells = count * info->layer_cells, real_bytes = info->real_bytes;
    return (kgen_lbm_layers){0, (uint32_t)count,
                             JOB_NEW(j, char, (cells + spare_numbers) * real_bytes),
                             JOB_NEW(j, char, (cells * info->axes + spare_numbers) * real_bytes)};
}

static void fill_with_noise(void *numbers, size_t count, size_t real_bytes, double mean)
{
    for (size_t k = 0; k < count; k++) {
        double noise =
            mean +
            0.02 * (0x1p-64 * (double)XXH3_64bits_withSeed(&k, sizeof k, (uint64_t)mean) - 0.5);
        if (real_bytes == sizeof(double))
            ((double *)numbers)[k] = noise;
        else
            ((float *)numbers)[k] = (float)noise;
    }
}

/* Noise of 1%. Each piece takes the same pool from another place. */
static bool perturb(job *j, kgen_lbm *flow)
{
    enum { PLACES = 1021 };
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    kgen_lbm_layers pool = create_piece(j, info, PLACES);
    size_t cells = pool.count * info->layer_cells;
    fill_with_noise(pool.density, cells + PLACES, info->real_bytes, 1);
    fill_with_noise(pool.velocity, cells * info->axes + PLACES, info->real_bytes, 0);
    kgen_error error;
    for (uint32_t first = 0; first < info->layers; first += pool.count) {
        size_t offset = (size_t)(first % PLACES) * info->real_bytes;
        uint32_t left = info->layers - first;
        kgen_lbm_layers piece = {first, left < pool.count ? left : pool.count,
                                 (char *)pool.density + offset, (char *)pool.velocity + offset};
        if (kgen_lbm_write_layers(flow, &piece, &error))
            return fail_runtime(j, &error);
    }
    return kgen_lbm_restart(flow, 0, &error) == KGEN_OK || fail_runtime(j, &error);
}

/* The mass, and unless `hash` is NULL a hash of both fields. */
static bool survey(job *j, kgen_lbm *flow, double *mass, digest *hash)
{
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    kgen_lbm_layers piece = create_piece(j, info, 0);
    piece.velocity = hash ? piece.velocity : NULL;
    kgen_error error;
    if (kgen_lbm_wait(flow, &error))
        return fail_runtime(j, &error);
    *mass = 0;
    for (; piece.first < info->layers; piece.first += piece.count) {
        uint32_t left = info->layers - piece.first;
        piece.count = left < piece.count ? left : piece.count;
        if (kgen_lbm_read_layers(flow, &piece, &error))
            return fail_runtime(j, &error);
        size_t cells = piece.count * info->layer_cells, bytes = cells * info->real_bytes;
        for (size_t k = 0; k < cells; k++)
            *mass += real_at(piece.density, info->real_bytes, k);
        if (hash)
            *hash = XXH3_64bits_withSeed(piece.velocity, bytes * info->axes,
                                         XXH3_64bits_withSeed(piece.density, bytes, *hash));
    }
    return true;
}

static bool time_flow(job *j, const workbench *bench, timing *t)
{
    t->info = *kgen_lbm_describe(t->flow);
    if (!t->steps)
        t->steps = batch_steps(bench->device, &t->info);
    double before = 0, after = 0;
    if (!perturb(j, t->flow) || !survey(j, t->flow, &before, NULL) ||
        !bench_time(j, bench, enqueue_batch, t, &t->seconds) ||
        !survey(j, t->flow, &after, &t->digest))
        return false;
    t->mass_drift = fabs(after - before) / before;
    return true;
}

static bool time_config(job *j, const workbench *bench, const kgen_lbm_config *config, timing *t)
{
    t->flow = lbm_start(j, bench, config, NULL);
    bool ok = t->flow && time_flow(j, bench, t);
    kgen_lbm_destroy(t->flow);
    return ok;
}

static double mlups(const timing *t)
{
    return 1e-6 * (double)t->info.cells * (double)t->steps / t->seconds;
}

static bool mentions(const kgen_bundle *bundle, const char *key, const char *word)
{
    const kgen_parameter *p = kgen_bundle_parameter(bundle, key, KGEN_PARAMETER_TEXTS, 1);
    return p && strstr(p->texts[0], word);
}

/* An outlet changes the mass, and so does interpolated bounce-back, a little. */
static bool check_mass(job *j, const kgen_bundle *bundle, const timing *t)
{
    bool closed = t->info.solid_cells == 0;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        const char *key = job_format(j, "boundaries.%c%c", "xyz"[face / 2], "-+"[face % 2]);
        closed &= !mentions(bundle, key, "outlet") && !mentions(bundle, key, "inlet");
    }
    double most = mentions(bundle, "storage", "f16") ? 1e-4 : 1e-6;
    return t->mass_drift < (closed ? most : 0.5) ||
           fail_run(j, "the timed flow's mass drifted by %g", t->mass_drift);
}

/* Single steps between two grids or, where those do not fit, in place in bands of another height.
 */
static bool choose_reference(job *j, const workbench *bench, const kgen_lbm_info *timed,
                             kgen_lbm_config *config)
{
    kgen_memory_use use;
    kgen_error error;
    if (kgen_device_memory(bench->device, &use, &error))
        return fail_runtime(j, &error);
    bool too_large = timed->in_place && timed->device_bytes > use.available_bytes / 2;
    config->schedule = too_large ? timed->schedule : lbm_single_steps(bench->bundle);
    config->rows_per_group = too_large ? config->rows_per_group + 2 : 0;
    return true;
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    kgen_lbm_config config;
    timing tuned = {0};
    if (!lbm_defaults(j, bench->bundle, &config) || !time_config(j, bench, &config, &tuned) ||
        !check_mass(j, bench->bundle, &tuned))
        return false;
    const char *name = lbm_case_name(j, bench->bundle, &config);
    timing single = {.steps = tuned.steps};
    if (!choose_reference(j, bench, &tuned.info, &config) ||
        !time_config(j, bench, &config, &single))
        return false;
    if (tuned.digest != single.digest)
        return fail_run(j, "the timed flow differs from the same flow in single steps");

    const kgen_lbm_info *info = &tuned.info;
    double update_bytes = 2.0 * info->cell_bytes, cells = (double)info->cells;
    *m = (measurement){
        .name = info->in_place ? job_format(j, "%s in place", name) : name,
        .rate = mlups(&tuned),
        .unit = "MLUPS",
        .limit_name = "one-sweep limit",
        .limit = 1e-6 * copy_bytes_per_second / update_bytes,
        .bytes_per_second = 1e6 * mlups(&tuned) * update_bytes / info->steps_per_sweep,
        .working_bytes = info->device_bytes,
        .work = info->cells,
        .details = json_pack("{ss si sf sf sf}", "schedule", info->schedule->name,
                             "steps_per_sweep", (int)info->steps_per_sweep, "single_step_rate",
                             mlups(&single), "bytes_per_cell", (double)info->device_bytes / cells,
                             "list_bytes_per_cell", (double)info->list_bytes / cells),
    };
    return true;
}

#define CAVITY_3D \
    "boundaries={x-: wall, x+: wall, y-: wall, y+: {wall: [0.1, 0, 0]}, z-: wall, z+: wall}"
#define CHANNEL_3D                                                                               \
    "boundaries={x-: {inlet: [0.05, 0, 0]}, x+: pressure_outlet, y-: wall, y+: wall, z-: wall, " \
    "z+: wall}",                                                                                 \
        "obstacles={ball: {where: '(x - nx/3)^2 + (y - ny/2)^2 + (z - nz/2)^2 - (ny/8)^2'}}"
#define D3Q19(name, size, ...)                                                     \
    {                                                                              \
        "lbm-" name "-" #size "-cubed", KGEN_CLASS_ANY_GPU,                        \
        {                                                                          \
            "lattice=D3Q19", "size=[" #size ", " #size ", " #size "]", __VA_ARGS__ \
        }                                                                          \
    }
#define BOTH_SIZES(name, ...) D3Q19(name, 256, __VA_ARGS__), D3Q19(name, 512, __VA_ARGS__)

static const preset_variant variants[] = {
    {"lbm-periodic-8192", KGEN_CLASS_ANY_GPU, {"size=[8192, 8192]", "boundaries={}"}},
    {"lbm-cavity-8192", KGEN_CLASS_ANY_GPU, {"size=[8192, 8192]"}},
    {"lbm-periodic-1024", 0, {"size=[1024, 1024]", "boundaries={}"}},
    {"lbm-cavity-1024", 0, {"size=[1024, 1024]"}},
    BOTH_SIZES("periodic", "boundaries={}"),
    BOTH_SIZES("cavity", CAVITY_3D),
    BOTH_SIZES("sphere", CHANNEL_3D),
    BOTH_SIZES("f16", "boundaries={}", "storage=f16"),
    BOTH_SIZES("moments", "boundaries={}", "collision=regularized_moments"),
    BOTH_SIZES("moments-f16", "boundaries={}", "collision=regularized_moments", "storage=f16"),
};

const bench_suite lbm_bench_suite = {measure, variants, COUNT_OF(variants)};
