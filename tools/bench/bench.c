#include "tools/bench/bench.h"

#include "tools/bench/copy.h"
#include "tools/subject/progress.h"
#include "tools/subject/subject.h"
#include "tools/subject/text.h"

typedef struct {
    kgen_device *device;
    const kgen_device_info *info;
    const subject **subjects;
    size_t subject_count;
    double copy_bytes_per_second;
    json_t *results;
} benchmark;

static bool open_device(job *j, benchmark *b, const char *name)
{
    kgen_error error;
    if (kgen_device_open(name, &b->device, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    b->info = kgen_device_describe(b->device);
    return require_real_device(j, b->info);
}

static bool choose_subjects(job *j, benchmark *b, const subject *s)
{
    const bench_suite *suite = s->family->bench;
    size_t variant_count = s->preset && !s->has_settings ? suite->variant_count : 0;
    for (size_t i = 0; i < variant_count; i++) {
        const preset_variant *variant = &suite->variants[i];
        if (variant->suits && !(variant->suits & b->info->device_class))
            continue;
        const subject *varied = subject_variant(j, s, variant);
        if (!varied)
            return false;
        JOB_APPEND(j, b->subjects, b->subject_count, varied);
    }
    if (b->subject_count == 0)
        JOB_APPEND(j, b->subjects, b->subject_count, s);
    return true;
}

static bool add_result(job *j, benchmark *b, const workbench *bench, const measurement *m)
{
    const kgen_schedule *schedule = kgen_program_schedule(bench->program);
    json_t *result =
        json_pack("{ss sf ss sf ss sf ss ss?}", "case", m->name, "rate", m->rate, "unit", m->unit,
                  "limit", m->limit, "limit_name", m->limit_name, "ratio", m->rate / m->limit,
                  "target", kgen_program_artefact(bench->program)->target, "schedule",
                  schedule ? schedule->name : NULL);
    if (m->details)
        json_object_update(result, m->details);
    return json_array_append_new(b->results, result) == 0 ||
           fail_run(j, "cannot report the result of %s", m->name);
}

static bool measure(job *j, benchmark *b, const subject *s)
{
    kgen_bundle *bundle = subject_open_for(j, s, b->device);
    if (!bundle)
        return false;
    workbench bench = {0};
    measurement m = {0};
    bool ok = workbench_open(j, b->device, bundle, &bench) &&
              s->family->bench->measure(j, &bench, b->copy_bytes_per_second, &m) &&
              copy_admits(j, b->info, b->copy_bytes_per_second, &m) && add_result(j, b, &bench, &m);
    json_decref(m.details);
    workbench_close(&bench);
    kgen_bundle_close(bundle);
    return ok;
}

static bool measure_all(job *j, benchmark *b)
{
    progress line = progress_start("timing", b->subject_count);
    bool ok = copy_measure(j, b->device, &b->copy_bytes_per_second);
    for (size_t i = 0; ok && i < b->subject_count; i++) {
        progress_update(&line, i, b->subjects[i]->spec->name);
        ok = measure(j, b, b->subjects[i]);
    }
    progress_end(&line);
    return ok;
}

static void report_json(job *j, const benchmark *b, json_t *report)
{
    json_object_update_new(report, device_describe(j, b->info, "device"));
    json_object_update_new(report, json_pack("{sf sO}", "copy_bytes_per_second",
                                             b->copy_bytes_per_second, "results", b->results));
}

static const char *text_of(const json_t *result, const char *key)
{
    return json_string_value(json_object_get(result, key));
}

static double number_of(const json_t *result, const char *key)
{
    return json_number_value(json_object_get(result, key));
}

static void print_text(job *j, const benchmark *b)
{
    printf("%s copies %.1f GB/s, read plus written\n", device_caption(j, b->info),
           b->copy_bytes_per_second / 1e9);
    for (size_t i = 0; i < json_array_size(b->results); i++) {
        const json_t *result = json_array_get(b->results, i);
        printf("%-36s %10.1f %s  %.3f times the %s\n", text_of(result, "case"),
               number_of(result, "rate"), text_of(result, "unit"), number_of(result, "ratio"),
               text_of(result, "limit_name"));
    }
    printf(
        "Device time, the median of %d, on checked results. Only a case that says \"from host\"\n"
        "includes transfers.\n",
        BENCH_REPEATS);
    if (b->info->device_class == KGEN_CLASS_CPU)
        puts("A CPU's driver may copy on one core, so these ratios say nothing about a GPU's.");
}

bool bench_command(job *j, const bench_options *options)
{
    benchmark b = {.results = json_array()};
    bool ok = open_device(j, &b, options->device) && choose_subjects(j, &b, options->subject) &&
              measure_all(j, &b);
    if (ok && options->report)
        report_json(j, &b, options->report);
    else if (ok)
        print_text(j, &b);
    json_decref(b.results);
    kgen_device_close(b.device);
    return ok;
}
