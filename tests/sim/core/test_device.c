/* Memory, handles, settings and approximations, as the stand-in drivers use them. */
#include "tests/runtime/support/checks.h"
#include "tools/sim/core/approximate.h"
#include "tools/sim/core/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void memory_is_bounded_and_never_reused(void **state)
{
    (void)state;
    sim_memory memory = {.capacity = 100};
    sim_report why;
    uint64_t first = sim_memory_allocate(&memory, 60);
    assert_int_equal(sim_memory_allocate(&memory, 41), 0);
    assert_true(sim_memory_write(&memory, first + 58, "ab", 2, &why));
    assert_false(sim_memory_write(&memory, first + 59, "ab", 2, &why));
    assert_string_equal(why.text,
                        "out of bounds: 2 bytes at offset 59 of an allocation of 60 bytes");
    assert_false(sim_memory_fill(&memory, first, "abcd", 4, SIZE_MAX / 4 + 2, &why));
    assert_null(sim_memory_find(&memory, UINT64_MAX, 2));
    assert_false(sim_memory_free(&memory, first + 1));
    assert_true(sim_memory_free(&memory, first));
    assert_true(sim_memory_allocate(&memory, 100) > first + 60);
    assert_false(sim_memory_write(&memory, first, "a", 1, &why));
    assert_non_null(strstr(why.text, "freed"));
    sim_memory_free_all(&memory);
}

static void copies_carry_which_bytes_were_written(void **state)
{
    (void)state;
    sim_memory memory = {.capacity = 100};
    sim_report why;
    uint64_t partly = sim_memory_allocate(&memory, 4), wholly = sim_memory_allocate(&memory, 6);
    char found[7] = "";
    assert_true(sim_memory_write(&memory, partly + 1, "ab", 2, &why) &&
                sim_memory_fill(&memory, wholly, "xy", 2, 3, &why) &&
                sim_memory_copy(&memory, wholly + 1, partly, 4, &why) &&
                sim_memory_read(&memory, found, wholly, 6, &why));
    assert_string_equal(found, "x\315ab\315y");

    assert_true(sim_memory_fill(&memory, wholly + 1, "z", 1, 4, &why));
    sim_memory_settle(&memory);
    assert_true(sim_memory_find(&memory, wholly, 6)->all_written);
    assert_true(sim_memory_copy(&memory, wholly, partly, 2, &why));
    sim_memory_settle(&memory);
    assert_true(sim_memory_read(&memory, found, wholly, 6, &why));
    assert_string_equal(found, "\315azzzy");
    sim_memory_free_all(&memory);
}

static void count_destruction(void *count)
{
    ++*(int *)count;
}

static void closing_a_handle_closes_what_it_owns(void **state)
{
    (void)state;
    sim_device device = SIM_DEVICE_INITIALIZER;
    int destroyed = 0;
    void *context =
        sim_handle_open(&device, SIM_HANDLE_CONTEXT, NULL, &destroyed, count_destruction);
    void *module =
        sim_handle_open(&device, SIM_HANDLE_MODULE, context, &destroyed, count_destruction);
    void *other = sim_stream_open(&device, NULL);
    void *function =
        sim_handle_open(&device, SIM_HANDLE_FUNCTION, module, &destroyed, count_destruction);
    assert_null(sim_handle_object(&device, SIM_HANDLE_EVENT, module));
    assert_false(sim_handle_close(&device, SIM_HANDLE_EVENT, module));
    assert_true(sim_handle_close(&device, SIM_HANDLE_CONTEXT, context));
    assert_int_equal(destroyed, 3);
    assert_null(sim_handle_object(&device, SIM_HANDLE_FUNCTION, function));
    assert_non_null(sim_handle_object(&device, SIM_HANDLE_STREAM, other));
    sim_device_reset(&device);
    assert_null(sim_handle_object(&device, SIM_HANDLE_STREAM, other));
}

static void settings_are_whole_numbers_in_range(void **state)
{
    (void)state;
    static const char *const wrong[] = {
        "0", "-1", "2x", " 2", "1.5", "99999", "99999999999999999999"};
    sim_settings settings;
    sim_report why;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        setenv("KGEN_SIM_THREADS", wrong[i], true);
        assert_false(sim_settings_read(&settings, &why));
        assert_non_null(strstr(why.text, "KGEN_SIM_THREADS"));
    }
    setenv("KGEN_SIM_THREADS", "7", true);
    assert_true(sim_settings_read(&settings, &why));
    assert_int_equal(settings.threads, 7);
}

static void approximations_move_within_their_error_and_with_the_seed(void **state)
{
    (void)state;
    unsigned moved = 0, reseeded = 0;
    for (unsigned i = 1; i <= 1000; i++) {
        double exact = 1.0 / i, error = 2 * sim_float_ulp(exact);
        float found = sim_approximate_float(1, exact, error);
        assert_true(fabs(found - exact) <= error);
        assert_true(found == sim_approximate_float(1, exact, error));
        moved += found != (float)exact;
        reseeded += found != sim_approximate_float(2, exact, error);
    }
    assert_true(moved > 500 && reseeded > 500);
    assert_true(sim_approximate_float(1, 0, 1) == 0 &&
                isinf(sim_approximate_float(1, INFINITY, 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_bounded_and_never_reused),
        cmocka_unit_test(copies_carry_which_bytes_were_written),
        cmocka_unit_test(closing_a_handle_closes_what_it_owns),
        cmocka_unit_test(settings_are_whole_numbers_in_range),
        cmocka_unit_test(approximations_move_within_their_error_and_with_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
