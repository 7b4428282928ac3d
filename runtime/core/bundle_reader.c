#include "runtime/core/bundle_reader.h"

#include "runtime/core/bundle_format.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

enum { EVERY_CLASS = KGEN_CLASS_CPU | KGEN_CLASS_ANY_GPU };

/* After the first fault, strings read as empty and lists as absent, so decoding runs to its end. */
typedef struct {
    kgen_bundle *bundle;
    size_t strings_end; /* just past the last NUL: any string that starts before it also ends */
    size_t unclaimed;   /* spans that share bytes run this out, which bounds the work */
    kgen_status status;
    const char *fault;
} reader;

typedef void decoder(reader *r, const void *record, void *item);

static bool require(reader *r, bool holds, const char *fault)
{
    if (!holds && r->status == KGEN_OK) {
        r->status = KGEN_ERROR_BUNDLE;
        r->fault = fault;
    }
    return r->status == KGEN_OK;
}

static void require_reserved(reader *r, uint32_t field)
{
    require(r, field == 0, "a reserved field is set");
}

static const char *read_string(reader *r, bundle_string offset)
{
    bool inside = offset >= sizeof(bundle_header) && offset < r->strings_end;
    return require(r, inside, "a string lies outside it") ? r->bundle->bytes + offset : "";
}

/* Names reach build options, symbols and commands, so they may hold nothing that those interpret.
 */
static const char *read_word(reader *r, bundle_string offset)
{
    const char *word = read_string(r, offset);
    size_t length = strspn(word, WORD_CHARACTERS);
    require(r, length > 0 && word[length] == '\0', "a name is not letters, digits and '_'");
    return require(r, length <= BUNDLE_MAX_NAME, "a name is too long") ? word : "";
}

static const char *read_identifier(reader *r, bundle_string offset)
{
    const char *word = read_word(r, offset);
    require(r, strspn(word, DIGITS) == 0, "an identifier starts with a digit");
    return word;
}

/* NULL if the span is empty or faulty. */
static const void *claim(reader *r, bundle_span span, size_t record_size, size_t alignment)
{
    if (span.count == 0)
        return NULL;
    uint64_t size = (uint64_t)span.count * record_size;
    require(r, span.offset >= sizeof(bundle_header) && span.offset + size <= r->bundle->size,
            "a table lies outside it");
    require(r, span.offset % alignment == 0, "a table is misaligned");
    if (!require(r, size <= r->unclaimed, "its tables overlap"))
        return NULL;
    r->unclaimed -= size;
    return r->bundle->bytes + span.offset;
}

static const void *read_table(reader *r, bundle_span span, size_t record_size, size_t item_size,
                              decoder *decode, size_t *count)
{
    const char *records = claim(r, span, record_size, record_size < 8 ? record_size : 8);
    if (!records)
        return NULL;
    bundle_block *block = calloc(1, sizeof *block + span.count * item_size);
    if (!block) {
        r->status = KGEN_ERROR_MEMORY;
        return NULL;
    }
    block->next = r->bundle->blocks;
    r->bundle->blocks = block;
    for (size_t i = 0; i < span.count && r->status == KGEN_OK; i++)
        decode(r, records + i * record_size, (char *)block->items + i * item_size);
    *count = r->status == KGEN_OK ? span.count : 0;
    return block->items;
}

static void decode_text(reader *r, const void *record, void *item)
{
    *(const char **)item = read_string(r, *(const bundle_string *)record);
}

static void decode_parameter(reader *r, const void *record, void *item)
{
    const bundle_parameter *stored = record;
    kgen_parameter *parameter = item;
    parameter->name = read_string(r, stored->name);
    parameter->type = stored->type;
    parameter->compiled = stored->compiled;
    parameter->count = stored->values.count;
    require(r, stored->compiled <= 1, "a parameter is neither compiled nor a default");
    if (stored->type == KGEN_PARAMETER_INTEGERS)
        parameter->integers = claim(r, stored->values, sizeof(int64_t), 8);
    else if (stored->type == KGEN_PARAMETER_REALS)
        parameter->reals = claim(r, stored->values, sizeof(double), 8);
    else if (require(r, stored->type == KGEN_PARAMETER_TEXTS, "a parameter has an unknown type"))
        parameter->texts = read_table(r, stored->values, sizeof(bundle_string), sizeof(char *),
                                      decode_text, &parameter->count);
}

static void decode_macro(reader *r, const void *record, void *item)
{
    const bundle_macro *stored = record;
    require_reserved(r, stored->reserved);
    *(kgen_macro *)item = (kgen_macro){read_identifier(r, stored->name), stored->value};
}

static void decode_schedule(reader *r, const void *record, void *item)
{
    const bundle_schedule *stored = record;
    kgen_schedule *schedule = item;
    require_reserved(r, stored->reserved);
    require(r, stored->suits <= EVERY_CLASS, "a schedule suits an unknown class of device");
    schedule->name = read_word(r, stored->name);
    schedule->suits = stored->suits;
    schedule->local_bytes = stored->local_bytes;
    schedule->macros = read_table(r, stored->macros, sizeof(bundle_macro), sizeof(kgen_macro),
                                  decode_macro, &schedule->macro_count);
}

static const kgen_schedule *first_schedule_named(const kgen_manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->schedule_count; i++)
        if (strcmp(manifest->schedules[i].name, name) == 0)
            return &manifest->schedules[i];
    return NULL;
}

static void read_schedules(reader *r, bundle_span span)
{
    kgen_manifest *manifest = &r->bundle->manifest;
    require(r, span.count <= BUNDLE_MAX_SCHEDULES, "it has too many schedules");
    manifest->schedules = read_table(r, span, sizeof(bundle_schedule), sizeof(kgen_schedule),
                                     decode_schedule, &manifest->schedule_count);
    for (size_t i = 0; i < manifest->schedule_count; i++) {
        const kgen_schedule *schedule = &manifest->schedules[i];
        require(r, first_schedule_named(manifest, schedule->name) == schedule,
                "two schedules have one name");
    }
}

static void decode_argument(reader *r, const void *record, void *item)
{
    const bundle_argument *stored = record;
    require(r, stored->passing >= KGEN_PASS_VALUE && stored->passing <= KGEN_PASS_LOCAL,
            "an argument is passed in an unknown way");
    require(r, kgen_type_size(stored->type) > 0, "an argument has an unknown type");
    *(kgen_argument_info *)item =
        (kgen_argument_info){read_identifier(r, stored->name), stored->passing, stored->type};
}

static void decode_kernel(reader *r, const void *record, void *item)
{
    const bundle_kernel *stored = record;
    kgen_kernel_info *kernel = item;
    kernel->name = read_identifier(r, stored->name);
    if (stored->schedule) {
        const kgen_schedule *schedule =
            first_schedule_named(&r->bundle->manifest, read_word(r, stored->schedule));
        require(r, schedule, "a kernel belongs to a schedule that it lacks");
        /* The same pointer, so that programs match kernels to schedules without reading names. */
        kernel->schedule = schedule ? schedule->name : NULL;
    }
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = stored->group_size[axis];
        require(r, size <= (stored->group_size[0] ? BUNDLE_MAX_GROUP_SIZE : 0),
                "a kernel has an impossible group size");
        kernel->group_size[axis] = size;
    }
    kernel->groups_per_unit = stored->groups_per_unit;
    require(r, stored->arguments.count <= BUNDLE_MAX_ARGUMENTS, "a kernel has too many arguments");
    kernel->arguments =
        read_table(r, stored->arguments, sizeof(bundle_argument), sizeof(kgen_argument_info),
                   decode_argument, &kernel->argument_count);
}

static void decode_artefact(reader *r, const void *record, void *item)
{
    const bundle_artefact *stored = record;
    size_t size = stored->code.count;
    require_reserved(r, stored->reserved);
    require(r, stored->format >= KGEN_FORMAT_OPENCL_C && stored->format <= KGEN_FORMAT_HSACO,
            "an artefact has an unknown format");
    require(r, size > 0, "an artefact is empty");
    const char *code = claim(r, stored->code, 1, 8);
    if (!code)
        return;
    require(r, stored->code.offset + size < r->bundle->size && code[size] == '\0',
            "an artefact does not end in a NUL");
    require(r, stored->format == KGEN_FORMAT_HSACO || !memchr(code, '\0', size),
            "the text of an artefact holds a NUL");
    *(kgen_artefact *)item = (kgen_artefact){
        read_word(r, stored->target), stored->format, stored->least_driver, {code, size}};
}

kgen_status bundle_read(kgen_bundle *bundle, const char **fault)
{
    const bundle_header *header = (const void *)bundle->bytes;
    const char *last_nul = memrchr(bundle->bytes, '\0', bundle->size);
    reader r = {.bundle = bundle,
                .strings_end = last_nul ? (size_t)(last_nul - bundle->bytes) + 1 : 0,
                .unclaimed = bundle->size - sizeof *header};
    kgen_manifest *manifest = &bundle->manifest;
    require_reserved(&r, header->reserved);
    manifest->name = read_string(&r, header->name);
    manifest->family = read_string(&r, header->family);
    manifest->generator = read_string(&r, header->generator);
    manifest->parameters =
        read_table(&r, header->parameters, sizeof(bundle_parameter), sizeof(kgen_parameter),
                   decode_parameter, &manifest->parameter_count);
    read_schedules(&r, header->schedules);
    manifest->kernels =
        read_table(&r, header->kernels, sizeof(bundle_kernel), sizeof(kgen_kernel_info),
                   decode_kernel, &manifest->kernel_count);
    manifest->artefacts =
        read_table(&r, header->artefacts, sizeof(bundle_artefact), sizeof(kgen_artefact),
                   decode_artefact, &manifest->artefact_count);
    *fault = r.fault;
    return r.status;
}
