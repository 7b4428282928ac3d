/* The compiled programs and the batch of <kgen/rpn.h>, as an application uses them. */
#include "small.kgen.h"

#include <kgen/rpn.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { ROWS = 2500, FLOATS = 2 * ROWS };

typedef struct {
    kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
    kgen_buffer *buffers[4];
    size_t buffer_count;
    kgen_error error;
} application;

static int start(void **state)
{
    application *a = *state = test_calloc(1, sizeof *a);
    return kgen_bundle_open(small_bundle, &a->bundle, NULL) ||
           kgen_device_open(NULL, &a->device, NULL) ||
           kgen_stream_create(a->device, &a->stream, NULL) ||
           kgen_program_load(a->device, a->bundle, &a->program, NULL);
}

static int stop(void **state)
{
    application *a = *state;
    kgen_stream_wait(a->stream, NULL);
    while (a->buffer_count)
        kgen_buffer_destroy(a->buffers[--a->buffer_count]);
    kgen_program_destroy(a->program);
    kgen_stream_destroy(a->stream);
    kgen_device_close(a->device);
    kgen_bundle_close(a->bundle);
    test_free(a);
    return 0;
}

static kgen_buffer *upload(application *a, const void *contents, size_t size)
{
    kgen_buffer **buffer = &a->buffers[a->buffer_count++];
    assert_int_equal(kgen_buffer_create(a->device, size, buffer, NULL), KGEN_OK);
    assert_int_equal(kgen_buffer_write(a->stream, *buffer, 0, contents, size, NULL), KGEN_OK);
    assert_int_equal(kgen_stream_wait(a->stream, NULL), KGEN_OK);
    return *buffer;
}

static void download(application *a, const kgen_buffer *buffer, void *contents)
{
    assert_int_equal(
        kgen_buffer_read(a->stream, buffer, 0, contents, kgen_buffer_size(buffer), NULL), KGEN_OK);
    assert_int_equal(kgen_stream_wait(a->stream, NULL), KGEN_OK);
}

static void refused(const application *a, kgen_status status, const char *phrase)
{
    assert_int_equal(status, KGEN_ERROR_ARGUMENT);
    assert_non_null(strstr(a->error.message, phrase));
}

static void evaluates_named_columns(void **state)
{
    application *a = *state;
    kgen_rpn_columns columns;
    assert_int_equal(kgen_rpn_describe(a->bundle, &columns, NULL), KGEN_OK);
    assert_true(columns.input_count == 2 && columns.output_count == 2);
    assert_string_equal(columns.inputs[1], "b");
    assert_string_equal(columns.outputs[0], "mean");

    static float cells[FLOATS];
    for (int row = 0; row < ROWS; row++)
        cells[row] = (float)(row % 150), cells[ROWS + row] = 7;
    kgen_buffer *inputs = upload(a, cells, sizeof cells), *outputs = upload(a, cells, sizeof cells);
    assert_int_equal(
        kgen_rpn_evaluate(a->stream, a->program, inputs, ROWS, outputs, ROWS, ROWS, NULL), KGEN_OK);
    download(a, outputs, cells);
    for (int row = 0; row < ROWS; row++) {
        const int first = row % 150, sum = first + 7;
        assert_true(sum > 100 ? isnan(cells[row]) : 2 * cells[row] == (float)sum);
        assert_true(cells[ROWS + row] == (float)(sum * first % 7));
    }
}

static void refuses_columns_that_do_not_fit(void **state)
{
    application *a = *state;
    const float cells[8] = {0};
    kgen_buffer *eight = upload(a, cells, sizeof cells),
                *seven = upload(a, cells, sizeof cells - 1);
    const struct {
        kgen_buffer *inputs, *outputs;
        size_t stride, rows;
        const char *phrase;
    } calls[] = {
        {seven, eight, 4, 4, "`inputs` holds 7"}, {eight, seven, 4, 4, "`outputs` holds 7"},
        {NULL, eight, 4, 4, "`inputs` holds 0"},  {eight, seven, 2, 3, "less than the 3 rows"},
        {eight, seven, SIZE_MAX, 1, "too few"},   {eight, eight, 4, 4, "the same buffer"}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        refused(a,
                kgen_rpn_evaluate(a->stream, a->program, calls[i].inputs, calls[i].stride,
                                  calls[i].outputs, calls[i].stride, calls[i].rows, &a->error),
                calls[i].phrase);
    assert_int_equal(kgen_rpn_evaluate(a->stream, a->program, NULL, 0, NULL, 0, 0, NULL), KGEN_OK);
}

static void instances_share_a_program(void **state)
{
    application *a = *state;
    const uint16_t codes[] = {small_OPCODE_VAR_X, small_OPCODE_LIT, small_OPCODE_ADD,
                              small_OPCODE_HALF};
    const kgen_rpn_instance instances[] = {{0, 4, 0, 0, {3}}, {0, 4, 1, 0, {3}}, {1, 2, 0, 0, {0}}};
    kgen_rpn_state states[3] = {{0}};
    kgen_rpn_batch batch = {.count = 3};
    batch.opcodes = upload(a, codes, sizeof codes);
    batch.scalars = upload(a, (float[]){5, 500}, 2 * sizeof(float));
    batch.instances = upload(a, instances, sizeof instances);
    batch.states = upload(a, states, sizeof states);
    assert_int_equal(kgen_rpn_run_batch(a->stream, a->program, &batch, NULL), KGEN_OK);
    download(a, batch.states, states);
    assert_true(states[0].error == 0 && states[0].size == 1 && states[0].stack[0][0] == 4);
    assert_int_equal(states[1].error, KGEN_RPN_BAD_ARGUMENT);
    assert_int_equal(states[2].error, KGEN_RPN_UNDERFLOW);

    batch.scalars = NULL;
    assert_int_equal(kgen_rpn_run_batch(a->stream, a->program, &batch, NULL), KGEN_OK);
    download(a, batch.states, states);
    assert_true(states[1].error == 0 && states[1].stack[0][0] == 1.5f);
    batch.count = 4;
    refused(a, kgen_rpn_run_batch(a->stream, a->program, &batch, &a->error), "cannot run 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(evaluates_named_columns, start, stop),
        cmocka_unit_test_setup_teardown(refuses_columns_that_do_not_fit, start, stop),
        cmocka_unit_test_setup_teardown(instances_share_a_program, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
