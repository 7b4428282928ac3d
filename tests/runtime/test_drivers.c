/* The runtime's dealings with CUDA and HIP, seen from mock drivers. */
#include "tests/runtime/mocks/drivers.h"
#include "tests/runtime/support/probe.h"

#include <stdlib.h>
#include <string.h>

static const char *const second_devices[] = {"cuda:1", "hip:1"};

static int reset(void **state)
{
    (void)state;
    mock = (mock_state){.capability = 90,
                        .cuda_version = 13000,
                        .architecture = "gfx942:sramecc+:xnack-",
                        .hip_version = 60200000};
    return 0;
}

/* Makes every call that does not wait, as far as the first failure, and destroys what it made. */
static kgen_status use_everything(const char *name, const kgen_bundle *bundle)
{
    kgen_device *device = NULL;
    kgen_stream *stream = NULL;
    kgen_buffer *buffer = NULL;
    kgen_event *event = NULL;
    kgen_program *program = NULL;
    kgen_memory_use use;
    char host[8] = "";
    double seconds;
    kgen_error *e = &last_error;
    bool failed =
        kgen_device_open(name, &device, e) || kgen_stream_create(device, &stream, e) ||
        kgen_buffer_create(device, 8, &buffer, e) || kgen_device_memory(device, &use, e) ||
        kgen_program_load(device, bundle, &program, e) ||
        kgen_buffer_write(stream, buffer, 0, host, 8, e) ||
        kgen_buffer_fill(stream, buffer, 0, 0, 4, e) ||
        kgen_buffer_copy(stream, buffer, 0, buffer, 4, 4, e) ||
        probe_poke(program, stream, (kgen_grid){{1}, {1}}, buffer, 0, e) ||
        kgen_buffer_read(stream, buffer, 0, host, 8, e) || kgen_event_record(stream, &event, e) ||
        kgen_stream_follow(stream, event, e) || kgen_event_seconds(event, event, &seconds, e);
    mock.failing_call = 0;
    kgen_event_destroy(event);
    kgen_program_destroy(program);
    kgen_buffer_destroy(buffer);
    kgen_stream_destroy(stream);
    kgen_device_close(device);
    return failed ? e->status : KGEN_OK;
}

static void whichever_call_fails_nothing_waits_leaks_or_stays_current(void **state)
{
    kgen_bundle *bundle;
    OK(kgen_bundle_open, probe_bundle, &bundle);
    for (size_t i = 0; i < COUNT_OF(second_devices); i++) {
        bool reached = true;
        for (int failing = 1; reached; failing++) {
            reset(state);
            mock.failing_call = failing;
            kgen_status status = use_everything(second_devices[i], bundle);
            reached = mock.has_failed;
            assert_int_equal(status != KGEN_OK, reached);
            expect_status(status, status, ": cannot *: unknown error (* error 999)", HERE);
            assert_int_equal(mock.waits, 0);
            assert_int_equal(mock.live_objects, 0);
            assert_int_equal(mock.strays, 0);
            assert_true(mock.current == 0 && mock.pushed == 0);
        }
    }
    kgen_bundle_close(bundle);
}

/* The target that is chosen from these, or else the message. */
static const char *choice(const char *name, const kgen_artefact *artefacts, size_t count)
{
    kgen_bundle *bundle = bundle_of(&(kgen_manifest){.name = "b",
                                                     .family = "f",
                                                     .generator = "g",
                                                     .artefacts = artefacts,
                                                     .artefact_count = count});
    kgen_device *device;
    kgen_program *program;
    OK(kgen_device_open, name, &device);
    if (kgen_program_load(device, bundle, &program, &last_error) == KGEN_OK) {
        assert_null(kgen_program_schedule(program));
        kgen_fail(&last_error, KGEN_OK, "%s", kgen_program_artefact(program)->target);
    }
    kgen_program_destroy(program);
    kgen_device_close(device);
    kgen_bundle_close(bundle);
    return last_error.message;
}

static void picks_the_newest_ptx_that_the_gpu_and_driver_take(void **state)
{
    (void)state;
    const kgen_bytes code = {"x", 1};
    const kgen_artefact held[] = {{"sm_90", KGEN_FORMAT_PTX, 11080, code},
                                  {"sm_75", KGEN_FORMAT_PTX, 10000, code},
                                  {"sm_100", KGEN_FORMAT_PTX, 12070, code},
                                  {"sm_80", KGEN_FORMAT_PTX, 11000, code},
                                  {"opencl", KGEN_FORMAT_OPENCL_C, 0, code}};
    const struct {
        int capability, driver;
        const char *target;
    } cases[] = {{75, 13000, "sm_75"},   {89, 13000, "sm_80"},  {90, 11080, "sm_90"},
                 {120, 13000, "sm_100"}, {120, 12060, "sm_90"}, {90, 11070, "sm_80"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mock.capability = cases[i].capability;
        mock.cuda_version = cases[i].driver;
        assert_string_equal(choice("cuda", held, COUNT_OF(held)), cases[i].target);
    }
    choice("cuda", held, 1);
    expect_status(last_error.status, KGEN_ERROR_UNSUPPORTED,
                  "has CUDA version 11.7, but the sm_90 code in bundle 'b' needs 11.8*\nupdate",
                  HERE);
    mock.capability = 70;
    choice("cuda", held, 2);
    expect_status(last_error.status, KGEN_ERROR_UNSUPPORTED,
                  "needs code for sm_70*holds sm_90,sm_75\n*--target sm_90,sm_75,sm_70`", HERE);
}

static void matches_an_amd_gpu_exactly_in_either_layout(void **state)
{
    (void)state;
    kgen_bundle *probe;
    OK(kgen_bundle_open, probe_bundle, &probe);
    const kgen_artefact *held = &kgen_bundle_manifest(probe)->artefacts[2];
    assert_string_equal(choice("hip", held, 1), "gfx942");
    mock.old_layout_only = true;
    assert_string_equal(choice("hip", held, 1), "gfx942");
    mock.hip_version = 50221153;
    assert_non_null(strstr(choice("hip", held, 1), "HIP version 5.2, but"));
    assert_non_null(strstr(last_error.message, "needs 5.6"));
    mock.architecture = "gfx950";
    assert_non_null(strstr(choice("hip", held, 1), "--target gfx942,gfx950`"));
    kgen_device *device;
    mock.architecture = "garbage";
    FAILS(DRIVER, "no layout that kgen knows", kgen_device_open, "hip", &device);
    mock.hip_version = 40500000;
    FAILS(NO_DEVICE, "too old\ninstall ROCm 5", kgen_device_open, "hip", &device);
    kgen_bundle_close(probe);
}

static void gives_hip_no_object_that_points_outside_itself(void **state)
{
    (void)state;
    kgen_bundle *probe;
    OK(kgen_bundle_open, probe_bundle, &probe);
    kgen_artefact cut = kgen_bundle_manifest(probe)->artefacts[2];
    for (size_t whole = cut.code.size, size = 1; size < whole; size += 61) {
        cut.code.size = size;
        assert_non_null(strstr(choice("hip", &cut, 1), "no sound AMD code object"));
    }
    kgen_bundle_close(probe);
}

static void refuses_grids_beyond_the_drivers_limits(void **state)
{
    (void)state;
    const kgen_grid grids[] = {{{1, 65536}, {1}}, {{1 << 22}, {1024}}};
    for (size_t i = 0; i < COUNT_OF(second_devices); i++) {
        rig *r;
        device_name = second_devices[i];
        probe_set_up((void **)&r);
        FAILS(ARGUMENT, "grid of idle is too large*\nuse at most", probe_idle, r->program,
              r->stream, grids[i]);
        rig_close(r);
    }
}

static void explains_a_driver_that_does_not_start(void **state)
{
    (void)state;
    const struct {
        unsigned code;
        const char *name, *words;
    } cases[] = {{34, "cuda", "\n*stubs folder"},
                 {100, "cuda", "\n*CUDA_VISIBLE_DEVICES"},
                 {803, "cuda", "\n*kernel module"},
                 {101, "hip", "\n*rocminfo"},
                 {999, "cuda", "cannot start the driver*\n*kgen devices"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kgen_device *device;
        mock.start_failure = cases[i].code;
        FAILS(NO_DEVICE, cases[i].words, kgen_device_open, cases[i].name, &device);
        assert_null(device);
        assert_int_equal(kgen_device_open(cases[i].name, &device, NULL), KGEN_ERROR_NO_DEVICE);
    }
}

static void opens_only_the_device_named(void **state)
{
    (void)state;
    kgen_device *device;
    const char *const wrong[] = {"",      "gpu", "cuda:",       "cuda:-1",        "cuda:1x",
                                 "cudax", "sim", "sim:sm_90:0", "hip:99999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        FAILS(ARGUMENT, "not the name of a device\nuse cuda", kgen_device_open, wrong[i], &device);
    FAILS(NO_DEVICE, "no device cuda:2: the last is cuda:1", kgen_device_open, "cuda:2", &device);
    FAILS(ARGUMENT, "NULL", kgen_device_adopt_cuda, NULL, &device);
    FAILS(ARGUMENT, "NULL", kgen_device_adopt_opencl, NULL, NULL, &device);
    unsetenv("KGEN_SIMULATORS");
    FAILS(NO_DEVICE, "\nset KGEN_SIMULATORS", kgen_device_open, "sim:gfx942", &device);

    const char *const names[][2] = {{NULL, "cuda:0"}, {"HIP", "hip:0"}, {"hip:1", "hip:1"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        OK(kgen_device_open, names[i][0], &device);
        assert_string_equal(kgen_device_describe(device)->name, names[i][1]);
        kgen_device_close(device);
    }
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(whichever_call_fails_nothing_waits_leaks_or_stays_current),
        TEST(picks_the_newest_ptx_that_the_gpu_and_driver_take),
        TEST(matches_an_amd_gpu_exactly_in_either_layout),
        TEST(gives_hip_no_object_that_points_outside_itself),
        TEST(refuses_grids_beyond_the_drivers_limits),
        TEST(explains_a_driver_that_does_not_start),
        TEST(opens_only_the_device_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
