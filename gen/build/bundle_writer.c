/* A manifest as the bytes that runtime/core/bundle_format.h defines. Whatever a record points to
 * is written before it. No initialiser holds two writes, since C leaves their order open. */
#include "gen/build.h"

#include "runtime/core/bundle_format.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    job *job;
    FILE *out;
    size_t size;
} writer;

static uint32_t put_bytes(writer *w, const void *bytes, size_t size)
{
    size_t offset = w->size;
    if (size > 0)
        w->size += fwrite(bytes, 1, size, w->out);
    return (uint32_t)offset;
}

static bundle_string put_string(writer *w, const char *text)
{
    return text ? put_bytes(w, text, strlen(text) + 1) : 0;
}

static bundle_span put_list(writer *w, const void *items, size_t count, size_t item_size)
{
    static const char padding[8];
    put_bytes(w, padding, -w->size % sizeof padding);
    return (bundle_span){put_bytes(w, items, count * item_size), (uint32_t)count};
}

static bundle_span put_values(writer *w, const kgen_parameter *p)
{
    if (p->type == KGEN_PARAMETER_INTEGERS)
        return put_list(w, p->integers, p->count, sizeof *p->integers);
    if (p->type == KGEN_PARAMETER_REALS)
        return put_list(w, p->reals, p->count, sizeof *p->reals);
    bundle_string *texts = JOB_NEW(w->job, bundle_string, p->count);
    for (size_t i = 0; i < p->count; i++)
        texts[i] = put_string(w, p->texts[i]);
    return put_list(w, texts, p->count, sizeof *texts);
}

static bundle_span put_parameters(writer *w, const kgen_parameter *items, size_t count)
{
    bundle_parameter *records = JOB_NEW(w->job, bundle_parameter, count);
    for (size_t i = 0; i < count; i++) {
        records[i].name = put_string(w, items[i].name);
        records[i].type = (uint16_t)items[i].type;
        records[i].compiled = items[i].compiled;
        records[i].values = put_values(w, &items[i]);
    }
    return put_list(w, records, count, sizeof *records);
}

static bundle_span put_macros(writer *w, const kgen_macro *items, size_t count)
{
    bundle_macro *records = JOB_NEW(w->job, bundle_macro, count);
    for (size_t i = 0; i < count; i++)
        records[i] = (bundle_macro){.name = put_string(w, items[i].name), .value = items[i].value};
    return put_list(w, records, count, sizeof *records);
}

static bundle_span put_schedules(writer *w, const kgen_schedule *items, size_t count)
{
    bundle_schedule *records = JOB_NEW(w->job, bundle_schedule, count);
    for (size_t i = 0; i < count; i++) {
        records[i].name = put_string(w, items[i].name);
        records[i].suits = items[i].suits;
        records[i].local_bytes = items[i].local_bytes;
        records[i].macros = put_macros(w, items[i].macros, items[i].macro_count);
    }
    return put_list(w, records, count, sizeof *records);
}

static bundle_span put_arguments(writer *w, const kgen_argument_info *items, size_t count)
{
    bundle_argument *records = JOB_NEW(w->job, bundle_argument, count);
    for (size_t i = 0; i < count; i++)
        records[i] = (bundle_argument){put_string(w, items[i].name), (uint16_t)items[i].passing,
                                       (uint16_t)items[i].type};
    return put_list(w, records, count, sizeof *records);
}

static bundle_span put_kernels(writer *w, const kgen_kernel_info *items, size_t count)
{
    bundle_kernel *records = JOB_NEW(w->job, bundle_kernel, count);
    for (size_t i = 0; i < count; i++) {
        records[i].name = put_string(w, items[i].name);
        records[i].schedule = put_string(w, items[i].schedule);
        memcpy(records[i].group_size, items[i].group_size, sizeof records[i].group_size);
        records[i].groups_per_unit = items[i].groups_per_unit;
        records[i].arguments = put_arguments(w, items[i].arguments, items[i].argument_count);
    }
    return put_list(w, records, count, sizeof *records);
}

static bundle_span put_artefacts(writer *w, const kgen_artefact *items, size_t count)
{
    bundle_artefact *records = JOB_NEW(w->job, bundle_artefact, count);
    for (size_t i = 0; i < count; i++) {
        records[i].target = put_string(w, items[i].target);
        records[i].format = items[i].format;
        records[i].least_driver = items[i].least_driver;
        records[i].code = put_list(w, items[i].code.data, items[i].code.size, 1);
        put_string(w, "");
    }
    return put_list(w, records, count, sizeof *records);
}

bool bundle_write(job *j, const kgen_manifest *manifest, kgen_bytes *bytes)
{
    text_stream text;
    writer w = {j, text_open(j, &text), 0};
    bundle_header header = {.version = BUNDLE_VERSION};
    memcpy(header.magic, BUNDLE_MAGIC, sizeof header.magic);
    put_bytes(&w, &header, sizeof header);
    header.name = put_string(&w, manifest->name);
    header.family = put_string(&w, manifest->family);
    header.generator = put_string(&w, manifest->generator);
    header.parameters = put_parameters(&w, manifest->parameters, manifest->parameter_count);
    header.schedules = put_schedules(&w, manifest->schedules, manifest->schedule_count);
    header.kernels = put_kernels(&w, manifest->kernels, manifest->kernel_count);
    header.artefacts = put_artefacts(&w, manifest->artefacts, manifest->artefact_count);
    char *file = text_close(j, &text);
    if (w.size > BUNDLE_MAX_BYTES) {
        fail_input(j, NOWHERE, "the bundle %s would have %zu bytes, above the limit of %d",
                   manifest->name, w.size, BUNDLE_MAX_BYTES);
        return advise(j, "generate it for fewer targets");
    }

    header.size = (uint32_t)w.size;
    memcpy(file, &header, sizeof header);
    header.checksum = XXH64(file + BUNDLE_CHECKED_FROM, w.size - BUNDLE_CHECKED_FROM, 0);
    memcpy(file, &header, sizeof header);
    *bytes = (kgen_bytes){file, w.size};
    return true;
}
