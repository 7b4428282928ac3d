/* <kgen/vecadd.h> as an application uses it, on the default device. */
#include <kgen/vecadd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 10000 };

typedef struct {
    kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
    kgen_buffer *ramp, *short_buffer;
    kgen_error error;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = test_calloc(1, sizeof *f);
    if (kgen_bundle_open_file(BINARY_DIR "/tests/vecadd/vecadd.kgb", &f->bundle, &f->error) ||
        kgen_device_open(NULL, &f->device, &f->error) ||
        kgen_stream_create(f->device, &f->stream, &f->error) ||
        kgen_program_load(f->device, f->bundle, &f->program, &f->error) ||
        kgen_buffer_create(f->device, COUNT * sizeof(float), &f->ramp, &f->error) ||
        kgen_buffer_create(f->device, COUNT * sizeof(float) - 1, &f->short_buffer, &f->error))
        fail_msg("%s", f->error.message);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    kgen_buffer_destroy(f->ramp);
    kgen_buffer_destroy(f->short_buffer);
    kgen_program_destroy(f->program);
    kgen_stream_destroy(f->stream);
    kgen_device_close(f->device);
    kgen_bundle_close(f->bundle);
    test_free(f);
    return 0;
}

static void adds_in_place_and_only_the_count(void **state)
{
    fixture *f = *state;
    const size_t counts[] = {0, 1, 8193, COUNT};
    for (size_t k = 0; k < sizeof counts / sizeof counts[0]; k++) {
        float values[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = (float)(i + 1);
        if (kgen_buffer_write(f->stream, f->ramp, 0, values, sizeof values, &f->error) ||
            kgen_vecadd(f->stream, f->program, NULL, f->ramp, f->ramp, f->ramp, counts[k],
                        &f->error) ||
            kgen_buffer_read(f->stream, f->ramp, 0, values, sizeof values, &f->error) ||
            kgen_stream_wait(f->stream, &f->error))
            fail_msg("%s", f->error.message);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal((size_t)values[i], i < counts[k] ? 2 * (i + 1) : i + 1);
    }
}

static void names_a_buffer_that_is_too_small(void **state)
{
    fixture *f = *state;
    const char *causes[] = {"`a` holds only 9999", "`b` holds only 9999", "`sum` holds only 9999"};
    for (size_t k = 0; k < 3; k++) {
        kgen_buffer *buffers[] = {f->ramp, f->ramp, f->ramp};
        buffers[k] = f->short_buffer;
        assert_int_equal(kgen_vecadd(f->stream, f->program, NULL, buffers[0], buffers[1],
                                     buffers[2], COUNT, &f->error),
                         KGEN_ERROR_ARGUMENT);
        assert_non_null(strstr(f->error.message, causes[k]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adds_in_place_and_only_the_count),
        cmocka_unit_test(names_a_buffer_that_is_too_small),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
