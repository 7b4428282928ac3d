/* <kgen/rpn_population.h> as an application uses it, on the device that the argument names or the
 * default one. The opcodes are those of population.yaml. */
#include <kgen/rpn.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HOST(array) ((kgen_rpn_sink){.host = (array)})
#define NO_SINK ((kgen_rpn_sink){0})
#define CHECK(call)                           \
    do {                                      \
        if ((call) != KGEN_OK)                \
            fail_msg("%s", f->error.message); \
    } while (0)
#define REFUSED(call, words)                              \
    do {                                                  \
        assert_int_equal(call, KGEN_ERROR_ARGUMENT);      \
        assert_non_null(strstr(f->error.message, words)); \
    } while (0)

enum { LIT, VLIT, MUL = 0x0a, SUB, ADD, DIV, DUP = 0x32, DOT = 0x3c, RECALL = 0xb4, VAR_Y = 0xeb };
enum { BOTH = 0x402, ROLLBACK = 0x61, SIN = 0x7fff };
enum { X = KGEN_RPN_TOKEN_COLUMN, Y, K = KGEN_RPN_TOKEN_CONSTANT, PAD = KGEN_RPN_TOKEN_PADDING };
enum { SMALL_ROWS = 4, ROWS = 1500 };

static const char *device_name;

typedef struct {
    kgen_bundle *bundle;
    kgen_device *device;
    kgen_stream *stream;
    kgen_program *program;
    kgen_rpn_population *population;
    kgen_rpn_data *small, *large;
    float x[ROWS], y[ROWS], target[ROWS];
    kgen_rpn_source columns[2];
    kgen_error error;
} fixture;

static kgen_rpn_rows rows_of(fixture *f, size_t first, size_t count)
{
    f->columns[0].host = f->x + first;
    f->columns[1].host = f->y + first;
    return (kgen_rpn_rows){count, f->columns, 2, {.host = f->target + first}};
}

/* The table starts x = 1 2 3 4, y = 4 3 2 1, and its target is 2x + 1. */
static int set_up(void **state)
{
    fixture *f = *state = test_calloc(1, sizeof *f);
    for (size_t row = 0; row < ROWS; row++) {
        f->x[row] = row < SMALL_ROWS ? (float)(row + 1) : (float)(row * row % 1009) / 331;
        f->y[row] = 5 - f->x[row];
        f->target[row] = 2 * f->x[row] + 1;
    }
    CHECK(kgen_bundle_open_file(BINARY_DIR "/tests/rpn/population.kgb", &f->bundle, &f->error));
    CHECK(kgen_device_open(device_name, &f->device, &f->error));
    kgen_device_enable_guards(f->device);
    CHECK(kgen_stream_create(f->device, &f->stream, &f->error));
    CHECK(kgen_program_load(f->device, f->bundle, &f->program, &f->error));
    CHECK(kgen_rpn_population_create(f->stream, f->program, NULL, &f->population, &f->error));
    CHECK(kgen_rpn_data_create(f->stream, &f->small, &f->error));
    CHECK(kgen_rpn_data_create(f->stream, &f->large, &f->error));
    kgen_rpn_rows small = rows_of(f, 0, SMALL_ROWS), large = rows_of(f, 0, ROWS);
    CHECK(kgen_rpn_data_set(f->small, &small, &f->error));
    CHECK(kgen_rpn_data_set(f->large, &large, &f->error));
    return 0;
}

static int check_guards(void **state)
{
    fixture *f = *state;
    CHECK(kgen_stream_wait(f->stream, &f->error));
    CHECK(kgen_device_check_guards(f->device, &f->error));
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    kgen_rpn_data_destroy(f->small);
    kgen_rpn_data_destroy(f->large);
    kgen_rpn_population_destroy(f->population);
    kgen_program_destroy(f->program);
    kgen_stream_destroy(f->stream);
    kgen_device_close(f->device);
    kgen_bundle_close(f->bundle);
    test_free(f);
    return 0;
}

static kgen_rpn_texts *read_texts(fixture *f, const char *const *lines, size_t count)
{
    kgen_rpn_texts *texts;
    CHECK(kgen_rpn_texts_create(f->bundle, (const char *[]){"x", "y"}, 2, &texts, &f->error));
    for (size_t i = 0; i < count; i++) {
        kgen_rpn_text_fault fault;
        CHECK(kgen_rpn_texts_add(texts, lines[i], &fault, &f->error));
        if (fault.found)
            fail_msg("%s: %s", lines[i], fault.cause);
    }
    return texts;
}

static void set_texts(fixture *f, const char *const *lines, size_t count)
{
    kgen_rpn_texts *texts = read_texts(f, lines, count);
    CHECK(kgen_rpn_population_set_texts(f->population, texts, &f->error));
    kgen_rpn_texts_destroy(texts);
}

static void assert_floats(const char *what, const float *found, const float *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (found[i] != wanted[i] && !(isnan(found[i]) && isnan(wanted[i])))
            fail_msg("%s: value %zu is %.9g, not %.9g", what, i, found[i], wanted[i]);
}

static void gives_what_was_worked_out_on_paper(void **state)
{
    static const struct {
        const char *text;
        float outputs[SMALL_ROWS];
    } cases[] = {
        {"y", {4, 3, 2, 1}},
        {"2.5", {2.5f, 2.5f, 2.5f, 2.5f}},
        {"12 / x - (x - y) * (1 - y)", {3, 4, 5, 3}},
        {"lean(1, x * y)", {-7, -11, -11, -7}},
        {"mix(x, y, 12, x)", {-8, 0, 2, 1}},
        {"x - 2 ? x : y", {1, 3, 3, 4}},
        {" RPN: x y both mul", {-15, -5, 5, 15}},
        {"rpn: x y tuck sub mul seven add", {-5, 4, 9, 10}},
        {"rpn: y x small drop", {4, 3, NAN, NAN}},
        {"rpn: 6 x 3 sub div verify swap drop", {1, 1, NAN, 1}},
        {"rpn: x y 1 vec [1,10,100] dot", {141, 132, 123, 114}},
        {"rpn: x x mul 3 store 3 recall 3 recall add 5 recall add", {2, 8, 18, 32}},
        {"rpn: x 1 add checkpoint clear 9 rollback", {2, 3, 4, 5}},
    };
    fixture *f = *state;
    const char *lines[COUNT_OF(cases)];
    float outputs[COUNT_OF(cases)][SMALL_ROWS];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        lines[i] = cases[i].text;
    set_texts(f, lines, COUNT_OF(lines));
    CHECK(kgen_rpn_population_outputs(f->population, f->small, HOST(outputs), &f->error));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_floats(lines[i], outputs[i], cases[i].outputs, SMALL_ROWS);
}

static void gives_losses_and_gradients_worked_out_on_paper(void **state)
{
    static const char *const lines[] = {
        "3 * x + 1",                     /* its errors are x */
        "rpn: 3 dup mul",                /* 6 4 2 0 */
        "2 / (x - 1)",                   /* infinite on one row */
        "x - 4 ? 9 : sqrt(4 * (x - 3))", /* 6 4 2 -7; the branch not taken is NaN */
    };
    static const float mse[] = {7.5f, 14, INFINITY, 26.25f}, mae[] = {2.5f, 3, INFINITY, 4.75f};
    static const float mse_gradients[] = {15, 5, 0, 0, 36, 0, 0,       0,
                                          0,  0, 0, 0, 0,  6, -0.875f, 3.5f};
    static const float mae_gradients[] = {2.5f, 1, 0, 0, 4.5f, 0,     0,        0,
                                          0,    0, 0, 0, 0,    0.75f, -0.0625f, 0.25f};
    fixture *f = *state;
    float losses[4], gradients[16];
    set_texts(f, lines, COUNT_OF(lines));
    assert_int_equal(kgen_rpn_population_constants_each(f->population), 4);
    CHECK(kgen_rpn_population_score(f->population, f->small, KGEN_RPN_MSE, HOST(losses),
                                    HOST(gradients), &f->error));
    assert_floats("MSE", losses, mse, 4);
    assert_floats("MSE's gradient", gradients, mse_gradients, 16);
    CHECK(kgen_rpn_population_score(f->population, f->small, KGEN_RPN_MAE, HOST(losses),
                                    HOST(gradients), &f->error));
    assert_floats("MAE", losses, mae, 4);
    assert_floats("MAE's gradient", gradients, mae_gradients, 16);
}

static void gives_each_bad_program_its_own_error(void **state)
{
    static const struct {
        kgen_rpn_order order;
        uint16_t tokens[5];
        kgen_rpn_fault fault;
        float first_output;
    } cases[] = {
        {KGEN_RPN_POSTFIX, {PAD, LIT, PAD, VAR_Y, SUB}, {0, 0}, 4},
        {KGEN_RPN_PREFIX, {DIV, K, SUB, LIT, Y}, {0, 0}, 8},
        {KGEN_RPN_POSTFIX, {X, 0x0e, PAD, PAD, PAD}, {KGEN_RPN_UNKNOWN_OPCODE, 1}, NAN},
        {KGEN_RPN_POSTFIX, {X, X, ADD, MUL, X}, {KGEN_RPN_UNDERFLOW, 3}, NAN},
        {KGEN_RPN_PREFIX, {ADD, SIN, X, PAD, PAD}, {KGEN_RPN_UNDERFLOW, 0}, NAN},
        {KGEN_RPN_POSTFIX, {X, ROLLBACK, PAD, PAD, PAD}, {KGEN_RPN_UNDERFLOW, 1}, NAN},
        {KGEN_RPN_POSTFIX, {VLIT, SIN, PAD, PAD, PAD}, {KGEN_RPN_WRONG_TYPE, 1}, NAN},
        {KGEN_RPN_POSTFIX, {VLIT, X, DOT, PAD, PAD}, {KGEN_RPN_WRONG_TYPE, 2}, NAN},
        {KGEN_RPN_POSTFIX, {X, RECALL, PAD, PAD, PAD}, {KGEN_RPN_BAD_ARGUMENT, 1}, NAN},
        {KGEN_RPN_POSTFIX, {K, RECALL, PAD, PAD, PAD}, {KGEN_RPN_BAD_ARGUMENT, 1}, NAN},
        {KGEN_RPN_POSTFIX, {PAD, PAD, PAD, PAD, PAD}, {KGEN_RPN_NOT_ONE_SCALAR, 5}, NAN},
        {KGEN_RPN_POSTFIX, {X, Y, PAD, PAD, PAD}, {KGEN_RPN_NOT_ONE_SCALAR, 5}, NAN},
        {KGEN_RPN_PREFIX, {VLIT, PAD, PAD, PAD, PAD}, {KGEN_RPN_NOT_ONE_SCALAR, 5}, NAN},
        {KGEN_RPN_POSTFIX, {X, Y + 1, ADD, PAD, PAD}, {KGEN_RPN_NO_SUCH_COLUMN, 1}, NAN},
        {KGEN_RPN_POSTFIX, {K, VLIT, PAD, PAD, PAD}, {KGEN_RPN_TOO_FEW_CONSTANTS, 1}, NAN},
        {KGEN_RPN_PREFIX, {DOT, VLIT, VLIT, PAD, PAD}, {KGEN_RPN_TOO_FEW_CONSTANTS, 2}, NAN},
        {KGEN_RPN_PREFIX, {MUL, DUP, X, PAD, PAD}, {KGEN_RPN_NOT_A_TREE, 1}, NAN},
        {KGEN_RPN_PREFIX, {MUL, BOTH, X, Y, PAD}, {KGEN_RPN_NOT_A_TREE, 1}, NAN},
    };
    fixture *f = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint16_t tokens[3][5] = {{X, PAD, PAD, PAD, PAD}, {0}, {PAD, PAD, PAD, PAD, K}};
        const float constants[3][3] = {{0}, {8, 5, 1}, {6}};
        memcpy(tokens[1], cases[i].tokens, sizeof tokens[1]);
        kgen_rpn_programs programs = {3, cases[i].order,     2, 5, {.host = tokens},
                                      3, {.host = constants}};
        kgen_rpn_fault faults[3], wanted[3] = {{0}, cases[i].fault, {0}};
        float outputs[3][SMALL_ROWS], losses[3];
        CHECK(kgen_rpn_population_set(f->population, &programs, &f->error));
        CHECK(kgen_rpn_population_faults(f->population, HOST(faults), &f->error));
        CHECK(kgen_rpn_population_outputs(f->population, f->small, HOST(outputs), &f->error));
        CHECK(kgen_rpn_population_score(f->population, f->small, KGEN_RPN_MAE, HOST(losses),
                                        NO_SINK, &f->error));
        if (memcmp(faults, wanted, sizeof faults) != 0)
            fail_msg("case %zu has error %u at %u", i, faults[1].error, faults[1].token);
        assert_string_not_equal(kgen_rpn_fault_text(faults[1].error), kgen_rpn_fault_text(1));
        assert_floats("the output", outputs[1], &cases[i].first_output, 1);
        assert_true(losses[0] == 3.5f && losses[2] == 2);
        assert_true((losses[1] == INFINITY) == (faults[1].error != 0));
    }
}

static void places_a_fault_in_its_text(void **state)
{
    static const struct {
        const char *text;
        size_t offset;
        const char *words;
    } cases[] = {
        {"y + depth", 4, "depth"},
        {"y * (2", 4, "("},
        {"rpn: y add", 7, "add"},
        {"rpn: y y y vec", 11, "scalar"},
        {"rpn: y 1 1 add store y", 15, "slot"},
    };
    fixture *f = *state;
    kgen_rpn_texts *texts = read_texts(f, (const char *[]){"x * -2 + pi"}, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kgen_rpn_text_fault fault;
        CHECK(kgen_rpn_texts_add(texts, cases[i].text, &fault, &f->error));
        if (!fault.found || fault.offset != cases[i].offset || !strstr(fault.cause, cases[i].words))
            fail_msg("%s: at %zu, %s", cases[i].text, fault.offset, fault.cause);
    }
    size_t count;
    const float *constants = kgen_rpn_texts_constants(texts, 0, &count);
    assert_int_equal(count, 2);
    assert_floats("the constants", constants, (const float[]){-2, 3.14159265f}, 2);
    assert_true(kgen_rpn_texts_read_column(texts, 0) && !kgen_rpn_texts_read_column(texts, 1));

    kgen_rpn_fault faults[1 + COUNT_OF(cases)];
    CHECK(kgen_rpn_population_set_texts(f->population, texts, &f->error));
    CHECK(kgen_rpn_population_faults(f->population, HOST(faults), &f->error));
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_int_equal(faults[i].error, i ? KGEN_RPN_UNREADABLE : 0);
    kgen_rpn_texts_destroy(texts);
}

/* Both orders in which one side of a sum is deep, at the most tokens, with 300 columns. */
static void sums_the_longest_programs(void **state)
{
    enum { COLUMNS = 300, TERMS = KGEN_RPN_MOST_TOKENS / 2, WIDTH = 2 * TERMS - 1 };
    static uint16_t tokens[2][WIDTH];
    fixture *f = *state;
    float values[COLUMNS], outputs[2], sum = 0;
    kgen_rpn_source columns[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        values[c] = (float)(c + 1);
        columns[c] = (kgen_rpn_source){.host = &values[c]};
    }
    for (size_t i = 0; i < WIDTH; i++) {
        tokens[0][i] = i < TERMS ? X + i % COLUMNS : ADD;
        tokens[1][i] = i % 2 || i == 0 ? X + (i + 1) / 2 % COLUMNS : ADD;
        sum += i < TERMS ? values[i % COLUMNS] : 0;
    }
    kgen_rpn_data *data;
    kgen_rpn_programs programs = {2, KGEN_RPN_POSTFIX, COLUMNS, WIDTH, .tokens.host = tokens};
    CHECK(kgen_rpn_data_create(f->stream, &data, &f->error));
    CHECK(
        kgen_rpn_data_set(data, &(kgen_rpn_rows){1, columns, .column_count = COLUMNS}, &f->error));
    CHECK(kgen_rpn_population_set(f->population, &programs, &f->error));
    CHECK(kgen_rpn_population_outputs(f->population, data, HOST(outputs), &f->error));
    assert_floats("the sums", outputs, (const float[]){sum, sum}, 2);
    REFUSED(kgen_rpn_population_score(f->population, data, KGEN_RPN_MSE, HOST(outputs), NO_SINK,
                                      &f->error),
            "target");
    REFUSED(kgen_rpn_population_outputs(f->population, f->small, HOST(outputs), &f->error),
            "300 columns");
    kgen_rpn_data_destroy(data);
}

static void refuses_a_program_that_outgrows_its_room(void **state)
{
    fixture *f = *state;
    char text[2000] = "rpn:";
    for (size_t i = 0, at = strlen(text); i < 100; i++)
        at += (size_t)snprintf(text + at, sizeof text - at, i < 99 ? " verify" : " clear x");
    set_texts(f, (const char *[]){text, "x"}, 2);
    kgen_rpn_fault faults[2];
    CHECK(kgen_rpn_population_faults(f->population, HOST(faults), &f->error));
    assert_int_equal(faults[0].error, KGEN_RPN_TOO_LARGE);
    assert_int_equal(faults[1].error, 0);
}

enum { RICH_PROGRAMS = 3, RICH_RESULTS = RICH_PROGRAMS * 6 };

/* Losses, then gradients. The columns that are not used make the library's own pieces small. */
static void score_in_pieces(fixture *f, kgen_rpn_population *population, size_t piece,
                            size_t column_count, float results[RICH_RESULTS])
{
    static const uint16_t tokens[RICH_PROGRAMS][16] = {
        {K, X, MUL, SIN, Y, K, SUB, MUL, K, Y, MUL, X, K, ADD, DIV, SUB},
        {K, X, BOTH, MUL, DUP, K, ADD, MUL, PAD, PAD, PAD, PAD, PAD, PAD, PAD, PAD},
        {K, K, ADD, K, X, SUB, MUL, K, Y, ADD, K, X, MUL, SUB, MUL, PAD}};
    static const float constants[RICH_PROGRAMS][5] = {
        {0.3f, 1.7f, 0.9f, 2.1f}, {0.7f, 0.1f}, {0.1f, 0.2f, 1.3f, 0.4f, 0.6f}};
    static kgen_rpn_source columns[KGEN_RPN_MOST_COLUMNS];
    kgen_rpn_programs programs = {
        RICH_PROGRAMS,      KGEN_RPN_POSTFIX, column_count, 16, {.host = tokens}, 5,
        {.host = constants}};
    CHECK(kgen_rpn_population_set(population, &programs, &f->error));
    if (piece == 0) {
        CHECK(kgen_rpn_population_score(population, f->large, KGEN_RPN_MSE, HOST(results),
                                        HOST(results + RICH_PROGRAMS), &f->error));
        return;
    }
    CHECK(kgen_rpn_population_begin(population, KGEN_RPN_MSE, true, &f->error));
    for (size_t first = 0; first < ROWS; first += piece) {
        kgen_rpn_rows rows = rows_of(f, first, piece < ROWS - first ? piece : ROWS - first);
        rows.columns = memcpy(columns, f->columns, sizeof f->columns);
        rows.column_count = column_count;
        CHECK(kgen_rpn_population_add(population, &rows, &f->error));
    }
    CHECK(kgen_rpn_population_end(population, HOST(results), HOST(results + RICH_PROGRAMS),
                                  &f->error));
}

static void gives_the_same_bits_whatever_the_pieces(void **state)
{
    fixture *f = *state;
    size_t units = kgen_device_describe(f->device)->compute_units;
    size_t many_columns = units < 500 ? 64 * units : KGEN_RPN_MOST_COLUMNS;
    const size_t pieces[][2] = {{37, 2}, {ROWS, 2}, {512, many_columns}, {701, many_columns}};
    float whole[RICH_RESULTS], again[RICH_RESULTS];
    score_in_pieces(f, f->population, 0, 2, whole);
    assert_true(isfinite(whole[0]) && isfinite(whole[1]) && whole[RICH_RESULTS - 1] != 0);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        score_in_pieces(f, f->population, pieces[i][0], pieces[i][1], again);
        assert_memory_equal(whole, again, sizeof whole);
    }
}

/* OpenCL can build any schedule; PTX and HSACO hold only their own. */
static void gives_the_same_bits_under_another_schedule_or_refuses_it(void **state)
{
    fixture *f = *state;
    const kgen_manifest *manifest = kgen_bundle_manifest(f->bundle);
    const kgen_schedule *other =
        manifest->schedules + (kgen_program_schedule(f->program) == manifest->schedules);
    kgen_rpn_population *population;
    kgen_status status =
        kgen_rpn_population_create(f->stream, f->program, other, &population, &f->error);
    if (kgen_device_describe(f->device)->driver != KGEN_DRIVER_OPENCL) {
        assert_int_equal(status, KGEN_ERROR_UNSUPPORTED);
        return;
    }
    CHECK(status);
    float usual[RICH_RESULTS], again[RICH_RESULTS];
    score_in_pieces(f, f->population, 0, 2, usual);
    score_in_pieces(f, population, 0, 2, again);
    assert_memory_equal(usual, again, sizeof usual);
    kgen_rpn_population_destroy(population);
}

static void works_on_arrays_that_stay_on_the_device(void **state)
{
    typedef struct {
        float outputs[2], x[2], target[2], constant, loss, gradient, moved_outputs[2];
        uint16_t unused, tokens[3];
    } arrays;
    arrays a = {.x = {1, 3}, .target = {1, 2}, .constant = 2, .tokens = {MUL, K, Y}};
    fixture *f = *state;
    kgen_buffer *buffer;
    kgen_rpn_data *data;
#define IN_BUFFER(member) {.buffer = buffer, .offset = offsetof(arrays, member)}
    CHECK(kgen_buffer_create(f->device, sizeof a, &buffer, &f->error));
    CHECK(kgen_buffer_write(f->stream, buffer, 0, &a, sizeof a, &f->error));
    kgen_rpn_source columns[] = {{0}, IN_BUFFER(x)};
    kgen_rpn_rows rows = {2, columns, 2, IN_BUFFER(target)};
    kgen_rpn_programs programs = {1, KGEN_RPN_PREFIX,    2, 3, IN_BUFFER(tokens),
                                  1, IN_BUFFER(constant)};
    kgen_rpn_sink sinks[] = {IN_BUFFER(outputs), IN_BUFFER(moved_outputs), IN_BUFFER(loss),
                             IN_BUFFER(gradient), IN_BUFFER(tokens)};
    CHECK(kgen_rpn_data_create(f->stream, &data, &f->error));
    CHECK(kgen_rpn_data_set(data, &rows, &f->error));
    CHECK(kgen_rpn_population_set(f->population, &programs, &f->error));
    CHECK(kgen_rpn_population_outputs(f->population, data, sinks[0], &f->error));
    CHECK(kgen_rpn_population_outputs(f->population, data, sinks[1], &f->error));
    CHECK(kgen_rpn_population_score(f->population, data, KGEN_RPN_MSE, sinks[2], sinks[3],
                                    &f->error));
    REFUSED(kgen_rpn_population_outputs(f->population, data, sinks[4], &f->error), "outside");
    CHECK(kgen_buffer_read(f->stream, buffer, 0, &a, sizeof a, &f->error));
    CHECK(kgen_stream_wait(f->stream, &f->error));
    assert_floats("outputs", a.outputs, (const float[]){2, 6}, 2);
    assert_floats("moved outputs", a.moved_outputs, a.outputs, 2);
    assert_true(a.loss == 8.5f && a.gradient == 13 && a.x[0] == 1);
    kgen_rpn_data_destroy(data);
    kgen_buffer_destroy(buffer);
}

static void refuses_wrong_calls(void **state)
{
    fixture *f = *state;
    kgen_rpn_population *p = f->population;
    kgen_error *error = &f->error;
    float loss = -1;
    kgen_rpn_rows rows = rows_of(f, 0, 1);
    set_texts(f, (const char *[]){"x"}, 1);
    REFUSED(kgen_rpn_population_add(p, &rows, error), "begin");
    REFUSED(kgen_rpn_population_begin(p, 0, false, error), "KGEN_RPN_MSE");
    CHECK(kgen_rpn_population_begin(p, KGEN_RPN_MAE, false, error));
    REFUSED(kgen_rpn_population_end(p, HOST(&loss), NO_SINK, error), "rows");
    CHECK(kgen_rpn_population_begin(p, KGEN_RPN_MAE, false, error));
    CHECK(kgen_rpn_population_add(p, &rows, error));
    REFUSED(kgen_rpn_population_end(p, HOST(&loss), HOST(&loss), error), "without gradients");
    CHECK(kgen_rpn_population_begin(p, KGEN_RPN_MAE, false, error));
    rows.column_count = 1;
    REFUSED(kgen_rpn_population_add(p, &rows, error), "2 columns");
    REFUSED(kgen_rpn_population_end(p, HOST(&loss), NO_SINK, error), "begin");

    kgen_rpn_programs programs = {.count = 1, .tokens_each = 1};
    REFUSED(kgen_rpn_population_set(p, &programs, error), "order");
    programs.order = KGEN_RPN_PREFIX;
    REFUSED(kgen_rpn_population_set(p, &programs, error), "tokens are missing");
    programs.count = SIZE_MAX;
    REFUSED(kgen_rpn_population_set(p, &programs, error), "too many");
    programs.tokens_each = KGEN_RPN_MOST_TOKENS + 1;
    REFUSED(kgen_rpn_population_set(p, &programs, error), "8192");
    CHECK(kgen_rpn_population_score(p, f->small, KGEN_RPN_MSE, HOST(&loss), NO_SINK, error));
    set_texts(f, NULL, 0);
    CHECK(kgen_rpn_population_score(p, f->small, KGEN_RPN_MSE, HOST(&loss), NO_SINK, error));
    assert_true(loss == -1);
}

/* Whatever the tokens, the kernels stay inside their buffers, and a program has a loss only if it
 * has no error. */
static void survives_random_tokens(void **state)
{
    enum { COUNT = 1000, WIDTH = 6 };
    static const uint16_t pool[] = {X,    Y,    K,    X,    K,     VLIT,  ADD,   SUB,   MUL,  SIN,
                                    DUP,  0x33, 0x34, 0x35, 0x36,  0x37,  0x60,  0x61,  0x62, 0xb3,
                                    0xb4, DOT,  BOTH, PAD,  0x135, 0x140, 0x404, 0x405, PAD,  X};
    static uint16_t tokens[COUNT][WIDTH];
    static float constants[COUNT][4], losses[COUNT], gradients[COUNT][4];
    static kgen_rpn_fault faults[COUNT];
    fixture *f = *state;
    uint32_t random = 1;
    for (size_t i = 0; i < (size_t)COUNT * WIDTH; i++) {
        random = random * 1664525 + 1013904223;
        uint16_t token = pool[(random >> 16) % (i % WIDTH < 2 ? 6 : COUNT_OF(pool))];
        tokens[i / WIDTH][i % WIDTH] = i % 97 ? token : (uint16_t)(random >> 16);
        constants[i / WIDTH][i % 4] = (float)(random >> 29);
    }
    kgen_rpn_programs programs = {COUNT, KGEN_RPN_POSTFIX,   2, WIDTH, {.host = tokens},
                                  4,     {.host = constants}};
    CHECK(kgen_rpn_population_set(f->population, &programs, &f->error));
    CHECK(kgen_rpn_population_faults(f->population, HOST(faults), &f->error));
    CHECK(kgen_rpn_population_score(f->population, f->small, KGEN_RPN_MSE, HOST(losses),
                                    HOST(gradients), &f->error));
    size_t sound = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(faults[i].error ? losses[i] == INFINITY : isfinite(losses[i]));
        sound += faults[i].error == 0;
    }
    assert_in_range(sound, 10, COUNT / 2);
}

#define TEST(function) cmocka_unit_test_teardown(function, check_guards)

int main(int count, char **arguments)
{
    device_name = count > 1 ? arguments[1] : NULL;
    const struct CMUnitTest tests[] = {
        TEST(gives_what_was_worked_out_on_paper),
        TEST(gives_losses_and_gradients_worked_out_on_paper),
        TEST(gives_each_bad_program_its_own_error),
        TEST(places_a_fault_in_its_text),
        TEST(sums_the_longest_programs),
        TEST(refuses_a_program_that_outgrows_its_room),
        TEST(gives_the_same_bits_whatever_the_pieces),
        TEST(gives_the_same_bits_under_another_schedule_or_refuses_it),
        TEST(works_on_arrays_that_stay_on_the_device),
        TEST(refuses_wrong_calls),
        TEST(survives_random_tokens),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
