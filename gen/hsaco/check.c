#include "gen/hsaco/hsaco.h"

#include "gen/hsaco/object.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_GROUP_ITEMS = 1024,
    ENTRY_ALIGNMENT = 256,
    FIRST_DRIVER_FOR_VERSION_6 = 60300000,
};

/* Two statements of one fact, which must be equal, or the first no greater than the second. */
typedef struct {
    const char *what;
    const char *source;
    uint64_t value;
    enum { EQUALS, AT_MOST } relation;
    const char *other_source;
    uint64_t other_value;
} claim;

static bool check_claims(job *j, const char *subject, const claim *claims, size_t count)
{
    for (const claim *c = claims; c < claims + count; c++)
        if (c->relation == EQUALS ? c->value != c->other_value : c->value > c->other_value)
            return fail_run(j, "%s: %s: %s has %" PRIu64 ", but %s %s %" PRIu64, subject, c->what,
                            c->source, c->value, c->other_source,
                            c->relation == EQUALS ? "has" : "allows", c->other_value);
    return true;
}

static bool check_identity(job *j, const hsaco_object *object, const kgen_artefact *artefact)
{
    const char *target = artefact->target;
    if (strcmp(object->processor->name, target) != 0)
        return fail_run(j, "%s: the ELF flags are for %s", target, object->processor->name);
    if (object->xnack > HSACO_FEATURE_ANY || object->sramecc > HSACO_FEATURE_ANY)
        return fail_run(j, "%s: the ELF flags fix %s, so only some such GPUs would load it", target,
                        object->xnack > HSACO_FEATURE_ANY ? "xnack" : "sramecc");
    if (strcmp(object->target, job_format(j, "amdgcn-amd-amdhsa--%s", target)) != 0)
        return fail_run(j, "%s: the metadata is for %s", target, object->target);
    if (object->metadata_version[0] != 1 ||
        object->metadata_version[1] != (object->version == 4 ? 1 : 2))
        return fail_run(j, "%s: metadata version %u.%u is not that of code object version %d",
                        target, object->metadata_version[0], object->metadata_version[1],
                        object->version);
    if (object->version >= 6 && artefact->least_driver < FIRST_DRIVER_FOR_VERSION_6)
        return fail_run(j, "%s: code object version %d needs ROCm 6.3, but the manifest admits %u",
                        target, object->version, artefact->least_driver);
    if (object->undefined_symbol)
        return fail_run(j, "%s: the symbol %s is undefined", target, object->undefined_symbol);
    return true;
}

static bool check_descriptor(job *j, const char *subject, const hsaco_object *object,
                             const hsaco_kernel *k)
{
    const hsaco_descriptor *d = &k->descriptor;
    const char *metadata = "the metadata", *descriptor = "the descriptor", *gpu = "the hardware";
    uint32_t user_registers = d->preload_count;
    for (int i = 0; i < HSACO_USER_KINDS; i++)
        user_registers += d->user_value_registers[i];
    bool older = object->processor->generation < 10;
    const claim claims[] = {
        {"entry address", "the symbol", k->code_address, EQUALS, descriptor, d->entry},
        {"entry misalignment", descriptor, d->entry % ENTRY_ALIGNMENT, AT_MOST, gpu, 0},
        {"argument bytes", metadata, k->argument_bytes, EQUALS, descriptor, d->argument_bytes},
        {"LDS bytes", metadata, k->local_bytes, EQUALS, descriptor, d->local_bytes},
        {"LDS bytes", metadata, k->local_bytes, AT_MOST, gpu, object->processor->local_bytes},
        {"scratch bytes", metadata, k->scratch_bytes, EQUALS, descriptor, d->scratch_bytes},
        {"scratch in use", metadata, k->scratch_bytes > 0, AT_MOST, descriptor, d->has_scratch},
        {"dynamic stack", metadata, k->dynamic_stack, EQUALS, descriptor, d->dynamic_stack},
        {"wave size", metadata, k->wave_size, EQUALS, descriptor, d->wave_size},
        {"wave size", metadata, k->wave_size, EQUALS, gpu, older ? 64 : k->wave_size},
        {"vector registers", metadata, k->vector_registers, AT_MOST, descriptor,
         d->vector_registers},
        {"registers before the accumulators", metadata, k->vector_registers - k->accumulators,
         AT_MOST, descriptor, d->first_accumulator},
        {"end of the accumulators", metadata, d->first_accumulator + k->accumulators, AT_MOST,
         descriptor, d->vector_registers},
        {"scalar registers", metadata, older ? k->scalar_registers : 0, AT_MOST, descriptor,
         d->scalar_registers},
        {"user registers", "the kernel's request", user_registers, AT_MOST, descriptor,
         d->user_registers},
        {"items in a group", metadata, k->most_items, AT_MOST, gpu, MOST_GROUP_ITEMS},
    };
    return check_claims(j, subject, claims, COUNT_OF(claims));
}

bool hsaco_check_modes(job *j, const char *subject, const hsaco_descriptor *d)
{
    const char *descriptor = "the descriptor", *ieee = "IEEE arithmetic";
    const claim claims[] = {
        {"f32 rounding mode", descriptor, d->rounding[0], EQUALS, ieee, HSACO_ROUND_TO_NEAREST},
        {"f64 rounding mode", descriptor, d->rounding[1], EQUALS, ieee, HSACO_ROUND_TO_NEAREST},
        {"f32 subnormal mode", descriptor, d->subnormals[0], EQUALS, ieee, HSACO_KEEP_SUBNORMALS},
        {"f64 subnormal mode", descriptor, d->subnormals[1], EQUALS, ieee, HSACO_KEEP_SUBNORMALS},
        {"IEEE mode", descriptor, d->ieee_mode, EQUALS, ieee, true},
        {"f16 saturation", descriptor, d->saturates_f16, EQUALS, ieee, false},
    };
    return check_claims(j, subject, claims, COUNT_OF(claims));
}

static uint32_t argument_size(const kgen_argument_info *argument)
{
    if (argument->passing == KGEN_PASS_VALUE)
        return (uint32_t)kgen_type_size(argument->type);
    return argument->passing == KGEN_PASS_LOCAL ? sizeof(uint32_t) : sizeof(uint64_t);
}

static bool check_arguments(job *j, const char *subject, const hsaco_kernel *kernel,
                            const kgen_kernel_info *info)
{
    if (kernel->explicit_count != info->argument_count)
        return fail_run(j, "%s: arguments: the metadata has %zu, but the manifest has %zu", subject,
                        kernel->explicit_count, info->argument_count);
    uint32_t end = 0;
    for (size_t i = 0; i < info->argument_count; i++) {
        const hsaco_argument *found = &kernel->arguments[i];
        const kgen_argument_info *wanted = &info->arguments[i];
        bool buffer = wanted->passing == KGEN_PASS_INPUT || wanted->passing == KGEN_PASS_BUFFER;
        const char *kind = buffer ? "global_buffer" : "by_value";
        const char *argument = job_format(j, "%s, argument %s", subject, wanted->name);
        if (strcmp(found->kind, kind) != 0)
            return fail_run(j, "%s: kind: the metadata has %s, but the manifest has %s", argument,
                            found->kind, kind);
        uint32_t size = argument_size(wanted);
        if (size == 0)
            return fail_run(j, "%s: the manifest has an unknown type", argument);
        uint32_t offset = (end + size - 1) / size * size;
        /* The manifest has no struct's alignment, but that divides its size. */
        if (!buffer && wanted->type >= KGEN_TYPE_BYTES && found->offset - end < size)
            offset = found->offset;
        const claim claims[] = {
            {"size", "the metadata", found->size, EQUALS, "the manifest", size},
            {"offset", "the metadata", found->offset, EQUALS, "the manifest", offset},
        };
        if (!check_claims(j, argument, claims, COUNT_OF(claims)))
            return false;
        end = offset + size;
    }
    for (size_t i = info->argument_count; i < kernel->argument_count; i++) {
        const hsaco_argument *hidden = &kernel->arguments[i];
        if (hidden->offset < end)
            return fail_run(j, "%s: %s overlaps the argument before it", subject, hidden->kind);
        end = hidden->offset + hidden->size;
    }
    return true;
}

static uint64_t local_bytes_allowed(const kgen_manifest *manifest, const kgen_kernel_info *info)
{
    for (size_t i = 0; info->schedule && i < manifest->schedule_count; i++)
        if (strcmp(manifest->schedules[i].name, info->schedule) == 0)
            return manifest->schedules[i].local_bytes;
    return UINT64_MAX;
}

static bool check_group(job *j, const char *subject, const hsaco_kernel *k,
                        const kgen_manifest *manifest, const kgen_kernel_info *info)
{
    const char *metadata = "the metadata";
    const uint32_t *size = info->group_size;
    const claim claims[] = {
        {"group size x", metadata, k->group_size[0], EQUALS, "the manifest", size[0]},
        {"group size y", metadata, k->group_size[1], EQUALS, "the manifest", size[1]},
        {"group size z", metadata, k->group_size[2], EQUALS, "the manifest", size[2]},
        {"items in a group", "the manifest", (uint64_t)size[0] * size[1] * size[2], AT_MOST,
         metadata, k->most_items},
        {"LDS bytes", metadata, k->local_bytes, AT_MOST, "the schedule",
         local_bytes_allowed(manifest, info)},
    };
    return check_claims(j, subject, claims, COUNT_OF(claims));
}

static const char *symbol_of(job *j, const kgen_kernel_info *info)
{
    return info->schedule ? job_format(j, "%s_%s", info->name, info->schedule) : info->name;
}

static bool check_kernel(job *j, const kgen_manifest *manifest, const hsaco_object *object,
                         const kgen_kernel_info *info)
{
    const char *symbol = symbol_of(j, info);
    const char *subject = job_format(j, "%s, kernel %s", object->processor->name, symbol);
    const hsaco_kernel *kernel = hsaco_find_kernel(object, symbol);
    if (!kernel)
        return fail_run(j, "%s: it is in the manifest, but not in the code object", subject);
    return check_descriptor(j, subject, object, kernel) &&
           hsaco_check_modes(j, subject, &kernel->descriptor) &&
           check_arguments(j, subject, kernel, info) &&
           check_group(j, subject, kernel, manifest, info);
}

bool hsaco_check(job *j, const kgen_manifest *manifest, const kgen_artefact *artefact)
{
    hsaco_object object;
    if (!hsaco_read(j, artefact->code, &object) || !check_identity(j, &object, artefact))
        return false;
    for (size_t i = 0; i < manifest->kernel_count; i++)
        if (!check_kernel(j, manifest, &object, &manifest->kernels[i]))
            return false;
    return object.kernel_count == manifest->kernel_count ||
           fail_run(j, "%s: kernels: the code object has %zu, but the manifest has %zu",
                    artefact->target, object.kernel_count, manifest->kernel_count);
}
