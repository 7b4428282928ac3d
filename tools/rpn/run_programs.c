/* The programs of --programs over a table, as a population: their values, or with --fit a loss
 * each. A bad one is reported, and the rest go on. */
#include "gen/support/files.h"
#include "tools/formats/decimal.h"
#include "tools/formats/formats.h"
#include "tools/rpn/run.h"

#include <math.h>

enum { MOST_WARNINGS = 10 };

typedef struct {
    run_plan *plan;
    run_request *request;
    kgen_rpn_texts *texts;
    kgen_rpn_population *population;
    const char **errors; /* NULL for a sound program */
    size_t error_count;
    table_target *targets;
    size_t target_count, most_rows;
    kgen_rpn_rows piece;
} scoring;

/* Programs ----------------------------------------------------------------------------------- */

static void blame(job *j, scoring *s, size_t program, size_t offset, const char *cause,
                  const char *remedy)
{
    location where = program_file_locate(&s->plan->programs, program, offset);
    s->errors[program] = job_format(j, "line %d, column %d: %s", where.line, where.column, cause);
    if (s->error_count++ < MOST_WARNINGS && j->warn)
        j->warn(&(diagnostic){.where = where, .cause = cause, .remedy = *remedy ? remedy : NULL});
}

static bool parse_programs(job *j, scoring *s, const kgen_bundle *bundle)
{
    const run_inputs *inputs = &s->plan->inputs;
    const program_file *file = &s->plan->programs;
    kgen_error error;
    if (kgen_rpn_texts_create(bundle, inputs->names, inputs->column_count, &s->texts, &error))
        return fail_runtime(j, &error);
    s->errors = JOB_NEW(j, const char *, file->count);
    for (size_t i = 0; i < file->count; i++) {
        kgen_rpn_text_fault fault;
        if (kgen_rpn_texts_add(s->texts, file->texts[i], &fault, &error))
            return fail_runtime(j, &error);
        if (fault.found)
            blame(j, s, i, fault.offset, fault.cause, fault.remedy);
    }
    return true;
}

static bool translate_programs(job *j, scoring *s, const workbench *bench)
{
    const program_file *file = &s->plan->programs;
    kgen_rpn_fault *faults = JOB_NEW(j, kgen_rpn_fault, file->count);
    kgen_error error;
    if (kgen_rpn_population_create(bench->stream, bench->program, NULL, &s->population, &error) ||
        kgen_rpn_population_set_texts(s->population, s->texts, &error) ||
        kgen_rpn_population_faults(s->population, (kgen_rpn_sink){.host = faults}, &error))
        return fail_runtime(j, &error);
    for (size_t i = 0; i < file->count; i++)
        if (faults[i].error && !s->errors[i])
            blame(j, s, i, 0, kgen_rpn_fault_text(faults[i].error), "");
    location where = {.file = file->name};
    if (s->error_count == file->count) {
        fail_input(j, where, "none of the programs can run");
        return advise(j, "a line is a formula over the table's columns, or rpn: and then RPN");
    }
    if (s->error_count > 0)
        warn_input(j, where, "%zu of the %zu programs cannot run, and give %s", s->error_count,
                   file->count, s->plan->fits ? "a loss of inf" : "NaN");
    return true;
}

/* Rows --------------------------------------------------------------------------------------- */

/* Columns that no program reads may hold anything. */
static bool bind_columns(job *j, scoring *s)
{
    const run_plan *plan = s->plan;
    const run_inputs *inputs = &plan->inputs;
    for (size_t c = 0, only; c < inputs->column_count; c++) {
        bool read = kgen_rpn_texts_read_column(s->texts, c);
        if (read && !inputs_find(j, inputs, inputs->names[c],
                                 (location){.file = plan->programs.name}, &only))
            return false;
        if (read || (plan->fits && c == plan->fit_column))
            JOB_APPEND(j, s->targets, s->target_count, (table_target){.column = c});
    }
    s->most_rows = piece_rows(s->target_count + (plan->fits ? 0 : plan->programs.count));
    kgen_rpn_source *sources = JOB_NEW(j, kgen_rpn_source, inputs->column_count);
    for (size_t i = 0; i < s->target_count; i++)
        sources[s->targets[i].column].host = s->targets[i].values = JOB_NEW(j, float, s->most_rows);
    s->piece = (kgen_rpn_rows){.columns = sources, .column_count = inputs->column_count};
    if (plan->fits)
        s->piece.target = sources[plan->fit_column];
    return true;
}

static bool read_piece(job *j, scoring *s)
{
    return inputs_read(j, &s->plan->inputs, s->targets, s->target_count, s->most_rows,
                       &s->piece.count);
}

/* Values ------------------------------------------------------------------------------------- */

static bool evaluate_pieces(job *j, scoring *s, kgen_rpn_data *data)
{
    const program_file *file = &s->plan->programs;
    float *values = JOB_NEW(j, float, file->count * s->most_rows);
    run_results results;
    if (!results_start(j, &results, s->request, file->texts, file->count))
        return false;
    do {
        kgen_error error;
        if (!read_piece(j, s))
            return false;
        if (s->piece.count > 0 &&
            (kgen_rpn_data_set(data, &s->piece, &error) ||
             kgen_rpn_population_outputs(s->population, data, (kgen_rpn_sink){.host = values},
                                         &error)))
            return fail_runtime(j, &error);
        results_add(j, &results, values, s->piece.count, s->piece.count);
    } while (s->piece.count == s->most_rows);
    results_finish(j, &results);
    return true;
}

static bool evaluate(job *j, scoring *s, kgen_stream *stream)
{
    kgen_rpn_data *data;
    kgen_error error;
    if (kgen_rpn_data_create(stream, &data, &error))
        return fail_runtime(j, &error);
    bool ok = evaluate_pieces(j, s, data);
    kgen_rpn_data_destroy(data);
    return ok;
}

/* Losses ------------------------------------------------------------------------------------- */

static bool sum_losses(job *j, scoring *s, float *losses)
{
    kgen_error error;
    if (kgen_rpn_population_begin(s->population, s->plan->loss, false, &error))
        return fail_runtime(j, &error);
    do {
        if (!read_piece(j, s))
            return false;
        if (s->piece.count > 0 && kgen_rpn_population_add(s->population, &s->piece, &error))
            return fail_runtime(j, &error);
    } while (s->piece.count == s->most_rows);
    const run_inputs *inputs = &s->plan->inputs;
    if (inputs->rows == 0) {
        fail_input(j, (location){.file = inputs->tables[0].heading->where.file},
                   "the table has no rows");
        return advise(j, "a loss is a mean over rows, so it needs at least one");
    }
    return !kgen_rpn_population_end(s->population, (kgen_rpn_sink){.host = losses},
                                    (kgen_rpn_sink){0}, &error) ||
           fail_runtime(j, &error);
}

static void write_losses(FILE *stream, table_format format, const scoring *s, const float *losses)
{
    static const char *const names[] = {"index", "loss", "error"};
    size_t count = s->plan->programs.count;
    if (format == TABLE_NPY) {
        npy_write(stream, NPY_F32, &count, 1, losses);
        return;
    }
    table_writer_start(stream, format, names, COUNT_OF(names));
    char separator = table_separator(format), loss[DECIMAL_MOST_BYTES];
    for (size_t i = 0; i < count; i++) {
        int length = (int)decimal_format(losses[i], loss);
        fprintf(stream, "%zu%c%.*s%c", i, separator, length, loss, separator);
        csv_write_text(stream, s->errors[i] ? s->errors[i] : "");
        fputc('\n', stream);
    }
}

static void report_losses(job *j, const scoring *s, const float *losses)
{
    const run_plan *plan = s->plan;
    size_t best = 0;
    for (size_t i = 1; i < plan->programs.count; i++)
        best = losses[i] < losses[best] ? i : best;
    const char *verdict = "no loss is finite: look for NaN in the table";
    if (isfinite(losses[best])) {
        json_object_set_new(s->request->report, "best",
                            json_pack("{sIsf}", "index", (json_int_t)best, "loss", losses[best]));
        verdict =
            job_format(j, "the least %s is %.7g, of index %zu, on line %d", plan->loss_name,
                       losses[best], best, program_file_locate(&plan->programs, best, 0).line);
    }
    s->request->summary =
        job_format(j, "scored %s on %s\n%s\n", counted(j, plan->programs.count, "program"),
                   counted(j, plan->inputs.rows, "row"), verdict);
}

static bool fit(job *j, scoring *s)
{
    run_request *request = s->request;
    size_t count = s->plan->programs.count;
    float *losses = JOB_NEW(j, float, count);
    FILE *stream = request->output ? file_stage(j, request->output) : NULL;
    if ((request->output && !stream) || !sum_losses(j, s, losses))
        return false;
    if (stream)
        write_losses(stream, table_format_of(request->output), s, losses);
    digest_add_f32(&request->digest, "loss", 0, losses, count);
    report_losses(j, s, losses);
    return true;
}

bool programs_run(job *j, const workbench *bench, run_plan *plan, run_request *request)
{
    scoring s = {.plan = plan, .request = request};
    bool ok = parse_programs(j, &s, bench->bundle) && translate_programs(j, &s, bench) &&
              bind_columns(j, &s) && (plan->fits ? fit(j, &s) : evaluate(j, &s, bench->stream));
    json_object_update_new(request->report,
                           json_pack("{sIsI}", "programs", (json_int_t)plan->programs.count,
                                     "bad_programs", (json_int_t)s.error_count));
    kgen_rpn_population_destroy(s.population);
    kgen_rpn_texts_destroy(s.texts);
    return ok;
}
