/* The commands that work on a device: run, and the way into verify, bench, tune and inspect. */
#include "tools/bench/bench.h"
#include "tools/cli/cli.h"
#include "tools/formats/state.h"
#include "tools/inspect/inspect.h"
#include "tools/subject/text.h"
#include "tools/tune/tune.h"
#include "tools/verify/verify.h"

#include <string.h>

static const subject *resolve(job *j, const invocation *call, const char *what)
{
    word_list settings = call->values[OPTION_SET];
    return subject_resolve(j, families, what, settings.items, settings.count);
}

const subject **resolve_subjects(job *j, const invocation *call, size_t *count)
{
    word_list whats = call->words;
    if (whats.count == 0)
        for (whats.items = preset_names(j, families); whats.items[whats.count];)
            whats.count++;
    const subject **subjects = JOB_NEW(j, const subject *, whats.count);
    for (*count = 0; *count < whats.count; ++*count) {
        subjects[*count] = resolve(j, call, whats.items[*count]);
        if (!subjects[*count])
            return NULL;
    }
    return subjects;
}

static bool named_devices(job *j, const invocation *call, word_list *names)
{
    word_list given = call->values[OPTION_DEVICE];
    for (size_t i = 0; i < given.count; i++) {
        char *rest = job_format(j, "%s", given.items[i]);
        for (char *name; (name = strtok_r(rest, ", ", &rest));)
            JOB_APPEND(j, names->items, names->count, name);
    }
    if (given.count == 0 || names->count > 0)
        return true;
    fail_input(j, NOWHERE, "--device names no device");
    return advise(j, "`kgen devices` lists them");
}

/* NULL stands for the default device. */
static bool named_device(job *j, const invocation *call, const char **name)
{
    word_list names = {0};
    if (!named_devices(j, call, &names))
        return false;
    *name = ranks_device(j, call->ranks, names.items, names.count);
    if (names.count <= 1 || call->ranks->count > 1)
        return true;
    fail_input(j, NOWHERE, "`kgen %s` uses one device, but %zu are named", call->command->name,
               names.count);
    return advise(j, "name one; `kgen verify` compares several");
}

/* run ---------------------------------------------------------------------------------------- */

static bool run_on(job *j, const subject *s, kgen_device *device, run_request *request)
{
    /* One rank of each machine fills the cache for the others. */
    bool leads = request->ranks->rank_on_machine == 0;
    bool ok = leads || ranks_meet(j, request->ranks);
    kgen_bundle *bundle = ok ? subject_open_for(j, s, device) : NULL;
    workbench bench = {0};
    ok = bundle && workbench_open(j, device, bundle, &bench) &&
         (!leads || ranks_meet(j, request->ranks));
    guard_staged_files(); /* the LLVM in a driver installs handlers of its own */
    ok = ok && s->family->run(j, &bench, request) && commit_outputs(j);
    workbench_close(&bench);
    kgen_bundle_close(bundle);
    return ok;
}

static void report_run(job *j, const kgen_device_info *device, const run_request *request,
                       json_t *report)
{
    const char *fingerprint = job_format(j, DIGEST_FORMAT, request->digest);
    if (!report) {
        fprintf(request->took_standard_output ? stderr : stdout, "device %s\n%sdigest %s\n",
                device_caption(j, device), request->summary, fingerprint);
        return;
    }
    json_object_update_new(report, device_describe(j, device, "device"));
    json_object_set_new(report, "digest", json_string(fingerprint));
    json_object_update_missing(report, request->report);
}

static const subject *prepare(job *j, const invocation *call, const subject *s,
                              run_request *request)
{
    if (s->family->prepare && !s->family->prepare(j, s->spec, s->bundle.data, request))
        return NULL;
    if (request->setting_count == 0)
        return s;
    word_list given = call->values[OPTION_SET], all = {0};
    for (size_t i = 0; i < given.count + request->setting_count; i++)
        JOB_APPEND(j, all.items, all.count,
                   i < given.count ? given.items[i] : request->settings[i - given.count]);
    return subject_read_again(j, s, all.items, all.count);
}

static bool takes_ranks(job *j, const family *f, const rank_group *ranks)
{
    if (ranks->count == 1 || f->takes_ranks)
        return true;
    fail_input(j, NOWHERE, "the %s family runs in one process, but %" PRIu32 " ranks were started",
               f->generator->name, ranks->count);
    return advise(j, "start it without mpirun");
}

static bool dry_run(job *j, const invocation *call, const subject *s)
{
    run_request request = {.inputs = call->words.items + 1,
                           .input_count = call->words.count - 1,
                           .output = option_value(call, OPTION_OUTPUT),
                           .report = json_object()};
    bool ok = s->family->dry_run(j, s->spec, &request) && commit_outputs(j);
    if (ok && call->report)
        json_object_update(call->report, request.report);
    else if (ok)
        fputs(request.summary, stdout);
    json_decref(request.report);
    return ok;
}

bool command_run(job *j, const invocation *call)
{
    const subject *s = resolve(j, call, call->words.items[0]);
    const char *name, **values = s ? family_option_values(j, call, s->family) : NULL;
    if (!values || !takes_ranks(j, s->family, call->ranks) || !named_device(j, call, &name))
        return false;
    for (size_t i = 0; i < s->family->run_option_count; i++)
        if (values[i] && strcmp(s->family->run_options[i].name, "--dry-run") == 0)
            return call->ranks->rank > 0 || dry_run(j, call, s);
    kgen_device *device;
    kgen_error error;
    if (kgen_device_open(name, &device, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    run_request request = {.inputs = call->words.items + 1,
                           .input_count = call->words.count - 1,
                           .output = option_value(call, OPTION_OUTPUT),
                           .state = option_value(call, OPTION_STATE),
                           .options = values,
                           .json = call->report != NULL,
                           .ranks = call->ranks,
                           .report = json_object(),
                           .summary = ""};
    const subject *prepared = prepare(j, call, s, &request);
    bool speaks = call->ranks->rank == 0;
    bool ok = prepared &&
              (!request.state || !speaks || state_lock_take(j, request.state, call->lock)) &&
              run_on(j, prepared, device, &request);
    state_lock_release(call->lock);
    if (ok && speaks)
        report_run(j, kgen_device_describe(device), &request, call->report);
    if (s->family->release)
        s->family->release(&request);
    json_decref(request.report);
    kgen_device_close(device);
    return ok;
}

/* The others --------------------------------------------------------------------------------- */

bool command_verify(job *j, const invocation *call)
{
    verify_options chosen = {.junit = option_value(call, OPTION_JUNIT),
                             .save = option_value(call, OPTION_SAVE),
                             .against = option_value(call, OPTION_AGAINST),
                             .random = option_value(call, OPTION_RANDOM),
                             .fails_fast = call->values[OPTION_FAIL_FAST].count > 0,
                             .report = call->report};
    word_list devices = {0};
    chosen.subjects = resolve_subjects(j, call, &chosen.subject_count);
    if (!chosen.subjects || !named_devices(j, call, &devices))
        return false;
    chosen.devices = devices.items;
    chosen.device_count = devices.count;
    bool passed = verify_command(j, &chosen);
    return commit_outputs(j) && passed;
}

bool command_bench(job *j, const invocation *call)
{
    bench_options chosen = {.subject = resolve(j, call, call->words.items[0]),
                            .report = call->report};
    return chosen.subject && named_device(j, call, &chosen.device) && bench_command(j, &chosen);
}

bool command_tune(job *j, const invocation *call)
{
    const subject *s = resolve(j, call, call->words.items[0]);
    const char *device;
    return s && named_device(j, call, &device) && tune_command(j, s, device, call->report);
}

bool command_inspect(job *j, const invocation *call)
{
    inspect_options chosen = {.subject = resolve(j, call, call->words.items[0]),
                              .kernels = call->words.items + 1,
                              .kernel_count = call->words.count - 1,
                              .targets_named = call->values[OPTION_TARGET].count > 0,
                              .show = option_value(call, OPTION_SHOW),
                              .report = call->report};
    return chosen.subject && choose_targets(j, call, &chosen.targets) &&
           named_device(j, call, &chosen.device) && inspect_command(j, &chosen);
}
