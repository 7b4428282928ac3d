/* `kgen run sections`: from treebanks and states to a table and a state. */
#include "gen/sections/sections.h"
#include "gen/support/files.h"
#include "tools/formats/state.h"
#include "tools/sections/counts_file.h"
#include "tools/sections/sections.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PREVIEW_ROWS = 10 };

static bool refuse_no_input(job *j, const char *state)
{
    fail_input(j, (location){.file = state}, "there is %sno treebank to count",
               state ? "no such state, and " : "");
    return advise(j, "write kgen run sections FILE.conllu -o FILE.tsv, with - for standard input");
}

/* What `-o all.state` and `-o *.conllu` would destroy cannot be counted again. */
static bool may_write_table(job *j, const char *path)
{
    if (!file_may_stage(j, path))
        return false;
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return true;
    char start[sizeof STATE_MAGIC] = "";
    bool is_state = fread(start, sizeof start - 1, 1, stream) && strcmp(start, STATE_MAGIC) == 0;
    fclose(stream);
    if (!is_state && fnmatch("*.conllu", path, 0) != 0)
        return true;
    fail_input(j, (location){.file = path}, "the table would overwrite a %s",
               is_state ? "state" : "treebank");
    return advise(j, "write -o FILE.tsv for the table, and --state FILE for a state");
}

/* Finds a mistyped name before the files ahead of it are counted, and sizes the job if it can. Only
 * plain files are opened, since a pipe can be read but once. */
static bool survey_inputs(job *j, const run_request *request, progress *line)
{
    uint64_t total_bytes = 0;
    bool sized = true;
    for (size_t i = 0; i < request->input_count; i++) {
        struct stat status = {0};
        const char *path = request->inputs[i];
        if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
            sized = false;
            continue;
        }
        FILE *stream = file_open(j, path);
        if (!stream)
            return false;
        fclose(stream);
        total_bytes += (uint64_t)status.st_size;
    }
    if (sized)
        *line = progress_start("counting", total_bytes);
    return !request->output || may_write_table(j, request->output);
}

static bool count(job *j, const run_request *request, corpus *c)
{
    bool resumed = false;
    if (!survey_inputs(j, request, &c->progress) ||
        (request->state && !counts_resume(j, request->state, c, &resumed)))
        return false;
    if (request->input_count == 0 && !resumed)
        return refuse_no_input(j, request->state);
    for (size_t i = 0; i < request->input_count; i++) {
        input *in = input_open(j, request->inputs[i]);
        bool ok = in && (input_begins_with(in, STATE_MAGIC) ? counts_merge(j, request->inputs[i], c)
                                                            : corpus_read(j, c, in));
        input_close(in);
        if (!ok)
            return false;
    }
    return corpus_flush(j, c);
}

static void report(job *j, run_request *request, const corpus *c, const tally *t, size_t rows)
{
    kgen_sections_info info = kgen_sections_describe(c->counter);
    json_object_update_new(request->report,
                           json_pack("{sI sI sI sI sI sI}", "total", (json_int_t)info.total,
                                     "distinct", (json_int_t)info.distinct, "rows",
                                     (json_int_t)rows, "sentences", (json_int_t)c->sentence_count,
                                     "words", (json_int_t)c->word_count, "device_bytes",
                                     (json_int_t)info.peak_device_bytes));
    text_stream text;
    FILE *summary = text_open(j, &text);
    if (!request->output)
        tally_write(t, rows < PREVIEW_ROWS ? rows : PREVIEW_ROWS, summary, NULL);
    fprintf(summary, "%" PRIu64 " sections, %" PRIu64 " distinct", info.total, info.distinct);
    if (rows < info.distinct)
        fprintf(summary, ", %zu of them frequent enough", rows);
    fputs(request->output ? "\n" : "; -o FILE.tsv keeps the table\n", summary);
    request->summary = text_close(j, &text);
}

static bool write_results(job *j, const workbench *bench, run_request *request, const corpus *c,
                          const tally *t)
{
    uint64_t least_count = (uint64_t)workbench_integer(bench, "min_count");
    size_t rows = 0;
    while (rows < t->section_count && t->sections[rows].count >= least_count)
        rows++;
    /* Staged first, it takes its name last: a run that fails can be repeated, and counts once. */
    if (request->state && !counts_write(j, request->state, c->rules, t))
        return false;
    FILE *output = request->output ? file_stage(j, request->output) : NULL;
    if (request->output && !output)
        return false;
    tally_write(t, rows, output, &request->digest);
    report(j, request, c, t, rows);
    return true;
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    kgen_sections_config config = {.max_device_bytes =
                                       workbench_integer(bench, "max_device_bytes")};
    word_rules rules = {workbench_has_choice(bench, "word", "lemma"),
                        workbench_has_choice(bench, "case", "lower")};
    kgen_sections *counter;
    kgen_error error;
    if (kgen_sections_create(bench->stream, bench->program, &config, &counter, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    corpus c;
    tally t = {0};
    bool ok =
        corpus_open(j, rules, (uint32_t)workbench_integer(bench, "batch_words"), counter, &c) &&
        count(j, request, &c) && tally_take(j, counter, &c.vocabulary, &t) &&
        write_results(j, bench, request, &c, &t);
    free(t.sections);
    corpus_close(&c);
    kgen_sections_destroy(counter);
    return ok;
}

const family sections_family = {.generator = &sections_generator,
                                .run = run,
                                .verify = &sections_verify_suite,
                                .bench = &sections_bench_suite,
                                .keeps_state = true};
