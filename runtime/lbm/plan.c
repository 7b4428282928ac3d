/* Which schedules a flow uses, and how its grid is cut into work-groups. */
#include "runtime/lbm/flow.h"

static uint64_t divide_up(uint64_t total, uint64_t part)
{
    return (total + part - 1) / part;
}

/* A deep sweep repeats some rows at the ends of each band, so bands should be few; and groups run
 * in waves, so the last wave should be full. */
static uint64_t choose_rows(const kgen_lbm *flow, const sweep *s, uint64_t strips)
{
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(flow->program));
    const kgen_kernel_info *kernel = kgen_kernel_describe(s->kernel);
    uint64_t ny = flow->info.size[1], units = device->compute_units;
    if (kernel->group_size[0] == 1) {
        /* Waking another core costs about as much as this many cells. */
        enum { CELLS_WORTH_A_GROUP = 4096 };
        uint64_t least = divide_up(CELLS_WORTH_A_GROUP, flow->info.size[0]);
        uint64_t rows = divide_up(ny, 4 * units);
        return rows > least ? rows : least;
    }
    if (s->steps == 1)
        return 1;
    enum { LEAST_ROWS = 2, MOST_ROWS = 256 };
    uint64_t resident = units * (kernel->groups_per_unit ? kernel->groups_per_unit : 1);
    uint64_t waves = divide_up(strips * divide_up(ny, MOST_ROWS), resident);
    uint64_t rows = divide_up(ny, waves * resident / strips);
    return rows > LEAST_ROWS ? rows : LEAST_ROWS;
}

static kgen_status add_sweep(kgen_lbm *flow, const kgen_schedule *schedule, uint64_t rows,
                             kgen_error *error)
{
    sweep *s = &flow->sweeps[flow->sweep_count++];
    int64_t steps = kgen_schedule_macro(schedule, "STEPS_PER_SWEEP", 0);
    int64_t columns = kgen_schedule_macro(schedule, "STRIP_COLUMNS", 0);
    TRY(kgen_program_kernel(flow->program, "lbm_sweep", schedule, &s->kernel, error));
    uint32_t items = kgen_kernel_describe(s->kernel)->group_size[0];
    if (steps < 1 || steps > UINT16_MAX || columns < 1 || items < 1)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the schedule %s is not one for lbm\ngenerate the bundle again",
                         schedule->name);
    s->schedule = schedule;
    s->steps = (uint32_t)steps;

    uint64_t ny = flow->info.size[1], strips = divide_up(flow->info.size[0], (uint64_t)columns);
    if (rows == 0)
        rows = choose_rows(flow, s, strips);
    /* HIP takes fewer than 2^32 work-items a launch, and CUDA fewer than 2^31 groups. */
    while (rows < ny && strips * divide_up(ny, rows) * items > INT32_MAX)
        rows *= 2;
    s->rows_per_group = (uint32_t)(rows < ny ? rows : ny);
    s->groups = (uint32_t)(strips * divide_up(ny, rows));
    return KGEN_OK;
}

/* The best schedule that takes at most that many steps; NULL if none fits the device. */
static const kgen_schedule *choose_schedule(const kgen_lbm *flow, int64_t most_steps)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(flow->program));
    uint32_t device_class = kgen_device_describe(kgen_program_device(flow->program))->device_class;
    const kgen_schedule *last_resort = NULL;
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *schedule = &manifest->schedules[k];
        if (kgen_schedule_macro(schedule, "STEPS_PER_SWEEP", 0) > most_steps ||
            !kgen_program_fits(flow->program, schedule))
            continue;
        if ((schedule->suits & device_class) &&
            (uint64_t)kgen_schedule_macro(schedule, "LEAST_CELLS", 0) <= flow->info.cells)
            return schedule;
        last_resort = schedule;
    }
    return last_resort;
}

kgen_status sweeps_plan(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    const kgen_schedule *schedule =
        config->schedule ? config->schedule : kgen_program_tuned(flow->program, flow->info.cells);
    if (!schedule)
        schedule = choose_schedule(flow, INT64_MAX);
    while (schedule) {
        TRY(add_sweep(flow, schedule, flow->sweep_count ? 0 : config->rows_per_group, error));
        uint32_t steps = flow->sweeps[flow->sweep_count - 1].steps;
        if (steps == 1)
            return KGEN_OK;
        schedule = choose_schedule(flow, flow->sweep_count == MOST_SWEEPS - 1 ? 1 : steps - 1);
    }
    return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                     "the bundle has no single-step schedule that fits the device\n"
                     "generate the bundle again");
}
