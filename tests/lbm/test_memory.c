/* Flows that stream in place, and grids past 2^32 values, on every device. */
#include "cube.kgen.h"
#include "tests/runtime/support/checks.h"

#include <kgen/lbm.h>

#include <stdlib.h>
#include <string.h>

enum { PERIOD = 10, STEPS = 10, CELL_BYTES = 19 * 4 };

static int set_up(void **state)
{
    return rig_set_up(state, cube_bundle);
}

static kgen_lbm *create(const rig *r, uint32_t side, kgen_lbm_memory memory)
{
    kgen_lbm_config config;
    OK(kgen_lbm_defaults, r->bundle, &config);
    config.size[0] = config.size[1] = config.size[2] = side;
    config.memory = memory;
    kgen_lbm *flow;
    OK(kgen_lbm_create, r->program, r->stream, &config, &flow);
    return flow;
}

/* A layer's densities, then its velocities. */
static float *create_layer(size_t side)
{
    float *layer = malloc(4 * side * side * sizeof *layer);
    assert_non_null(layer);
    return layer;
}

static kgen_lbm_layers as_layers(float *layer, size_t side, uint32_t z)
{
    return (kgen_lbm_layers){z, 1, layer, layer + side * side};
}

/* Fills a layer with copies of one of PERIOD x PERIOD cells. */
static void tile(float *layer, size_t side, const float *pattern)
{
    for (size_t k = 0; k < side * side; k++) {
        size_t from = k / side % PERIOD * PERIOD + k % PERIOD;
        layer[k] = pattern[from];
        memcpy(layer + side * side + 3 * k, pattern + 3 * from + (size_t)PERIOD * PERIOD,
               3 * sizeof *layer);
    }
}

/* Every cell of the pattern differs from every other. */
static kgen_lbm *run_tiled(const rig *r, uint32_t side, kgen_lbm_memory memory)
{
    kgen_lbm *flow = create(r, side, memory);
    float pattern[4 * PERIOD * PERIOD], *layer = create_layer(side);
    for (uint32_t phase = 0; phase < PERIOD; phase++) {
        for (uint32_t k = 0; k < COUNT_OF(pattern); k++)
            pattern[k] = (float)(k < PERIOD * PERIOD) +
                         1e-5f * (float)((k * PERIOD + phase) * 1237 % 4001) - 0.02f;
        tile(layer, side, pattern);
        for (uint32_t z = phase; z < side; z += PERIOD) {
            kgen_lbm_layers layers = as_layers(layer, side, z);
            OK(kgen_lbm_write_layers, flow, &layers);
        }
    }
    free(layer);
    OK(kgen_lbm_restart, flow, 0);
    OK(kgen_lbm_step, flow, STEPS);
    OK(kgen_lbm_wait, flow);
    return flow;
}

static void expect_equal_tiles(const rig *r, uint32_t side, kgen_lbm_memory memory)
{
    kgen_lbm *small = run_tiled(r, PERIOD, KGEN_LBM_MEMORY_HIGH),
             *large = run_tiled(r, side, memory);
    float pattern[4 * PERIOD * PERIOD], *expected = create_layer(side), *found = create_layer(side);
    for (uint32_t phase = 0; phase < PERIOD; phase++) {
        kgen_lbm_layers layers = as_layers(pattern, PERIOD, phase);
        OK(kgen_lbm_read_layers, small, &layers);
        assert_true(pattern[0] != pattern[1]);
        tile(expected, side, pattern);
        for (uint32_t z = phase; z < side; z += PERIOD) {
            layers = as_layers(found, side, z);
            OK(kgen_lbm_read_layers, large, &layers);
            if (memcmp((const char *)found, (const char *)expected,
                       4 * sizeof *found * side * side) != 0)
                fail_msg("layer %u differs", z);
        }
    }
    print_message("%u^3 under %s\n", side, kgen_lbm_describe(large)->schedule->name);
    free(expected);
    free(found);
    kgen_lbm_destroy(small);
    kgen_lbm_destroy(large);
}

static uint64_t available_bytes(const rig *r)
{
    kgen_memory_use use;
    OK(kgen_device_memory, r->device, &use);
    return use.available_bytes;
}

static void a_tiled_pattern_stays_tiled_in_place(void **state)
{
    expect_equal_tiles(*state, 2 * PERIOD, KGEN_LBM_MEMORY_LOW);
}

static void so_it_does_past_2_to_the_32_values(void **state)
{
    enum { SIDE = 610 };
    const rig *r = *state;
    const kgen_device_info *device = kgen_device_describe(r->device);
    uint64_t grid_bytes = (uint64_t)SIDE * SIDE * SIDE * (CELL_BYTES + 4);
    if (device->device_class == KGEN_CLASS_CPU || available_bytes(r) < grid_bytes ||
        device->max_buffer_bytes < grid_bytes) {
        print_message("610^3 cells need a GPU with 19 GB\n");
        skip();
    }
    expect_equal_tiles(r, SIDE, KGEN_LBM_MEMORY_LOW);
    expect_equal_tiles(r, SIDE, KGEN_LBM_MEMORY_AUTO);
}

static void in_place_a_cell_takes_at_most_4_bytes_more_than_its_values(void **state)
{
    const rig *r = *state;
    kgen_lbm *flow = create(r, 32, KGEN_LBM_MEMORY_LOW);
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    kgen_memory_use use;
    OK(kgen_device_memory, r->device, &use);
    assert_in_range(use.held_bytes - info->list_bytes, CELL_BYTES * info->cells,
                    (CELL_BYTES + 4) * info->cells);
    kgen_lbm_destroy(flow);
}

static bool chooses_one_grid(const rig *r, uint32_t side)
{
    kgen_lbm *flow = create(r, side, KGEN_LBM_MEMORY_AUTO);
    bool in_place = kgen_lbm_describe(flow)->in_place;
    kgen_lbm_destroy(flow);
    return in_place;
}

static void one_grid_is_chosen_where_two_do_not_fit(void **state)
{
    enum { SIDE = 16, ROOM = SIDE * SIDE * SIDE * CELL_BYTES * 3 / 2 };
    rig *r = *state;
    if (!kgen_device_describe(r->device)->simulated) {
        print_message("only a simulator's memory is filled\n");
        skip();
    }
    assert_false(chooses_one_grid(r, SIDE));
    rig_buffer(r, NULL, available_bytes(r) - ROOM);
    assert_true(chooses_one_grid(r, SIDE));
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tiled_pattern_stays_tiled_in_place),
        cmocka_unit_test(so_it_does_past_2_to_the_32_values),
        cmocka_unit_test(in_place_a_cell_takes_at_most_4_bytes_more_than_its_values),
        cmocka_unit_test_teardown(one_grid_is_chosen_where_two_do_not_fit, rig_drop_buffers),
    };
    return cmocka_run_group_tests_name(device_name, tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
