/* Loads a code object: its segments go to device memory, and its code is decoded. */
#include "tools/sim/amdgcn/instruction.h"

#include <stdlib.h>
#include <string.h>

/* LLVM may widen a load of the arguments up to the next such boundary. */
enum { ARGUMENT_GRANULE_BYTES = 64, PACKET_BYTES = 64, ENTRY_ALIGNMENT = 256 };

static bool check_object(amd_module *module)
{
    const hsaco_object *object = &module->object;
    job *j = &module->job;
    if (object->undefined_symbol)
        return fail_run(j, "the symbol %s is undefined", object->undefined_symbol);
    if (object->has_relocations)
        return fail_run(j, "the code object has relocations, which the simulator does not apply");
    size_t executable = 0;
    for (size_t i = 0; i < object->segment_count; i++)
        if (object->segments[i].executable) {
            module->code = &object->segments[i];
            executable++;
        }
    return executable == 1 ||
           fail_run(j, "the code object has %zu segments of code, not one", executable);
}

static bool check_kernel(amd_module *module, const hsaco_kernel *kernel)
{
    const hsaco_descriptor *d = &kernel->descriptor;
    if (d->entry % ENTRY_ALIGNMENT != 0 || !amd_instruction_at(module, d->entry))
        return fail_run(&module->job, "kernel %s: its entry point is no aligned instruction",
                        kernel->name);
    if (d->wave_size != AMD_LANES || d->local_bytes > AMD_LOCAL_BYTES)
        return fail_run(&module->job, "kernel %s: %s has no waves of %u with %u bytes of LDS",
                        kernel->name, AMD_PROCESSOR, d->wave_size, d->local_bytes);
    return hsaco_check_modes(&module->job, job_format(&module->job, "kernel %s", kernel->name), d);
}

static bool allocate(amd_module *module, uint64_t size, bool read_only, uint64_t *address)
{
    *address = sim_memory_allocate(module->memory, size);
    if (!*address)
        return fail_run(&module->job, "the device has no memory left for the code object");
    sim_memory_find(module->memory, *address, size)->read_only = read_only;
    return true;
}

/* Code finds its constants relative to itself, so the segments share one allocation. */
static bool place_segments(amd_module *module)
{
    const hsaco_object *object = &module->object;
    const hsaco_segment *end = object->segments + object->segment_count;
    uint64_t size = 1;
    for (const hsaco_segment *s = object->segments; s < end; s++)
        size = s->address + s->memory_size > size ? s->address + s->memory_size : size;
    if (!allocate(module, size, false, &module->base))
        return false;
    sim_report why;
    for (const hsaco_segment *s = object->segments; s < end; s++) {
        sim_memory_fill(module->memory, module->base + s->address, "", 1, s->memory_size, &why);
        sim_memory_write(module->memory, module->base + s->address, s->contents.data,
                         s->contents.size, &why);
    }
    return allocate(module, PACKET_BYTES, true, &module->packet_address);
}

static amd_load_status load(amd_module *module, kgen_bytes image)
{
    job *j = &module->job;
    hsaco_object *object = &module->object;
    if (!hsaco_read(j, (kgen_bytes){job_copy(j, image.data, image.size), image.size}, object))
        return AMD_BAD_IMAGE;
    if (strcmp(object->processor->name, AMD_PROCESSOR) != 0 || object->xnack == HSACO_FEATURE_ON ||
        object->sramecc == HSACO_FEATURE_OFF) {
        fail_run(j, "the code object is for %s%s%s, but the device is " AMD_ARCHITECTURE,
                 object->processor->name, object->sramecc == HSACO_FEATURE_OFF ? ":sramecc-" : "",
                 object->xnack == HSACO_FEATURE_ON ? ":xnack+" : "");
        return AMD_OTHER_PROCESSOR;
    }
    if (!check_object(module))
        return AMD_BAD_IMAGE;
    if (!amd_decode_module(module) || !place_segments(module))
        return AMD_HOST_FAILED;
    module->kernels = JOB_NEW(j, amd_kernel, object->kernel_count);
    for (size_t i = 0; i < object->kernel_count; i++) {
        amd_kernel *kernel = &module->kernels[i];
        *kernel = (amd_kernel){.module = module, .info = &object->kernels[i]};
        if (!check_kernel(module, kernel->info))
            return AMD_BAD_IMAGE;
        uint64_t granules = kernel->info->argument_bytes / ARGUMENT_GRANULE_BYTES + 1;
        if (!allocate(module, granules * ARGUMENT_GRANULE_BYTES, true, &kernel->argument_address))
            return AMD_HOST_FAILED;
    }
    return AMD_LOADED;
}

amd_load_status amd_module_load(sim_memory *memory, kgen_bytes image, amd_module **module,
                                sim_report *why)
{
    amd_module *made = calloc(1, sizeof *made);
    if (!made) {
        sim_report_set(why, SIM_FAULT_HOST, "the host has no memory left");
        return AMD_HOST_FAILED;
    }
    made->memory = memory;
    amd_load_status status = load(made, image);
    if (status == AMD_LOADED) {
        *module = made;
        return status;
    }
    const diagnostic *error = &made->job.error;
    sim_report_set(why, SIM_FAULT_HOST, "%s%s%s", error->cause, error->remedy ? "; " : "",
                   error->remedy ? error->remedy : "");
    amd_module_destroy(made);
    return status;
}

void amd_module_destroy(amd_module *module)
{
    for (size_t i = 0; module->kernels && i < module->object.kernel_count; i++)
        sim_memory_free(module->memory, module->kernels[i].argument_address);
    sim_memory_free(module->memory, module->packet_address);
    sim_memory_free(module->memory, module->base);
    job_finish(&module->job);
    free(module);
}

amd_kernel *amd_module_kernel(const amd_module *module, const char *name)
{
    const hsaco_kernel *info = hsaco_find_kernel(&module->object, name);
    return info ? &module->kernels[info - module->object.kernels] : NULL;
}
