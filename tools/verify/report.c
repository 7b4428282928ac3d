/* The report, for a person and as JSON. */
#include "tools/subject/text.h"
#include "tools/verify/verification.h"

#include <string.h>

static const char *const status_names[] = {"pass", "fail", "skip"};

/* What a run did with a target, from least to most. */
typedef enum { USE_COMPILED, USE_SIMULATED, USE_CPU, USE_HARDWARE } target_use;

static const struct {
    const char *name, *phrase;
} use_words[] = {
    [USE_COMPILED] = {"compiled", "compiled only"},
    [USE_SIMULATED] = {"simulated", "simulated"},
    [USE_CPU] = {"cpu", "run on a CPU, not on a GPU"},
    [USE_HARDWARE] = {"hardware", "run on hardware, a GPU"},
};

const char *result_device_name(const result *r)
{
    return r->device ? r->device->name : "static";
}

size_t results_with_status(const result *results, size_t count, result_status status)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += results[i].status == status;
    return found;
}

size_t results_in_group(const verification *v, size_t first)
{
    const result *group = &v->results[first];
    size_t count = 1;
    while (first + count < v->result_count && group[count].bundle == group->bundle &&
           group[count].device == group->device)
        count++;
    return count;
}

/* The targets of all the bundles, each once. The list ends with NULL. */
static const char **list_targets(job *j, const verification *v)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t b = 0; b < v->bundle_count; b++) {
        const kgen_manifest *manifest = kgen_bundle_manifest(v->bundles[b].bundle);
        for (size_t a = 0; a < manifest->artefact_count; a++) {
            const char *name = manifest->artefacts[a].target;
            size_t at = 0;
            while (at < count && strcmp(names[at], name) != 0)
                at++;
            if (at == count)
                JOB_APPEND(j, names, count, name);
        }
    }
    JOB_APPEND(j, names, count, NULL);
    return names;
}

static target_use use_of(const verification *v, const char *name)
{
    target_use most = USE_COMPILED;
    for (const result *r = v->results; r < v->results + v->result_count; r++) {
        if (!r->device || !r->target || strcmp(r->target, name) != 0)
            continue;
        target_use use = r->device->simulated                        ? USE_SIMULATED
                         : r->device->device_class == KGEN_CLASS_CPU ? USE_CPU
                                                                     : USE_HARDWARE;
        most = use > most ? use : most;
    }
    return most;
}

/* Text ---------------------------------------------------------------------------------------- */

static void print_indented(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (*text == '\n')
            fputs("\n          ", stream);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, stream);
    fputc('\n', stream);
}

/* Neighbours that failed or were skipped for one reason share a line. */
static void print_messages(FILE *stream, const result *group, size_t count)
{
    for (size_t i = 0, alike; i < count; i += alike) {
        const result *r = &group[i];
        alike = 1;
        if (!r->message)
            continue;
        while (i + alike < count && r[alike].message && strcmp(r[alike].message, r->message) == 0)
            alike++;
        fprintf(stream, "    %s  %s", r->status == STATUS_FAIL ? "FAIL" : "skip", r->name);
        if (alike > 1)
            fprintf(stream, " and %zu more", alike - 1);
        fputs(": ", stream);
        print_indented(stream, r->message);
    }
}

static void print_counts(FILE *stream, const result *results, size_t count)
{
    size_t right = 0, same = 0;
    for (const result *r = results; r < results + count; r++) {
        right += r->status == STATUS_PASS && r->judge;
        same += r->status == STATUS_PASS && r->compared;
    }
    fprintf(stream, "%zu passed (%zu right, %zu the same), %zu failed, %zu skipped\n",
            results_with_status(results, count, STATUS_PASS), right, same,
            results_with_status(results, count, STATUS_FAIL),
            results_with_status(results, count, STATUS_SKIP));
}

void report_text(job *j, const verification *v, FILE *stream)
{
    for (const kgen_device_info *d = v->devices; d < v->devices + v->device_count; d++)
        fprintf(stream, "device %s\n", device_caption(j, d));
    fputc('\n', stream);

    int width = 0;
    for (size_t i = 0; i < v->bundle_count; i++)
        if ((int)strlen(v->bundles[i].name) > width)
            width = (int)strlen(v->bundles[i].name);
    for (size_t i = 0, count; i < v->result_count; i += count) {
        const result *group = &v->results[i];
        count = results_in_group(v, i);
        fprintf(stream, "%-*s  %-11s ", width, group->bundle->name, result_device_name(group));
        print_counts(stream, group, count);
        print_messages(stream, group, count);
    }
    fputc('\n', stream);

    for (const char **name = list_targets(j, v); *name; name++)
        fprintf(stream, "target %-8s %s\n", *name, use_words[use_of(v, *name)].phrase);
    fputs("\nin all: ", stream);
    print_counts(stream, v->results, v->result_count);
}

/* JSON ---------------------------------------------------------------------------------------- */

static json_t *describe_result(job *j, const result *r)
{
    json_t *checked = json_array();
    if (r->judge)
        json_array_append_new(checked, json_string("right"));
    if (r->compared)
        json_array_append_new(checked, json_string("same"));
    return json_pack("{ss ss ss ss so ss? sb ss? ss? ss?}", "bundle", r->bundle->name, "case",
                     r->name, "device", result_device_name(r), "status", status_names[r->status],
                     "checked", checked, "digest",
                     r->digest ? job_format(j, DIGEST_FORMAT, r->digest) : NULL, "simulated",
                     r->device && r->device->simulated, "target", r->target, "judge", r->judge,
                     "message", r->message);
}

json_t *report_devices(job *j, const verification *v)
{
    json_t *devices = json_array();
    for (size_t i = 0; i < v->device_count; i++)
        json_array_append_new(devices, device_describe(j, &v->devices[i], "name"));
    return devices;
}

void report_json(job *j, const verification *v, json_t *report)
{
    json_t *results = json_array(), *targets = json_object();
    for (size_t i = 0; i < v->result_count; i++)
        json_array_append_new(results, describe_result(j, &v->results[i]));
    for (const char **name = list_targets(j, v); *name; name++)
        json_object_set_new(targets, *name, json_string(use_words[use_of(v, *name)].name));
    json_object_update_new(report, json_pack("{so so so}", "devices", report_devices(j, v),
                                             "results", results, "targets", targets));
}
