/* Local memory, narrow numbers, vectors, structs and __constant pointers reach a kernel. */
#include "arguments.kgen.h"
#include "tests/runtime/support/checks.h"

#include <string.h>

enum { GROUP = 61, GROUPS = 3, QUAD_BYTES = 16, OTHER_BYTES = 512 };

static const kgen_grid grid = {{GROUPS}, {GROUP}};

static void check_mirror(rig *r, uint32_t each)
{
    uint32_t found[GROUPS * GROUP];
    kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
    OK(arguments_mirror, r->program, r->stream, grid, out, GROUP, each,
       (size_t)each * GROUP * QUAD_BYTES);
    rig_read(r, out, found);
    for (uint32_t i = 0; i < COUNT_OF(found); i++) {
        uint32_t other = GROUP - 1 - i % GROUP;
        assert_int_equal(found[i], 1001 * other + 1 + each * (other + 1) + each * (each - 1) / 2);
    }
}

static void local_arguments_lie_apart(void **state)
{
    check_mirror(*state, 0);
    check_mirror(*state, 3);
}

static void local_arguments_fill_the_device(void **state)
{
    rig *r = *state;
    uint32_t limit = kgen_device_local_limit(r->device);
    if (strcmp(device_name, "sim:sm_90") == 0)
        assert_int_equal(limit, 227 * 1024);
    check_mirror(r, (limit - OTHER_BYTES) / GROUP / QUAD_BYTES);
    kgen_buffer *out = rig_buffer(r, NULL, sizeof(uint32_t[GROUPS * GROUP]));
    FAILS(ARGUMENT, "bytes of local memory*pass at most", arguments_mirror, r->program, r->stream,
          grid, out, GROUP, 1, limit);
    FAILS(ARGUMENT, "bytes of local memory", arguments_mirror, r->program, r->stream, grid, out,
          SIZE_MAX, 1, SIZE_MAX);
}

static void a_schedule_fits_the_larger_limit(void **state)
{
    const rig *r = *state;
    const kgen_schedule *large = kgen_bundle_manifest(r->bundle)->schedules;
    assert_int_equal(kgen_program_fits(r->program, large),
                     kgen_device_local_limit(r->device) >= large->local_bytes);
}

static void values_arrive_whole(void **state)
{
    rig *r = *state;
    const struct {
        int8_t tag;
        double weight;
        int16_t counts[3];
    } record = {-7, 0.1, {11, -12, 13}};
    const float vector[] = {1.5F, 0, 0, -2.5F};
    const int32_t table[] = {50, 51, 52, 53};
    const kgen_buffer *constants = rig_buffer(r, table, sizeof table);
    for (int c = 1; c < 256; c += 201) {
        double found[10], wanted[] = {-3, -7, 0.1, -12, 65535, 1.5, -2.5, c, -300, c > 1 ? 53 : 9};
        kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
        OK(arguments_values, r->program, r->stream, ((kgen_grid){{1}, {1}}), -3, &record, 65535,
           vector, (uint8_t)c, -300, constants, out);
        rig_read(r, out, found);
        assert_memory_equal(found, wanted, sizeof wanted);
    }
}

static void other_kinds_are_refused(void **state)
{
    rig *r = *state;
    kgen_kernel *kernel;
    OK(kgen_program_kernel, r->program, "mirror", NULL, &kernel);
    const uint64_t wide = 0;
    kgen_argument given[] = {kgen_pass_buffer(rig_buffer(r, NULL, 4)), kgen_pass_u32(1),
                             kgen_pass_bytes(&wide, sizeof wide), kgen_pass_local(1)};
    FAILS(ARGUMENT, "must be local memory, but is a u32", kgen_launch, r->stream, kernel, grid,
          given, COUNT_OF(given));
    given[1] = kgen_pass_local(1);
    FAILS(ARGUMENT, "must be a u32, but is a value of 8 bytes", kgen_launch, r->stream, kernel,
          grid, given, COUNT_OF(given));
}

static int set_up(void **state)
{
    return rig_set_up(state, arguments_bundle);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(local_arguments_lie_apart, rig_drop_buffers),
        cmocka_unit_test_teardown(local_arguments_fill_the_device, rig_drop_buffers),
        cmocka_unit_test(a_schedule_fits_the_larger_limit),
        cmocka_unit_test_teardown(values_arrive_whole, rig_drop_buffers),
        cmocka_unit_test_teardown(other_kinds_are_refused, rig_drop_buffers),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
