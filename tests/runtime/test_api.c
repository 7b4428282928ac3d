/* Buffers, streams, events, programs and launches, on every device. */
#include "tests/runtime/support/probe.h"

#include <math.h>
#include <string.h>

static const kgen_grid one_item = {{1}, {1}};

static void describes_the_device_as_the_list_does(void **state)
{
    const kgen_device_info *info = kgen_device_describe(((rig *)*state)->device);
    kgen_device_info listed[64];
    size_t count, counted, matches = 0;
    OK(kgen_device_list, listed, COUNT_OF(listed), &count);
    OK(kgen_device_list, NULL, 0, &counted);
    assert_int_equal(count, counted);
    for (size_t i = 0; i < count; i++)
        matches += strcmp(listed[i].name, info->name) == 0 &&
                   strcmp(listed[i].description, info->description) == 0 &&
                   strcmp(listed[i].target, info->target) == 0;
    assert_int_equal(matches, 1);
    assert_int_equal(info->simulated, strncmp(info->name, "sim:", 4) == 0);
    assert_in_range(info->compute_units, 1, 4096);
    assert_in_range(info->max_group_items, 256, 1 << 16);
    assert_in_range(info->local_bytes, 32 << 10, 1 << 30);
    assert_in_range(info->max_buffer_bytes, 1 << 20, info->memory_bytes);
}

static void transfers_at_any_offset(void **state)
{
    rig *r = *state;
    char text[] = "abcdefghijklmnop", found[sizeof text] = "";
    kgen_buffer *a = rig_buffer(r, text, 16), *b = rig_buffer(r, NULL, 16);
    OK(kgen_buffer_fill, r->stream, b, 0, 0x2e2e2e2e, 16);
    OK(kgen_buffer_fill, r->stream, b, 12, 0x34333231, 4);
    OK(kgen_buffer_write, r->stream, a, 3, "XY", 2);
    OK(kgen_buffer_copy, r->stream, b, 1, a, 2, 5);
    OK(kgen_buffer_copy, r->stream, b, 6, b, 1, 5);
    OK(kgen_buffer_read, r->stream, b, 1, found, 15);
    OK(kgen_stream_wait, r->stream);
    assert_string_equal(found, "cXYfgcXYfg.1234");
}

static void refuses_ranges_outside_a_buffer(void **state)
{
    rig *r = *state;
    char host[16];
    kgen_buffer *a = rig_buffer(r, NULL, 16);
    FAILS(ARGUMENT, "16 bytes at offset 1 lie outside", kgen_buffer_read, r->stream, a, 1, host,
          16);
    FAILS(ARGUMENT, "outside", kgen_buffer_write, r->stream, a, SIZE_MAX, host, 2);
    FAILS(ARGUMENT, "outside", kgen_buffer_copy, r->stream, a, 0, a, 8, SIZE_MAX - 7);
    FAILS(ARGUMENT, "outside", kgen_buffer_fill, r->stream, a, 16, 0, 4);
    FAILS(ARGUMENT, "multiples of 4", kgen_buffer_fill, r->stream, a, 2, 0, 4);
    FAILS(ARGUMENT, "overlap", kgen_buffer_copy, r->stream, a, 0, a, 7, 8);
    FAILS(ARGUMENT, "NULL", kgen_buffer_write, r->stream, a, 0, NULL, 1);
}

static void empty_work_does_nothing(void **state)
{
    rig *r = *state;
    uint32_t word = 1;
    kgen_buffer *empty = rig_buffer(r, "", 0), *out = rig_buffer(r, &word, sizeof word);
    OK(kgen_buffer_read, r->stream, empty, 0, NULL, 0);
    OK(probe_add, r->program, r->stream, (kgen_grid){0}, empty, out, 0, 0);
    OK(probe_idle, r->program, r->stream, one_item);
    rig_read(r, out, &word);
    assert_int_equal(word, 1);
    OK(probe_add, r->program, r->stream, (kgen_grid){.groups = {1}}, empty, out, 0, 0);
    rig_read(r, out, &word);
    assert_int_equal(word, kgen_program_schedule(r->program)->macros[0].value);
}

static void counts_memory_and_refuses_too_much(void **state)
{
    rig *r = *state;
    const size_t sizes[] = {kgen_device_describe(r->device)->max_buffer_bytes + 1, SIZE_MAX};
    kgen_buffer *buffer = rig_buffer(r, NULL, 12345);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        FAILS(MEMORY, "bytes are needed and * are available*\nmake the problem smaller",
              kgen_buffer_create, r->device, sizes[i], &buffer);
        assert_null(buffer);
    }
    kgen_memory_use use;
    OK(kgen_device_memory, r->device, &use);
    assert_int_equal(use.held_bytes, 12345);
    assert_in_range(use.available_bytes, 1, kgen_device_describe(r->device)->memory_bytes - 12345);
    rig_drop_buffers(state);
    OK(kgen_device_memory, r->device, &use);
    assert_int_equal(use.held_bytes, 0);
}

static void passes_every_type_of_argument(void **state)
{
    rig *r = *state;
    const uint64_t wanted[] = {(uint64_t)-2,       0xbfb999999999999a, 0x3dcccccd,
                               0x8000000000000001, 0xfedcba98,         0x0123456789abcdef};
    uint64_t found[COUNT_OF(wanted)];
    kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
    OK(probe_echo, r->program, r->stream, one_item, -2, -0.1, 0.1f, -INT64_MAX, 0xfedcba98,
       0x0123456789abcdef, out);
    rig_read(r, out, found);
    assert_memory_equal(found, wanted, sizeof wanted);
}

static void refuses_wrong_arguments(void **state)
{
    rig *r = *state;
    kgen_kernel *poke;
    OK(kgen_program_kernel, r->program, "poke", NULL, &poke);
    kgen_argument given[] = {kgen_pass_buffer(rig_buffer(r, NULL, 4)), kgen_pass_u32(0)};
    FAILS(ARGUMENT, "poke takes 2 arguments, but was given 1", kgen_launch, r->stream, poke,
          one_item, given, 1);
    FAILS(ARGUMENT, "argument 2 of poke, 'index', must be an i32, but is a u32", kgen_launch,
          r->stream, poke, one_item, given, 2);
    FAILS(ARGUMENT, "must be a buffer, but is NULL", probe_poke, r->program, r->stream, one_item,
          NULL, 0);
    FAILS(ARGUMENT, "has no kernel 'peek'", kgen_program_kernel, r->program, "peek", NULL, &poke);
    assert_null(poke);
}

static void refuses_wrong_grids(void **state)
{
    rig *r = *state;
    kgen_buffer *out = rig_buffer(r, NULL, 4);
    uint32_t most = kgen_device_describe(r->device)->max_group_items;
    const kgen_grid unsized = {.groups = {1}}, too_large = {{1}, {most, 2}};
    FAILS(ARGUMENT, "group size of 0", probe_idle, r->program, r->stream, unsized);
    FAILS(ARGUMENT, "too large for idle", probe_idle, r->program, r->stream, too_large);
    FAILS(ARGUMENT, "add was compiled for groups of", probe_add, r->program, r->stream, one_item,
          out, out, 0, 0);
    OK(probe_idle, r->program, r->stream, ((kgen_grid){{1}, {most}}));
}

static void keeps_devices_apart(void **state)
{
    rig *r = *state, *other;
    probe_set_up((void **)&other);
    kgen_buffer *theirs = rig_buffer(other, NULL, 4);
    kgen_event *event;
    OK(kgen_event_record, other->stream, &event);
    FAILS(ARGUMENT, "different devices", kgen_buffer_fill, r->stream, theirs, 0, 0, 4);
    FAILS(ARGUMENT, "different devices", kgen_stream_follow, r->stream, event);
    FAILS(ARGUMENT, "different devices", probe_idle, other->program, r->stream, one_item);
    FAILS(ARGUMENT, "another device", probe_poke, r->program, r->stream, one_item, theirs, 0);
    kgen_event_destroy(event);
    rig_close(other);
    check_add(r, NULL);
}

static void events_order_streams_and_measure_time(void **state)
{
    rig *r = *state;
    enum { COUNT = 1 << 16 };
    kgen_buffer *words = rig_buffer(r, NULL, (COUNT + 1) * sizeof(uint32_t));
    kgen_stream *second;
    kgen_event *start, *end;
    OK(kgen_stream_create, r->device, &second);
    assert_ptr_equal(kgen_stream_device(second), r->device);
    OK(kgen_event_record, r->stream, &start);
    OK(kgen_buffer_fill, r->stream, words, 0, 40, kgen_buffer_size(words));
    for (int i = 0; i < 2; i++)
        OK(probe_add, r->program, r->stream, (kgen_grid){.groups = {COUNT / 64}}, words, words, 1,
           COUNT);
    OK(kgen_event_record, r->stream, &end);

    uint32_t last = 0;
    OK(kgen_stream_follow, second, end);
    OK(kgen_buffer_read, second, words, (COUNT - 1) * sizeof last, &last, sizeof last);
    OK(kgen_stream_wait, second);
    assert_int_equal(last, 42);

    double seconds = NAN;
    OK(kgen_event_wait, end);
    OK(kgen_event_seconds, start, end, &seconds);
    assert_true(seconds > 0 && seconds < 300);
    kgen_event_destroy(start);
    kgen_event_destroy(end);
    kgen_stream_destroy(second);
}

static void work_outlives_its_stream(void **state)
{
    rig *r = *state;
    uint32_t word = 0;
    kgen_buffer *out = rig_buffer(r, &word, sizeof word);
    kgen_stream *brief;
    kgen_event *done;
    OK(kgen_stream_create, r->device, &brief);
    OK(probe_poke, r->program, brief, one_item, out, 0);
    OK(kgen_event_record, brief, &done);
    kgen_stream_destroy(brief);
    OK(kgen_event_wait, done);
    kgen_event_destroy(done);
    rig_read(r, out, &word);
    assert_int_equal(word, 7);
}

static void picks_a_schedule_and_runs_any_that_fits(void **state)
{
    rig *r = *state;
    const kgen_schedule *schedules = kgen_bundle_manifest(r->bundle)->schedules;
    bool cpu = kgen_device_describe(r->device)->device_class == KGEN_CLASS_CPU;
    assert_string_equal(kgen_program_schedule(r->program)->name, cpu ? "cpu" : "gpu");
    assert_true(kgen_program_fits(r->program, NULL));
    assert_false(kgen_program_fits(r->program, &schedules[0]));
    for (size_t i = 1; i < 3; i++)
        if (kgen_program_fits(r->program, &schedules[i]))
            check_add(r, &schedules[i]);
    kgen_kernel *kernel;
    FAILS(UNSUPPORTED, "schedule greedy of bundle 'probe' does not fit*local memory",
          kgen_program_kernel, r->program, "add", &schedules[0], &kernel);
    kgen_schedule copy = schedules[1];
    FAILS(ARGUMENT, "not one of bundle", kgen_program_kernel, r->program, "add", &copy, &kernel);
}

static void expect_no_load(rig *r, const kgen_manifest *manifest, kgen_status status,
                           const char *words)
{
    kgen_bundle *bundle = bundle_of(manifest);
    kgen_program *program;
    expect_status(kgen_program_load(r->device, bundle, &program, &last_error), status, words, HERE);
    assert_null(program);
    kgen_bundle_close(bundle);
}

static void says_so_when_no_schedule_fits(void **state)
{
    rig *r = *state;
    kgen_manifest manifest = *kgen_bundle_manifest(r->bundle);
    manifest.schedule_count = manifest.kernel_count = 1;
    expect_no_load(r, &manifest, KGEN_ERROR_UNSUPPORTED, "does not fit*\nno other fits");
}

static void names_the_command_that_adds_a_missing_artefact(void **state)
{
    rig *r = *state;
    kgen_manifest manifest = *kgen_bundle_manifest(r->bundle);
    const kgen_artefact others[] = {{"sm_9999", KGEN_FORMAT_PTX, 0, {"x", 1}},
                                    {"gfx1", KGEN_FORMAT_HSACO, 0, {"x", 1}}};
    manifest.artefacts = others;
    manifest.artefact_count = COUNT_OF(others);
    const kgen_device_info *info = kgen_device_describe(r->device);
    char words[256];
    snprintf(words, sizeof words, "%s (*holds sm_9999,gfx1\n*--target sm_9999,gfx1,%s`", info->name,
             info->target);
    expect_no_load(r, &manifest, KGEN_ERROR_UNSUPPORTED, words);
}

static void survives_code_that_the_driver_refuses(void **state)
{
    rig *r = *state;
    kgen_manifest manifest = *kgen_bundle_manifest(r->bundle);
    kgen_artefact broken = *kgen_program_artefact(r->program);
    broken.code = (kgen_bytes){"nonsense", 8};
    manifest.artefacts = &broken;
    manifest.artefact_count = 1;
    if (broken.format == KGEN_FORMAT_HSACO)
        expect_no_load(r, &manifest, KGEN_ERROR_BUNDLE, "no sound AMD code object\ngenerate");
    else
        expect_no_load(r, &manifest, KGEN_ERROR_DRIVER, "cannot load the * code*\ngenerate");
    check_add(r, NULL);
}

static void runs_a_bundle_of_format_1(void **state)
{
    (void)state;
    rig *r;
    rig_set_up((void **)&r, stored_probe());
    check_add(r, NULL);
    passes_every_type_of_argument((void **)&r);
    rig_close(r);
}

static void guards_catch_stray_writes(void **state)
{
    (void)state;
    rig *r;
    probe_set_up((void **)&r);
    kgen_device_enable_guards(r->device);
    check_add(r, NULL);
    float fresh[3];
    rig_read(r, rig_buffer(r, NULL, sizeof fresh), fresh);
    assert_true(isnan(fresh[0]) && isnan(fresh[2]));
    rig_buffer(r, "odd", 3);
    rig_buffer(r, NULL, 0);
    OK(kgen_device_check_guards, r->device);

    const struct {
        size_t size;
        int index;
        const char *words;
    } strays[] = {{40, 10, "past the end of a buffer of 40 bytes, at offset 40"},
                  {40, -1, "before a buffer of 40 bytes, at offset -4"},
                  {42, 10, "past the end of a buffer of 42 bytes, at offset 42"},
                  {40, 1000, "at offset 4000"}};
    for (size_t i = 0; i < COUNT_OF(strays); i++) {
        OK(probe_poke, r->program, r->stream, one_item, rig_buffer(r, NULL, strays[i].size),
           strays[i].index);
        OK(kgen_stream_wait, r->stream);
        FAILS(RESULT, strays[i].words, kgen_device_check_guards, r->device);
        rig_drop_buffers((void **)&r);
        FAILS(RESULT, strays[i].words, kgen_device_check_guards, r->device);
        OK(kgen_device_check_guards, r->device);
    }
    rig_close(r);
}

static void launches_cooperatively_up_to_the_limit(void **state)
{
    rig *r = *state;
    kgen_kernel *add;
    uint32_t limit, word = 1;
    OK(kgen_program_kernel, r->program, "add", NULL, &add);
    OK(kgen_kernel_cooperative_limit, add, &limit);
    kgen_buffer *in = rig_buffer(r, &word, 4), *out = rig_buffer(r, NULL, 8);
    const kgen_argument given[] = {kgen_pass_buffer(in), kgen_pass_buffer(out), kgen_pass_u32(5),
                                   kgen_pass_u32(1)};
    kgen_grid too_many = {.groups = {limit + 1}}, most = {.groups = {limit}};
    if (kgen_device_describe(r->device)->driver == KGEN_DRIVER_OPENCL) {
        FAILS(UNSUPPORTED, "no cooperative", kgen_launch_cooperative, r->stream, add, too_many,
              given, 4);
        return;
    }
    FAILS(ARGUMENT, "holds only", kgen_launch_cooperative, r->stream, add, too_many, given, 4);
    OK(kgen_launch_cooperative, r->stream, add, most, given, 4);
    uint32_t found[2];
    rig_read(r, out, found);
    assert_int_equal(found[0], 6);
}

#define TEST(name) cmocka_unit_test_teardown(name, rig_drop_buffers)

static int run(void)
{
    const struct CMUnitTest tests[] = {
        TEST(describes_the_device_as_the_list_does),
        TEST(transfers_at_any_offset),
        TEST(refuses_ranges_outside_a_buffer),
        TEST(empty_work_does_nothing),
        TEST(counts_memory_and_refuses_too_much),
        TEST(passes_every_type_of_argument),
        TEST(refuses_wrong_arguments),
        TEST(refuses_wrong_grids),
        TEST(launches_cooperatively_up_to_the_limit),
        TEST(keeps_devices_apart),
        TEST(events_order_streams_and_measure_time),
        TEST(work_outlives_its_stream),
        TEST(picks_a_schedule_and_runs_any_that_fits),
        TEST(says_so_when_no_schedule_fits),
        TEST(names_the_command_that_adds_a_missing_artefact),
        TEST(survives_code_that_the_driver_refuses),
        TEST(runs_a_bundle_of_format_1),
        TEST(guards_catch_stray_writes),
    };
    return cmocka_run_group_tests(tests, probe_set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
