/* The schedules of a flow, best first. The deep ones were tuned on an H100. */
#include "gen/lbm/design.h"
#include "templates/lbm/layout.h"

enum { ANY_DEVICE = KGEN_CLASS_ANY_GPU | KGEN_CLASS_CPU };

/* Of an H100's multiprocessor, which keeps some local memory for each group. */
enum { REGISTERS = 65536, MOST_LOCAL_BYTES = 227 << 10, KEPT_LOCAL_BYTES = 1 << 10 };

typedef struct {
    const char *name;
    uint32_t suits;
    sweep_kind kind;
    int steps, items, columns, rows;
    int64_t least_cells; /* smaller grids are faster under a later schedule */
    int groups_per_unit, local_bytes;
    int most_layers; /* of a tower; 0 for as many as fill the device */
} shape;

static int groups_that_fit(int items, int registers)
{
    int groups = REGISTERS / (items * registers);
    return groups > 1 ? groups : 1;
}

/* What a work-item needs to take a cell through a step, and spill little or nothing. */
static int registers_for_cell(const design *d, sweep_kind kind)
{
    bool doubles = d->real_bytes == 8;
    if (d->lattice.count <= 9)
        return doubles ? 96 : kind == SWEEP_TOWER ? 80 : 64;
    if (d->lattice.count <= 19 && d->stores_moments && kind == SWEEP_TOWER)
        return doubles ? 144 : 72;
    if (d->lattice.count <= 27 && d->value_bytes == 2 && kind == SWEEP_IN_PLACE)
        return d->lattice.count <= 19 ? 64 : 80;
    if (d->lattice.count <= 19 && d->has_obstacles && kind == SWEEP_IN_PLACE && !doubles)
        return 128;
    if (d->lattice.count <= 19)
        return kind == SWEEP_TOWER ? (doubles ? 192 : 96) : doubles ? 128 : 80;
    if (d->lattice.count <= 27)
        return !doubles ? 128 : kind == SWEEP_TWO_GRIDS ? 168 : 256;
    return 256;
}

/* A march gives up a halo at either side, rounded so that strips start on the 32-byte sectors in
 * which GPUs move memory. Each level after the first keeps nine registers. */
static shape march(const char *name, uint32_t suits, int steps, int items, int64_t least_cells)
{
    enum { SIDEWAYS = 6 };
    return (shape){name,
                   suits,
                   SWEEP_TWO_GRIDS,
                   steps,
                   items,
                   .columns = (items - 2 * (steps - 1)) / 8 * 8,
                   .rows = 1,
                   .least_cells = least_cells,
                   .groups_per_unit = groups_that_fit(items, 9 * (steps - 1) + 56),
                   .local_bytes = 2 * SIDEWAYS * (items + 2) * (int)sizeof(float)};
}

static shape tower(const design *d, const char *name, int steps, int columns, int rows)
{
    shape made = {name,
                  KGEN_CLASS_ANY_GPU,
                  SWEEP_TOWER,
                  steps,
                  .columns = columns,
                  .rows = d->lattice.axes == 2 ? 1 : rows,
                  .least_cells = steps == 1                          ? 0
                                 : steps > 2 && d->lattice.axes == 3 ? 1 << 21
                                                                     : 1 << 19};
    int ring_bytes =
        ring_first(d, d->lattice.count) * (d->stores_moments ? d->real_bytes : d->value_bytes);
    int rim = 1;
    do {
        int cells = (columns + 2 * rim) * (d->lattice.axes == 2 ? 1 : rows + 2 * rim);
        made.items = (cells + 31) / 32 * 32;
        made.local_bytes += cells * ring_bytes;
    } while (++rim < steps + d->stores_moments);
    int groups = groups_that_fit(made.items, registers_for_cell(d, SWEEP_TOWER));
    while (groups > 1 &&
           groups * (made.local_bytes + KEPT_LOCAL_BYTES) > MOST_LOCAL_BYTES + KEPT_LOCAL_BYTES)
        groups--;
    made.groups_per_unit = groups;
    /* Groups that meet boundaries or share a unit fall out of step. Tall towers would then end
     * raggedly, and neighbours would no longer find each other's rims in the cache. */
    made.most_layers = d->has_boundaries || groups > 1 ? 64 : 0;
    return made;
}

typedef struct {
    job *job;
    const design *design;
    kgen_schedule *schedules;
    kgen_kernel_info *kernels;
    size_t schedule_count, kernel_count;
} tables;

static void add(tables *t, shape s)
{
    const kgen_macro macros[] = {
        {"STEPS_PER_SWEEP", s.steps},     {"GROUP_ITEMS", s.items},
        {"STRIP_COLUMNS", s.columns},     {"STRIP_ROWS", s.rows},
        {"TOWER", s.kind == SWEEP_TOWER}, {"IN_PLACE", s.kind == SWEEP_IN_PLACE},
        {"MOST_LAYERS", s.most_layers},   {"LEAST_CELLS", s.least_cells}};
    JOB_APPEND(t->job, t->schedules, t->schedule_count,
               (kgen_schedule){s.name, s.suits, (uint32_t)s.local_bytes,
                               job_copy(t->job, macros, sizeof macros), COUNT_OF(macros)});
    kgen_kernel_info kernel = design_sweep_kernel(t->job, t->design, s.kind);
    kernel.schedule = s.name;
    kernel.group_size[0] = (uint32_t)s.items;
    kernel.groups_per_unit = (uint32_t)s.groups_per_unit;
    JOB_APPEND(t->job, t->kernels, t->kernel_count, kernel);
}

/* Walls at the sides need the registers that the deepest march spends on a level. */
static void add_marches(tables *t)
{
    if (!(t->design->faces[FACE_WALL] & 1))
        add(t, march("deepest", KGEN_CLASS_ANY_GPU, 8, 128, 1 << 23));
    add(t, march("deep", KGEN_CLASS_ANY_GPU, 7, 128, 1 << 19));
    add(t, march("shallow", KGEN_CLASS_ANY_GPU, 3, 128, 0));
}

typedef struct {
    int steps, columns, rows;
} tile;

/* The first row that matches holds; 0 matches any. A shallow tower takes the steps that a deep one
 * leaves, and fits the 48 KB of local memory that every GPU has. Moments always have one, since a
 * cell that pulls them from a grid must unfold each neighbour's. */
enum { PERIODIC = 1, BOUNDED, POPULATIONS = 1, MOMENTS };
static const struct {
    int directions, values, value_bytes, faces;
    tile deep, shallow;
} towers[] = {
    {9, MOMENTS, 8, 0, {2, 120, 1}, {1, 120, 1}},
    {9, MOMENTS, 0, 0, {4, 120, 1}, {1, 120, 1}},
    {9, POPULATIONS, 8, 0, {3, 120, 1}, {0}},
    {9, POPULATIONS, 0, 0, {4, 120, 1}, {0}},
    {19, MOMENTS, 8, 0, {0}, {1, 32, 7}},
    {19, MOMENTS, 0, PERIODIC, {2, 64, 6}, {1, 32, 7}},
    {19, MOMENTS, 2, BOUNDED, {1, 32, 9}, {1, 32, 6}},
    {19, MOMENTS, 0, BOUNDED, {2, 32, 10}, {1, 32, 6}},
    {19, POPULATIONS, 8, 0, {2, 32, 7}, {0}},
    {19, POPULATIONS, 4, PERIODIC, {3, 64, 5}, {2, 32, 6}},
    {19, POPULATIONS, 4, BOUNDED, {3, 32, 10}, {2, 32, 6}},
    {19, POPULATIONS, 2, PERIODIC, {2, 32, 16}, {0}},
    {19, POPULATIONS, 2, BOUNDED, {2, 32, 7}, {0}},
    {27, MOMENTS, 8, 0, {0}, {1, 32, 4}},
    {27, MOMENTS, 0, 0, {2, 32, 8}, {1, 32, 5}},
    {27, POPULATIONS, 8, 0, {2, 32, 4}, {0}},
    {27, POPULATIONS, 0, 0, {2, 32, 12}, {0}},
};

static void add_tower(tables *t, const char *name, tile size)
{
    if (size.steps == 0)
        return;
    shape made = tower(t->design, name, size.steps, size.columns, size.rows);
    if (made.local_bytes <= MOST_LOCAL_BYTES)
        add(t, made);
}

static bool matches(int wanted, int found)
{
    return wanted == 0 || wanted == found;
}

static void add_towers(tables *t)
{
    const design *d = t->design;
    int directions = d->lattice.axes == 2 ? 9 : d->lattice.count > 19 ? 27 : 19;
    for (size_t k = 0; k < COUNT_OF(towers); k++) {
        if (towers[k].directions == directions &&
            towers[k].values == (d->stores_moments ? MOMENTS : POPULATIONS) &&
            matches(towers[k].value_bytes, d->value_bytes) &&
            matches(towers[k].faces, d->has_boundaries ? BOUNDED : PERIODIC)) {
            add_tower(t, "deep", towers[k].deep);
            add_tower(t, "shallow", towers[k].shallow);
            return;
        }
    }
}

static int setting(const spec *s, const char *key, int index)
{
    return (int)spec_parameter(s, key)->integers[index];
}

static bool add_forced(tables *t, const spec *s, int steps)
{
    const design *d = t->design;
    int items = setting(s, "schedule.group_items", 0);
    int columns = setting(s, "schedule.tile", 0), rows = setting(s, "schedule.tile", 1);
    int rim = steps - 1 + d->stores_moments;
    shape forced = d->plain_box && !columns
                       ? march("forced", ANY_DEVICE, steps, items, 0)
                       : tower(d, "forced", steps,
                               columns                ? columns
                               : d->lattice.axes == 2 ? (items - 2 * rim) / 8 * 8
                                                      : 32,
                               rows ? rows : 4);
    if (forced.kind == SWEEP_TOWER &&
        (forced.items > 1024 || forced.local_bytes > MOST_LOCAL_BYTES)) {
        fail_input(t->job, spec_where(s, "schedule.steps_per_sweep"),
                   "%d steps a sweep on a tile of %d x %d need %d work-items and %d bytes of local "
                   "memory, but a group has at most 1024 and %d",
                   steps, forced.columns, forced.rows, forced.items, forced.local_bytes,
                   MOST_LOCAL_BYTES);
        return advise(t->job, "take fewer steps, or a smaller schedule.tile");
    }
    forced.suits = ANY_DEVICE;
    forced.least_cells = 0;
    if (setting(s, "schedule.groups_per_unit", 0))
        forced.groups_per_unit = setting(s, "schedule.groups_per_unit", 0);
    add(t, forced);
    return true;
}

/* These also take the steps that do not fill a deeper sweep. A CPU's one work-item takes long runs
 * of a row. So does a GPU's group in place, where rows slide off the cache's lines. */
static void add_single_steps(tables *t, const char *on_cpu, const char *on_gpu, sweep_kind kind)
{
    const design *d = t->design;
    int rows = d->lattice.axes == 2 ? 1 : 64, items = kind == SWEEP_IN_PLACE ? 256 : 128;
    int groups = d->plain_box ? 0 : groups_that_fit(items, registers_for_cell(d, kind));
    add(t, (shape){on_cpu, KGEN_CLASS_CPU, kind, 1, 1, .columns = 2048, .rows = rows});
    add(t, (shape){on_gpu, KGEN_CLASS_ANY_GPU, kind, 1, items, .columns = items, .rows = 1,
                   .groups_per_unit = groups});
}

bool design_schedules(job *j, const spec *s, const design *d, module *m)
{
    tables t = {.job = j, .design = d};
    int steps = setting(s, "schedule.steps_per_sweep", 0);
    bool can_deepen = lattice_reach(&d->lattice) == 1;
    if (steps == 0 && can_deepen)
        (d->plain_box ? add_marches : add_towers)(&t);
    if (steps > 0 && can_deepen && steps + d->stores_moments > 1 && !add_forced(&t, s, steps))
        return false;
    add_single_steps(&t, "rows", "single", SWEEP_TWO_GRIDS);
    if (!d->stores_moments)
        add_single_steps(&t, "rows_in_place", "in_place", SWEEP_IN_PLACE);
    design_common_kernels(j, d, &t.kernels, &t.kernel_count);
    m->schedules = t.schedules;
    m->schedule_count = t.schedule_count;
    m->kernels = t.kernels;
    m->kernel_count = t.kernel_count;
    return true;
}
