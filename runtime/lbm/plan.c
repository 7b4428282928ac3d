/* Which schedules a flow uses, and how its grid is cut into slabs and work-groups. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <string.h>

static int64_t steps_of(const kgen_schedule *schedule)
{
    return kgen_schedule_macro(schedule, "STEPS_PER_SWEEP", 0);
}

static bool is_in_place(const kgen_schedule *schedule)
{
    return kgen_schedule_macro(schedule, "IN_PLACE", 0);
}

/* Groups run in waves, and each repeats some layers at the ends of its band. Where the schedule
 * limits a band, they run unevenly instead, and the last to end costs about two waves. */
static uint64_t rows_of_tower(const sweep *s, uint64_t resident)
{
    enum { MOST_ROWS = 4096 };
    uint64_t limit = (uint64_t)kgen_schedule_macro(s->schedule, "MOST_LAYERS", 0);
    uint64_t best = 1, least_cost = UINT64_MAX;
    for (uint64_t rows = 1; rows <= s->count && rows <= (limit ? limit : MOST_ROWS); rows++) {
        uint64_t groups = s->tiles * divide_up(s->count, rows);
        uint64_t places = limit ? groups + 2 * resident : divide_up(groups, resident) * resident;
        uint64_t cost = places * (rows + 2 * (uint64_t)s->steps);
        if (cost < least_cost) {
            least_cost = cost;
            best = rows;
        }
    }
    return best;
}

/* Bands should be few, and the last wave full. */
static uint64_t rows_of_march(const sweep *s, uint64_t resident)
{
    enum { LEAST_ROWS = 2, MOST_ROWS = 256 };
    uint64_t waves = divide_up(s->tiles * divide_up(s->count, MOST_ROWS), resident);
    uint64_t rows = divide_up(s->count, waves * resident / s->tiles);
    return rows > LEAST_ROWS ? rows : LEAST_ROWS;
}

static uint64_t choose_rows(const kgen_lbm *flow, const sweep *s)
{
    const kgen_kernel_info *kernel = kgen_kernel_describe(s->call.kernel);
    uint64_t units = kgen_device_describe(kgen_program_device(flow->program))->compute_units;
    if (kernel->group_size[0] == 1) {
        /* Waking another core costs about as much as this many cells. */
        enum { CELLS_WORTH_A_GROUP = 4096 };
        uint64_t least = divide_up(CELLS_WORTH_A_GROUP, flow->info.layer_cells);
        uint64_t rows = divide_up(s->count, 4 * units);
        return rows > least ? rows : least;
    }
    uint64_t resident = units * (kernel->groups_per_unit ? kernel->groups_per_unit : 1);
    if (kgen_schedule_macro(s->schedule, "TOWER", 0))
        return rows_of_tower(s, resident);
    return s->steps == 1 ? 1 : rows_of_march(s, resident);
}

/* lbm_sweep takes every layer that is held. The other kernels take a range. */
static void choose_layers(const kgen_lbm *flow, sweep *s, bool takes_range)
{
    const slab *held = &flow->slab;
    uint32_t extra = held->below + held->above;
    s->overlaps = takes_range && extra > 0 && held->own > extra;
    s->first = !takes_range ? 0 : s->overlaps ? 2 * held->below : held->below;
    s->count = !takes_range ? held->own + extra : s->overlaps ? held->own - extra : held->own;
}

static kgen_status add_sweep(kgen_lbm *flow, const kgen_schedule *schedule, uint64_t rows,
                             kgen_error *error)
{
    const kgen_kernel_info *kernel =
        bundle_kernel(kgen_program_bundle(flow->program), NULL, schedule->name);
    int64_t steps = steps_of(schedule);
    int64_t columns = kgen_schedule_macro(schedule, "STRIP_COLUMNS", 0);
    int64_t lines = kgen_schedule_macro(schedule, "STRIP_ROWS", 1);
    if (!kernel || steps < 1 || steps > UINT16_MAX || columns < 1 || lines < 1)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the schedule %s is not one for lbm\ngenerate the bundle again",
                         schedule->name);
    sweep *s = &flow->sweeps[flow->sweep_count++];
    TRY(call_bind(flow, kernel->name, schedule, &s->call, error));
    s->schedule = schedule;
    s->steps = (uint32_t)steps;
    s->tiles = (uint32_t)(divide_up(flow->held[0], (uint64_t)columns) *
                          (flow->info.axes == 2 ? 1 : divide_up(flow->held[1], (uint64_t)lines)));
    choose_layers(flow, s, strcmp(kernel->name, "lbm_sweep") != 0);
    if (rows == 0)
        rows = choose_rows(flow, s);
    /* HIP takes fewer than 2^32 work-items a launch, and CUDA fewer than 2^31 groups. */
    while (rows < s->count &&
           s->tiles * divide_up(s->count, rows) * kernel->group_size[0] > INT32_MAX)
        rows *= 2;
    s->rows_per_group = (uint32_t)(rows < s->count ? rows : s->count);
    return KGEN_OK;
}

/* The best schedule that takes at most that many steps; NULL if none fits the device. */
static const kgen_schedule *choose_schedule(const kgen_lbm *flow, const kgen_schedule *wanted,
                                            uint64_t most_steps, bool in_place)
{
    if (wanted && (uint64_t)steps_of(wanted) <= most_steps && is_in_place(wanted) == in_place)
        return wanted;
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(flow->program));
    uint32_t device_class = kgen_device_describe(kgen_program_device(flow->program))->device_class;
    uint64_t cells = flow->info.cells / ranks_count(flow);
    const kgen_schedule *last_resort = NULL;
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *schedule = &manifest->schedules[k];
        if ((uint64_t)steps_of(schedule) > most_steps || is_in_place(schedule) != in_place ||
            !kgen_program_fits(flow->program, schedule))
            continue;
        if ((schedule->suits & device_class) &&
            (uint64_t)kgen_schedule_macro(schedule, "LEAST_CELLS", 0) <= cells)
            return schedule;
        last_resort = schedule;
    }
    return last_resort;
}

/* The same number of steps on every rank, whatever its device. */
static kgen_status agree_on_schedule(const kgen_lbm *flow, const kgen_schedule *wanted,
                                     uint64_t most_steps, const kgen_schedule **chosen,
                                     kgen_error *error)
{
    for (uint64_t before = 0; most_steps != before && most_steps > 0;) {
        before = most_steps;
        *chosen = choose_schedule(flow, wanted, most_steps, flow->info.in_place);
        most_steps = *chosen ? (uint64_t)steps_of(*chosen) : 0;
        TRY(ranks_least(flow, &most_steps, error));
    }
    if (most_steps > 0)
        return KGEN_OK;
    return kgen_fail(
        error, KGEN_ERROR_UNSUPPORTED,
        "the bundle has no %s schedule that fits the device\ngenerate the bundle again",
        flow->info.in_place ? "in-place" : "single-step");
}

static kgen_status choose_memory(kgen_lbm *flow, const kgen_lbm_config *config,
                                 const kgen_schedule *wanted, uint64_t most_steps,
                                 kgen_error *error)
{
    const physics *p = &flow->physics;
    bool two = config->memory != KGEN_LBM_MEMORY_LOW;
    if (p->values != p->directions) {
        two = true; /* two grids of moments are as small as one of populations */
    } else if (config->schedule ||
               (wanted && is_in_place(wanted) && config->memory == KGEN_LBM_MEMORY_AUTO)) {
        two = !is_in_place(wanted);
    } else if (config->memory == KGEN_LBM_MEMORY_AUTO && choose_schedule(flow, NULL, 1, true)) {
        const kgen_schedule *deepest = choose_schedule(flow, wanted, most_steps, false);
        slab held = ranks_share(flow, ranks_own(flow),
                                p->reach * (deepest ? (uint32_t)steps_of(deepest) : 1));
        TRY(memory_fits_two(flow, slab_layers(held), &two, error));
    }
    uint64_t all_take_two = two;
    TRY(ranks_least(flow, &all_take_two, error));
    flow->info.in_place = !all_take_two;
    return KGEN_OK;
}

static void cut_slab(kgen_lbm *flow, uint32_t depth)
{
    slab *held = &flow->slab;
    *held = ranks_share(flow, ranks_own(flow), depth);
    flow->halos.depth = flow->ranks ? depth : 0;
    flow->info.first_layer = held->first;
    flow->info.own_layers = held->own;
    memcpy(flow->held, flow->info.size, sizeof flow->held);
    flow->held[flow->info.axes - 1] = slab_layers(*held);
}

kgen_status flow_plan(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    /* A halo comes from one neighbour, so no sweep reaches further than a slab is thick. */
    uint32_t reach = flow->physics.reach, layers = flow->info.layers;
    uint64_t most_steps = flow->ranks ? layers / flow->ranks->count / reach : UINT16_MAX;
    if (most_steps == 0)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%" PRIu32 " ranks cannot share %" PRIu32 " cells along %c\n"
                         "start at most %" PRIu32
                         ", or lay the case out with its longest side last",
                         flow->ranks->count, layers, "xyz"[flow->info.axes - 1],
                         layers < reach ? 1 : layers / reach);
    const kgen_schedule *wanted = config->schedule;
    if (!wanted)
        wanted = kgen_program_tuned(flow->program, flow->info.cells / ranks_count(flow));
    TRY(choose_memory(flow, config, wanted, most_steps, error));

    const kgen_schedule *schedules[MOST_SWEEPS];
    size_t count = 0;
    for (; most_steps > 0; count++) {
        TRY(agree_on_schedule(flow, wanted, count == MOST_SWEEPS - 1 ? 1 : most_steps,
                              &schedules[count], error));
        most_steps = (uint64_t)steps_of(schedules[count]) - 1;
    }
    flow->info.schedule = schedules[0];
    flow->info.steps_per_sweep = (uint32_t)steps_of(schedules[0]);
    cut_slab(flow, reach * flow->info.steps_per_sweep);
    kgen_status status = KGEN_OK;
    for (size_t k = 0; k < count && status == KGEN_OK; k++)
        status = add_sweep(flow, schedules[k], k ? 0 : config->rows_per_group, error);
    return ranks_agree(flow, status, error);
}
