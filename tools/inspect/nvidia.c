/* PTX has as many registers as it likes. Only NVIDIA's assembler allots the real ones, and there is
 * one in ptxas and one in each driver. */
#include "gen/build.h"
#include "gen/build/programs.h"
#include "tools/inspect/figures.h"
#include "tools/inspect/selection.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WARP_ITEMS = 32, LOG_BYTES_A_KERNEL = 2048 };

/* From its `.entry` to the brace that closes it, which alone stands at the start of a line. */
static const char *cut_entry(job *j, const char *ptx, const char *symbol)
{
    const char *start = strstr(ptx, job_format(j, ".entry %s(", symbol));
    const char *end = start ? strstr(start, "\n}\n") : NULL;
    return end ? job_copy(j, start, (size_t)(end - start) + strlen("\n}\n")) : NULL;
}

/* ptxas ---------------------------------------------------------------------------------------- */

/* The number that stands before the words, as in "Used 48 registers". */
static int64_t number_before(const char *text, const char *words, int64_t absent)
{
    const char *end = strstr(text, words), *start = end;
    while (start && start > text && start[-1] >= '0' && start[-1] <= '9')
        start--;
    return start == end ? absent : strtoll(start, NULL, 10);
}

static void read_log(job *j, const char *log, const target *t, kernel_figures *k)
{
    const char *start = strstr(log, job_format(j, "Function properties for %s\n", k->symbol));
    const char *used = start ? strstr(start, "Used ") : NULL;
    if (!used)
        return;
    const char *own = job_copy(j, start, (size_t)(strchrnul(used, '\n') - start));
    k->figures[REGISTERS] = number_before(own, " registers", UNKNOWN);
    k->figures[SPILL_BYTES] = number_before(own, " bytes spill stores", UNKNOWN);
    k->figures[SCRATCH_BYTES] = number_before(own, " bytes cumulative stack size",
                                              number_before(own, " bytes stack frame", UNKNOWN));
    k->figures[LOCAL_BYTES] = number_before(own, " bytes smem", 0);
    k->source = "ptxas";
    k->measured_for = t;
}

static void ask_ptxas(job *j, const char *ptxas, target_figures *t)
{
    process command = {.environment = environ,
                       .input = t->artefact->code,
                       .more_log_bytes = LOG_BYTES_A_KERNEL * t->kernel_count};
    const char *arguments[] = {ptxas, "-v", "-arch", t->target->name, "-o", "/proc/self/fd/1", "-"};
    command.arguments = arguments;
    command.argument_count = COUNT_OF(arguments);
    if (processes_run(j, &(process *){&command}, 1)) {
        const char *why = command.start_failure ? strerror(command.start_failure) : command.log;
        t->unknown = job_format(j, "%s failed: %.*s", ptxas, (int)strcspn(why, "\n"), why);
        return;
    }
    t->unknown = NULL;
    for (size_t i = 0; i < t->kernel_count; i++) {
        read_log(j, command.log, t->target, &t->kernels[i]);
        for (figure f = 0; f < FIGURE_COUNT; f++)
            if (t->kernels[i].figures[f] == UNKNOWN)
                t->unknown = job_format(j, "%s gave no %s for %s", ptxas, figure_names[f],
                                        t->kernels[i].symbol);
    }
}

/* The driver ----------------------------------------------------------------------------------- */

/* A driver does not tell spills from private arrays. ptxas does, if it made the same code. */
static void take_resources(const kgen_resources *r, const target *own, kernel_figures *k)
{
    if (k->figures[REGISTERS] != r->registers || k->figures[SCRATCH_BYTES] != r->scratch_bytes ||
        k->measured_for != own)
        k->figures[SPILL_BYTES] = r->scratch_bytes ? UNKNOWN : 0;
    k->figures[REGISTERS] = r->registers;
    k->figures[SCRATCH_BYTES] = r->scratch_bytes;
    k->figures[LOCAL_BYTES] = r->local_bytes;
    k->driver_groups = k->kernel->group_size[0] ? (int64_t)r->groups_per_unit : UNKNOWN;
    k->source = "driver";
    k->measured_for = own;
}

static void ask_about_kernels(job *j, kgen_program *program, const target *own, target_figures *t)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(program));
    t->unknown = own == t->target
                     ? NULL
                     : job_format(j, "the driver assembles it for its own GPU, %s", own->name);
    for (kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++) {
        kgen_kernel *kernel;
        kgen_resources resources;
        kgen_error error;
        const kgen_schedule *schedule = schedule_named(manifest, k->kernel->schedule);
        if (!kgen_program_kernel(program, k->kernel->name, schedule, &kernel, &error) &&
            !kgen_kernel_resources(kernel, &resources, &error))
            take_resources(&resources, own, k);
        else if (!k->source)
            t->unknown = job_copy(j, error.message, strcspn(error.message, "\n"));
        if (!t->unknown && k->figures[SPILL_BYTES] == UNKNOWN)
            t->unknown = "the driver does not tell spills from other scratch memory";
    }
}

/* Loads a bundle of just this artefact. A GPU that is too old for it leaves things as they were. */
static bool ask_driver(job *j, kgen_device *device, const target *own, kgen_manifest manifest,
                       target_figures *t)
{
    manifest.artefacts = t->artefact;
    manifest.artefact_count = 1;
    kgen_bytes bytes;
    if (!bundle_write(j, &manifest, &bytes))
        return false;
    kgen_bundle *bundle = NULL;
    kgen_program *program = NULL;
    if (!kgen_bundle_open(bytes, &bundle, NULL) &&
        !kgen_program_load_schedule(device, bundle, NULL, &program, NULL))
        ask_about_kernels(j, program, own, t);
    kgen_program_destroy(program);
    kgen_bundle_close(bundle);
    return true;
}

static bool ask_any_driver(job *j, const kgen_manifest *manifest, figures_request request,
                           target_figures *t)
{
    kgen_device *device;
    if (kgen_device_open(request.device ? request.device : "cuda", &device, NULL) != KGEN_OK)
        return true;
    const kgen_device_info *info = kgen_device_describe(device);
    const target *own = info->simulated ? NULL : target_named(info->target);
    bool wanted = own && (own == t->target || t->unknown || request.device);
    bool ok = !wanted || ask_driver(j, device, own, *manifest, t);
    kgen_device_close(device);
    return ok;
}

bool nvidia_gather(job *j, const kgen_manifest *manifest, figures_request request,
                   target_figures *t)
{
    for (kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++) {
        k->assembly = cut_entry(j, t->artefact->code.data, k->symbol);
        k->wave_items = WARP_ITEMS;
    }
    t->unknown = "only ptxas or NVIDIA's driver knows the registers of PTX, and neither is here";
    if (request.assembly_only)
        return true;
    const char *ptxas = ptxas_find(j);
    if (ptxas)
        ask_ptxas(j, ptxas, t);
    return (request.prefers_ptxas && !t->unknown) || ask_any_driver(j, manifest, request, t);
}
