/* `kgen run` for rpn: its options, and what is settled before the kernels are generated. */
#include "tools/rpn/run.h"

#include "gen/rpn/rpn.h"
#include "gen/rpn/texts.h"
#include "gen/spec/words.h"

#include <string.h>

enum { OPTION_PROGRAMS, OPTION_FIT, OPTION_LOSS, OPTION_COLUMNS, OPTION_DECIMAL };

static const run_option options[] = {
    [OPTION_PROGRAMS] =
        {"--programs", "FILE",
         "run these instead of the spec's: on each line a formula, or rpn: and RPN"},
    [OPTION_FIT] = {"--fit", "COLUMN",
                    "score each of --programs against the column, and write index,loss,error"},
    [OPTION_LOSS] = {"--loss", "mse|mae", "the mean squared error (the default), or the absolute"},
    [OPTION_COLUMNS] = {"--columns", "A,B,...",
                        "names for the columns of a plain .npy, or of text with no header"},
    [OPTION_DECIMAL] = {"--decimal", "point|comma",
                        "the decimal mark, for a table that leaves 1,234 in doubt"},
};

static bool check_needs(job *j, const run_request *request, size_t option, size_t needed)
{
    if (!request->options[option] || request->options[needed])
        return true;
    fail_input(j, NOWHERE, "%s needs %s", options[option].name, options[needed].name);
    return advise(j, "write kgen run WHAT TABLE --programs FILE --fit COLUMN");
}

static bool check_usage(job *j, const run_request *request)
{
    const char *programs = request->options[OPTION_PROGRAMS];
    if (programs && request->input_count == 0) {
        fail_input(j, NOWHERE, "--programs needs a table");
        return advise(j, "write kgen run WHAT TABLE --programs FILE");
    }
    size_t readers = programs && strcmp(programs, "-") == 0;
    for (size_t i = 0; i < request->input_count; i++)
        readers += strcmp(request->inputs[i], "-") == 0;
    if (readers > 1) {
        fail_input(j, NOWHERE, "standard input is named twice");
        return advise(j, "give a path for one of them");
    }
    return check_needs(j, request, OPTION_FIT, OPTION_PROGRAMS) &&
           check_needs(j, request, OPTION_LOSS, OPTION_FIT);
}

static bool plan_fit(job *j, run_plan *plan, const run_request *request)
{
    static const char *const names[] = {"mse", "mae", NULL};
    static const kgen_rpn_loss losses[] = {KGEN_RPN_MSE, KGEN_RPN_MAE};
    size_t loss = 0;
    if (!option_choose(j, options[OPTION_LOSS].name, request->options[OPTION_LOSS], names, &loss))
        return false;
    plan->loss = losses[loss];
    plan->loss_name = names[loss];
    const char *column = request->options[OPTION_FIT];
    plan->fits = column;
    return !column ||
           inputs_find(j, &plan->inputs, column, (location){.file = "--fit"}, &plan->fit_column);
}

static const char **names_in_spec(job *j, const spec *s)
{
    text_list lists[] = {texts_of(s, "programs.inputs"), texts_of(s, "programs.constants")};
    const char **names = NULL;
    size_t count = 0;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++)
            JOB_APPEND(j, names, count, lists[list].items[i]);
    JOB_APPEND(j, names, count, NULL);
    return names;
}

static bool open_inputs(job *j, const spec *s, run_plan *plan, const run_request *request)
{
    table_options reading = {
        .expected = plan->programs.count
                        ? program_file_names(j, &plan->programs, request->options[OPTION_FIT])
                        : names_in_spec(j, s)};
    if (!table_decimal_option(j, request->options[OPTION_DECIMAL], &reading.decimal_mark))
        return false;
    plan->inputs.seed = (uint64_t)spec_parameter(s, "seed")->integers[0];
    plan->inputs.seeded_rows = (uint64_t)spec_parameter(s, "rows")->integers[0];
    return inputs_open(j, &plan->inputs, request->inputs, request->input_count, &reading,
                       request->options[OPTION_COLUMNS]);
}

static bool prepare(job *j, const spec *s, bool is_bundle, run_request *request)
{
    run_plan *plan = request->prepared = JOB_NEW(j, run_plan, 1);
    const char *programs = request->options[OPTION_PROGRAMS];
    if (!check_usage(j, request) ||
        (programs && !program_file_read(j, programs, &plan->programs)) ||
        !open_inputs(j, s, plan, request))
        return false;
    if (!is_bundle)
        JOB_APPEND(j, request->settings, request->setting_count,
                   programs ? "kernels=[population]" : "kernels=[compiled]");
    return programs ? plan_fit(j, plan, request)
                    : compiled_prepare(j, s, is_bundle, &plan->inputs, request);
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    run_plan *plan = request->prepared;
    bool ok = plan->programs.count ? programs_run(j, bench, plan, request)
                                   : compiled_run(j, bench, &plan->inputs, request);
    json_object_set_new(request->report, "rows", json_integer((json_int_t)plan->inputs.rows));
    return ok;
}

static void release(run_request *request)
{
    inputs_close(&((run_plan *)request->prepared)->inputs);
}

const family rpn_family = {.generator = &rpn_generator,
                           .run = run,
                           .verify = &rpn_verify_suite,
                           .bench = &rpn_bench_suite,
                           .tune = &rpn_tune_suite,
                           .run_options = options,
                           .run_option_count = COUNT_OF(options),
                           .prepare = prepare,
                           .release = release};
