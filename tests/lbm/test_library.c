/* <kgen/lbm.h> as an application uses it, on every device. */
#include "lbm.kgen.h"
#include "tests/runtime/support/checks.h"

#include <kgen/lbm.h>

#include <math.h>

enum { NX = 21, NY = 12, CELLS = NX * NY };

typedef struct {
    float density[CELLS], velocity[2 * CELLS];
} fields;

static int set_up(void **state)
{
    return rig_set_up(state, lbm_bundle);
}

static kgen_lbm_config small_config(const rig *r)
{
    kgen_lbm_config config;
    OK(kgen_lbm_defaults, r->bundle, &config);
    config.size[0] = NX;
    config.size[1] = NY;
    return config;
}

static kgen_lbm *create(const rig *r, kgen_lbm_config config)
{
    kgen_lbm *flow;
    OK(kgen_lbm_create, r->program, r->stream, &config, &flow);
    return flow;
}

static fields after(kgen_lbm *flow, uint64_t steps)
{
    fields f;
    OK(kgen_lbm_step, flow, steps);
    OK(kgen_lbm_read_fields, flow, f.density, f.velocity);
    return f;
}

static void takes_the_spec_as_its_defaults(void **state)
{
    const rig *r = *state;
    kgen_lbm *flow;
    OK(kgen_lbm_create, r->program, r->stream, NULL, &flow);
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    assert_int_equal(info->cells, 128 * 128);
    assert_int_equal(info->directions, 9);
    kgen_memory_use use;
    OK(kgen_device_memory, r->device, &use);
    assert_int_equal(use.held_bytes, info->device_bytes);
    kgen_lbm_destroy(flow);
}

static void neither_splitting_nor_reading_changes_the_bits(void **state)
{
    kgen_lbm *whole = create(*state, small_config(*state)),
             *split = create(*state, small_config(*state));
    fields expected = after(whole, 23), found;
    const uint64_t pieces[] = {0, 1, 7, 2, 13};
    for (size_t k = 0; k < COUNT_OF(pieces); k++) {
        kgen_lbm_load loads[KGEN_LBM_FACE_COUNT];
        OK(kgen_lbm_read_wall_loads, split, loads);
        found = after(split, pieces[k]);
    }
    assert_true(expected.velocity[2 * (CELLS - NX / 2)] > 0.01f);
    assert_memory_equal(&found, &expected, sizeof found);
    assert_int_equal(kgen_lbm_describe(split)->steps, 23);
    kgen_lbm_destroy(whole);
    kgen_lbm_destroy(split);
}

static void refused_fields_leave_the_flow_as_it_was(void **state)
{
    kgen_lbm *flow = create(*state, small_config(*state));
    fields before = after(flow, 5), wrong = before;
    wrong.density[NX + 2] = NAN;
    FAILS(ARGUMENT, "x = 2.5, y = 1.5", kgen_lbm_set_fields, flow, wrong.density, wrong.velocity);
    FAILS(ARGUMENT, "both", kgen_lbm_set_fields, flow, NULL, wrong.velocity);
    fields still = after(flow, 0);
    assert_memory_equal(&still, &before, sizeof still);
    kgen_lbm_destroy(flow);
}

static void a_flow_that_blew_up_fails_until_it_is_set_again(void **state)
{
    kgen_lbm_config config = small_config(*state);
    config.viscosity = 1e-6;
    config.initial_velocity[0] = "0.55 * sin(x * y)";
    kgen_lbm *flow = create(*state, config);
    fields start = after(flow, 0);
    OK(kgen_lbm_step, flow, 600);
    FAILS(RESULT, "finite at step", kgen_lbm_wait, flow);
    assert_in_range(kgen_lbm_describe(flow)->steps, 2, 599);
    FAILS(RESULT, "finite at step", kgen_lbm_step, flow, 1);
    FAILS(RESULT, "finite at step", kgen_lbm_read_fields, flow, start.density, NULL);
    OK(kgen_lbm_set_fields, flow, start.density, start.velocity);
    assert_true(isfinite(after(flow, 1).density[0]));
    assert_int_equal(kgen_lbm_describe(flow)->steps, 1);
    kgen_lbm_destroy(flow);
}

static void names_what_is_wrong_in_a_config(void **state)
{
    const rig *r = *state;
    static const char *const words[] = {"viscosity", "size", "boundaries.y+",
                                        "initial.density, at character 5"};
    kgen_lbm_config wrong[COUNT_OF(words)];
    for (size_t k = 0; k < COUNT_OF(words); k++)
        wrong[k] = small_config(r);
    wrong[0].viscosity = NAN;
    wrong[1].size[1] = 0;
    wrong[2].wall_velocity[KGEN_LBM_Y_PLUS][1] = 0.01;
    wrong[3].initial_density = "1 + z";
    for (size_t k = 0; k < COUNT_OF(words); k++) {
        kgen_lbm *flow;
        FAILS(ARGUMENT, words[k], kgen_lbm_create, r->program, r->stream, &wrong[k], &flow);
        assert_null(flow);
    }
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_spec_as_its_defaults),
        cmocka_unit_test(neither_splitting_nor_reading_changes_the_bits),
        cmocka_unit_test(refused_fields_leave_the_flow_as_it_was),
        cmocka_unit_test(a_flow_that_blew_up_fails_until_it_is_set_again),
        cmocka_unit_test(names_what_is_wrong_in_a_config),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
