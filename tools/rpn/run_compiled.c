/* A spec's own programs over a table. */
#include "gen/rpn/rpn.h"
#include "gen/rpn/texts.h"
#include "gen/spec/words.h"
#include "ir/opcodes/program.h"
#include "tools/rpn/run.h"

#include <string.h>

/* Before generating -------------------------------------------------------------------------- */

static bool has_name(const text_list *list, const char *name)
{
    return texts_find(list, name) < list->count;
}

static bool check_columns(job *j, const spec *s, const text_list *used, const run_inputs *inputs)
{
    for (size_t i = 0, column; i < used->count; i++) {
        const char *name = used->items[i];
        size_t found[2];
        bool exact = name_index_find(&inputs->index, name, found) == 1 &&
                     strcmp(inputs->names[found[0]], name) == 0;
        if (exact)
            continue;
        location where = rpn_input_where(s, name);
        if (!inputs_find(j, inputs, name, where, &column))
            return false;
        if (has_name(used, inputs->names[column]))
            warn_input(j, where, "%s and %s are both read from the one column", word_quote(j, name),
                       word_quote(j, inputs->names[column]));
    }
    return true;
}

static void put_yaml_item(FILE *stream, const char *text)
{
    fputs(ftell(stream) > 0 ? ", '" : "'", stream);
    for (; *text; text++)
        fprintf(stream, *text == '\'' ? "%c'" : "%c", *text);
    fputc('\'', stream);
}

/* The spec was read without the table, so it took a word such as e for a constant. Only a constant
 * that is spelt exactly comes before a column in another letter case. */
static bool hide_constants(job *j, const spec *s, bool is_bundle, const run_inputs *inputs,
                           run_request *request)
{
    text_list constants = texts_of(s, "programs.constants"), columns = texts_of(s, "columns");
    text_list used = texts_of(s, "programs.inputs");
    text_stream text;
    FILE *list = text_open(j, &text);
    for (size_t i = 0; i < columns.count; i++)
        put_yaml_item(list, columns.items[i]);
    const char *hidden = NULL;
    for (size_t i = 0, found[2]; i < constants.count; i++) {
        const char *word = constants.items[i];
        if (name_index_find(&inputs->index, word, found) == 0)
            continue;
        const char *column = inputs->names[found[0]], *constant = rpn_constant_spelling(word);
        if (strcmp(column, word) == 0 || (constant && strcmp(constant, word) != 0))
            put_yaml_item(list, hidden = word);
        else if (!has_name(&used, column))
            warn_input(j, (location){.file = s->file},
                       "'%s' is built in, and is not the column '%s'", word, column);
    }
    const char *items = text_close(j, &text);
    if (hidden && is_bundle) {
        fail_input(j, (location){.file = s->file},
                   "the table has a column for '%s', but the bundle took that word as built in",
                   hidden);
        return advise(j, "generate it with `columns: [%s]` in its spec, or rename the column",
                      items);
    }
    if (hidden)
        JOB_APPEND(j, request->settings, request->setting_count,
                   job_format(j, "columns=[%s]", items));
    return true;
}

bool compiled_prepare(job *j, const spec *s, bool is_bundle, const run_inputs *inputs,
                      run_request *request)
{
    text_list used = texts_of(s, "programs.inputs");
    if (texts_of(s, "programs.outputs").count == 0) {
        fail_input(j, (location){.file = s->file}, "there are no programs to run");
        return advise(j, "list them in the spec under `programs`, or give --programs FILE");
    }
    if (inputs->table_count > 0)
        return check_columns(j, s, &used, inputs) &&
               hide_constants(j, s, is_bundle, inputs, request);
    if (used.count > 0)
        warn_input(j, NOWHERE, "no table is named, so the columns are random numbers from 1 to 3");
    return true;
}

/* Running ------------------------------------------------------------------------------------ */

typedef struct {
    const workbench *bench;
    kgen_rpn_columns columns;
    table_target *targets;
    size_t most_rows;
    float *inputs, *outputs; /* on the host: inputs are most_rows apart, outputs `stride` */
    size_t stride;
    kgen_buffer *device_inputs, *device_outputs;
} evaluation;

static bool bind_columns(job *j, evaluation *e, const run_inputs *inputs)
{
    size_t count = e->columns.input_count;
    e->most_rows = piece_rows(count + e->columns.output_count);
    e->inputs = JOB_NEW(j, float, count * e->most_rows);
    e->outputs = JOB_NEW(j, float, e->columns.output_count * e->most_rows);
    e->targets = JOB_NEW(j, table_target, count);
    for (size_t i = 0; i < count; i++) {
        e->targets[i] = (table_target){i, e->inputs + i * e->most_rows};
        if (inputs->table_count > 0 &&
            !inputs_find(j, inputs, e->columns.inputs[i], NOWHERE, &e->targets[i].column))
            return false;
    }
    return true;
}

/* No piece is larger than the first. */
static kgen_status create_buffers(evaluation *e, size_t rows, kgen_error *error)
{
    e->stride = (rows + 3) / 4 * 4;
    size_t bytes = e->stride * sizeof(float);
    kgen_device *device = e->bench->device;
    kgen_status status =
        kgen_buffer_create(device, e->columns.input_count * bytes, &e->device_inputs, error);
    return status ? status
                  : kgen_buffer_create(device, e->columns.output_count * bytes, &e->device_outputs,
                                       error);
}

static bool evaluate(job *j, evaluation *e, size_t rows)
{
    kgen_stream *stream = e->bench->stream;
    kgen_error error;
    bool ok = e->device_outputs || !create_buffers(e, rows, &error);
    for (size_t i = 0; ok && i < e->columns.input_count; i++)
        ok = !kgen_buffer_write(stream, e->device_inputs, i * e->stride * sizeof(float),
                                e->targets[i].values, rows * sizeof(float), &error);
    ok = ok &&
         !kgen_rpn_evaluate(stream, e->bench->program, e->device_inputs, e->stride,
                            e->device_outputs, e->stride, rows, &error) &&
         !kgen_buffer_read(stream, e->device_outputs, 0, e->outputs,
                           kgen_buffer_size(e->device_outputs), &error) &&
         !kgen_stream_wait(stream, &error);
    return ok || fail_runtime(j, &error);
}

static bool evaluate_pieces(job *j, evaluation *e, run_inputs *inputs, run_results *results)
{
    for (size_t rows = e->most_rows; rows == e->most_rows;) {
        if (!inputs_read(j, inputs, e->targets, e->columns.input_count, e->most_rows, &rows) ||
            (rows > 0 && !evaluate(j, e, rows)))
            return false;
        results_add(j, results, e->outputs, e->stride, rows);
    }
    results_finish(j, results);
    return true;
}

bool compiled_run(job *j, const workbench *bench, run_inputs *inputs, run_request *request)
{
    evaluation e = {.bench = bench};
    kgen_error error;
    if (kgen_rpn_describe(bench->bundle, &e.columns, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    run_results results;
    bool ok = bind_columns(j, &e, inputs) &&
              results_start(j, &results, request, e.columns.outputs, e.columns.output_count) &&
              evaluate_pieces(j, &e, inputs, &results);
    kgen_stream_wait(bench->stream, NULL);
    kgen_buffer_destroy(e.device_inputs);
    kgen_buffer_destroy(e.device_outputs);
    return ok;
}
