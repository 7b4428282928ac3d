/* `kgen run` for htm: its options, and its report. */
#include "tools/htm/run.h"

#include "gen/htm/htm.h"
#include "gen/spec/words.h"
#include "tools/htm/htm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_STREAM_COLUMN,
    OPTION_TIME_COLUMN,
    OPTION_VALUE_COLUMN,
    OPTION_TIME_FORMAT,
    OPTION_DECIMAL,
    OPTION_SAVE_EVERY,
    OPTION_SKIP_SEEN,
    OPTION_PLOT
};

static const run_option options[] = {
    [OPTION_STREAM_COLUMN] = {"--stream-column", "NAME",
                              "the column that says which stream a row is of"},
    [OPTION_TIME_COLUMN] = {"--time-column", "NAME", "the column that holds the timestamp"},
    [OPTION_VALUE_COLUMN] = {"--value-column", "NAME", "the column that holds the field `value`"},
    [OPTION_TIME_FORMAT] = {"--time-format", "FORMAT",
                            "dmy, mdy, ymd, epoch or serial, for times that leave it in doubt"},
    [OPTION_DECIMAL] = {"--decimal", "point|comma",
                        "the decimal mark, if 1,234 leaves it in doubt"},
    [OPTION_SAVE_EVERY] = {"--save-every", "ROWS|TIME",
                           "also save the state so often: 10000, 30s, 5m or 1h"},
    [OPTION_SKIP_SEEN] = {"--skip-seen", NULL, "pass over rows that the state has already seen"},
    [OPTION_PLOT] = {"--plot", "FILE.png", "draw the series with their scores"},
};

bool fail_like(job *j, job *shorter)
{
    diagnostic e = shorter->error;
    if (e.kind == FAULT_NONE || j->error.kind != FAULT_NONE)
        return false;
    const char **texts[] = {&e.cause, &e.remedy, &e.where.file, &e.where.line_text};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? job_format(j, "%s", *texts[i]) : NULL;
    j->error = e;
    return false;
}

/* Options ------------------------------------------------------------------------------------ */

static bool read_interval(job *j, const char *text, run_plan *plan)
{
    static const char *const units[] = {"s", "m", "min", "h", NULL};
    static const double unit_seconds[] = {1, 60, 60, 3600};
    char *unit;
    double amount = strtod(text, &unit);
    size_t index;
    if (amount > 0 && amount < 1e15 && word_find(unit, units, &index))
        plan->save_seconds = amount * unit_seconds[index];
    else if (amount > 0 && amount < 1e15 && !*unit && amount == floor(amount))
        plan->save_rows = (uint64_t)amount;
    else {
        fail_input(j, NOWHERE, "--save-every cannot be %s", word_quote(j, text));
        return advise(j, "give a number of rows, or a time such as 30s, 5m or 1h");
    }
    return true;
}

static bool check_options(job *j, const spec *s, const run_request *request)
{
    const char *const *given = request->options;
    for (size_t i = OPTION_SAVE_EVERY; i <= OPTION_SKIP_SEEN; i++)
        if (given[i] && !request->state) {
            fail_input(j, NOWHERE, "%s needs --state", options[i].name);
            return advise(j, "add --state FILE");
        }
    const kgen_parameter *columns = spec_parameter(s, "encoders.columns");
    bool has_value = false;
    for (size_t i = 0; columns && i < columns->count; i++)
        has_value |= strcmp(columns->texts[i], "value") == 0;
    if (given[OPTION_VALUE_COLUMN] && !has_value) {
        fail_input(j, NOWHERE, "--value-column needs an encoder for `value`");
        return advise(j, "name the column itself under `encoders`");
    }
    const char *plot = given[OPTION_PLOT], *extension = plot ? strrchr(plot, '.') : NULL;
    if (plot && !(extension && word_matches(extension, ".png"))) {
        fail_input(j, (location){.file = plot}, "--plot draws a PNG");
        return advise(j, "end the name with .png");
    }
    return true;
}

static bool prepare(job *j, const spec *s, bool is_bundle, run_request *request)
{
    (void)is_bundle;
    const char *const *given = request->options;
    run_plan *plan = request->prepared = JOB_NEW(j, run_plan, 1);
    *plan = (run_plan){.stream_column = given[OPTION_STREAM_COLUMN],
                       .time_column = given[OPTION_TIME_COLUMN],
                       .value_column = given[OPTION_VALUE_COLUMN],
                       .plot = given[OPTION_PLOT],
                       .skip_seen = given[OPTION_SKIP_SEEN],
                       .keeps_state = request->state};
    size_t format = TIME_UNSETTLED;
    bool ok = check_options(j, s, request) &&
              option_choose(j, options[OPTION_TIME_FORMAT].name, given[OPTION_TIME_FORMAT],
                            time_format_names, &format) &&
              table_decimal_option(j, given[OPTION_DECIMAL], &plan->decimal_mark) &&
              (!given[OPTION_SAVE_EVERY] || read_interval(j, given[OPTION_SAVE_EVERY], plan));
    plan->format = (time_format)format;
    return ok && sources_find(j, request, plan);
}

/* The report --------------------------------------------------------------------------------- */

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static bool report(job *j, const stream_table *t, const run_totals *totals, run_request *request)
{
    uint64_t streams = 0, resumed = 0, evicted = 0, refused = 0, full = 0;
    for (uint32_t i = 0; i < t->started; i++) {
        kgen_htm_counts counts;
        kgen_error error;
        if (kgen_htm_read_counts(kgen_htm_detector_model(t->detector), i, &counts, &error) !=
            KGEN_OK)
            return fail_runtime(j, &error);
        streams += t->items[i].rows > 0;
        resumed += t->items[i].rows > 0 && i < t->resumed;
        evicted += counts.evicted_segments;
        refused += counts.refused_segments;
        full += counts.evicted_segments + counts.refused_segments > 0;
    }
    const struct {
        const char *key;
        uint64_t value;
    } figures[] = {
        {"streams", streams},         {"rows", totals->rows},        {"alarms", totals->alarms},
        {"missing", totals->missing}, {"skipped", totals->skipped},  {"resumed_streams", resumed},
        {"full_pools", full},         {"evicted_segments", evicted}, {"refused_segments", refused}};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set_new(request->report, figures[i].key,
                            json_integer((json_int_t)figures[i].value));
    if (t->resumed > 0 && streams > 0 && resumed == 0)
        warn_input(j, (location){.file = request->state},
                   "none of the input's streams was in the state, so they began afresh");

    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "scored %" PRIu64 " row%s of %" PRIu64 " stream%s: %" PRIu64 " alarm%s",
            totals->rows, plural(totals->rows), streams, plural(streams), totals->alarms,
            plural(totals->alarms));
    if (totals->missing > 0)
        fprintf(out, ", %" PRIu64 " missing", totals->missing);
    if (totals->skipped > 0)
        fprintf(out, "; skipped %" PRIu64 " seen before", totals->skipped);
    fputs(request->output || request->took_standard_output ? "\n"
                                                           : "; -o FOLDER keeps the scores\n",
          out);
    if (full > 0)
        fprintf(out,
                "%" PRIu64 " stream%s filled temporal_memory.max_segments: %" PRIu64
                " segments evicted, %" PRIu64 " refused\n",
                full, plural(full), evicted, refused);
    request->summary = text_close(j, &text);
    return true;
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    stream_table streams;
    run_totals totals = {0};
    bool ok = streams_open(j, bench, &streams) &&
              service_run(j, bench, request->prepared, &streams, request, &totals) &&
              report(j, &streams, &totals, request);
    streams_close(&streams);
    return ok;
}

const family htm_family = {.generator = &htm_generator,
                           .run = run,
                           .verify = &htm_verify_suite,
                           .bench = &htm_bench_suite,
                           .keeps_state = true,
                           .run_options = options,
                           .run_option_count = COUNT_OF(options),
                           .prepare = prepare};
