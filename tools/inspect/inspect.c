#include "tools/inspect/inspect.h"

#include "gen/build.h"
#include "gen/spec/words.h"
#include "tools/inspect/report.h"
#include "tools/inspect/selection.h"
#include "tools/subject/text.h"

typedef enum { SHOW_SOURCE, SHOW_IR, SHOW_ASSEMBLY, SHOW_FIGURES } view;
static const char *const view_names[] = {"source", "ir", "assembly", NULL};

typedef struct {
    kgen_bundle *bundle;
    const kgen_manifest *whole;
    kgen_manifest part; /* the kernels and targets that were asked for */
} inspection;

/* The artefact that the runtime would load there. */
static bool open_for_device(job *j, const inspect_options *o, inspection *in, target_list *shown)
{
    kgen_device *device;
    kgen_error error;
    if (kgen_device_open(o->device, &device, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    workbench bench = {0};
    in->bundle = subject_open_for(j, o->subject, device);
    bool ok = in->bundle && workbench_open(j, device, in->bundle, &bench) &&
              targets_parse(j, kgen_program_artefact(bench.program)->target, shown);
    workbench_close(&bench);
    kgen_device_close(device);
    return ok;
}

/* The IR and the source need only the source, which is the artefact for OpenCL. */
static bool open_bundle(job *j, const inspect_options *o, view v, inspection *in,
                        target_list *shown)
{
    if (o->device && (v == SHOW_SOURCE || v == SHOW_IR)) {
        fail_input(j, NOWHERE, "--show %s needs no device", view_names[v]);
        return advise(j, "name a target with --target");
    }
    if (o->device)
        return open_for_device(j, o, in, shown);
    target_list source = {0};
    *shown = o->targets;
    return targets_parse(j, "opencl", &source) &&
           subjects_open(j, &o->subject, 1, v == SHOW_SOURCE || v == SHOW_IR ? source : o->targets,
                         &in->bundle);
}

static bool fail_lacking(job *j, const inspect_options *o, const char *what)
{
    const char *file = o->subject->spec->file;
    fail_input(j, (location){.file = file}, "the bundle holds no %s", what);
    return advise(j, "inspect its spec, or generate it afresh: kgen %s --target T", file);
}

static void show_text(job *j, const inspect_options *o, const char *target_name, bool alone,
                      const char *text)
{
    if (o->report)
        json_array_append_new(
            json_object_get(o->report, "results"),
            json_pack("{ss ss}", "target", target_name, "text", text_as_utf8(j, text)));
    else if (alone)
        fputs(text, stdout);
    else
        printf("==> %s <==\n%s\n", target_name, text);
}

static bool fail_only_source(job *j, view v)
{
    fail_input(j, NOWHERE, "OpenCL C has no %s until a driver compiles it", view_names[v]);
    return advise(j, "name a GPU with --target, or use --show source");
}

static bool show_source_or_ir(job *j, const inspect_options *o, view v, const inspection *in)
{
    const kgen_artefact *source = artefact_named(in->whole, "opencl");
    if (!source)
        return fail_lacking(j, o, "source, which is the code for the target opencl");
    if (v == SHOW_SOURCE) {
        show_text(j, o, source->target, true, source->code.data);
        return true;
    }
    size_t count = 0;
    for (size_t i = 0; i < o->targets.count; i++) {
        const target *t = o->targets.items[i];
        if (t->format == KGEN_FORMAT_OPENCL_C)
            continue;
        const char *text = build_llvm_ir(j, &in->part, t, source->code);
        if (!text)
            return false;
        show_text(j, o, t->name, o->targets.count == 1, text);
        count++;
    }
    return count > 0 || fail_only_source(j, v);
}

static bool show_assembly(job *j, const inspect_options *o, const target_figures *targets,
                          size_t target_count)
{
    size_t count = 0;
    for (const target_figures *t = targets; t < targets + target_count; t++) {
        if (t->target->format == KGEN_FORMAT_OPENCL_C)
            continue;
        text_stream text;
        FILE *out = text_open(j, &text);
        bool whole = true;
        for (const kernel_figures *k = t->kernels; k < t->kernels + t->kernel_count; k++) {
            whole &= k->assembly != NULL;
            fprintf(out, "%s\n", k->assembly ? k->assembly : "");
        }
        const char *listing = text_close(j, &text);
        if (t->target->format == KGEN_FORMAT_PTX && o->kernel_count == 0)
            listing = t->artefact->code.data;
        else if (!whole)
            return fail_run(j, "there is no assembly for %s: %s", t->target->name, t->unknown);
        show_text(j, o, t->target->name, target_count == 1, listing);
        count++;
    }
    return count > 0 || fail_only_source(j, SHOW_ASSEMBLY);
}

static bool inspect(job *j, const inspect_options *o, view v, target_list shown, inspection *in)
{
    in->whole = kgen_bundle_manifest(in->bundle);
    in->part = *in->whole;
    if (o->kernel_count && !manifest_keep_kernels(j, &in->part, o->kernels, o->kernel_count))
        return false;
    if (o->report)
        json_object_update_new(o->report, json_pack("{ss ss s[]}", "name", o->subject->spec->name,
                                                    "family", in->whole->family, "results"));
    if (v == SHOW_SOURCE || v == SHOW_IR)
        return show_source_or_ir(j, o, v, in);
    if (o->targets_named || o->device)
        manifest_keep_targets(j, &in->part, shown);
    if (in->part.artefact_count == 0)
        return fail_lacking(j, o, "code for those targets");
    figures_request request = {o->device, .needs_assembly = true,
                               .assembly_only = v == SHOW_ASSEMBLY};
    const target_figures *targets = figures_gather(j, &in->part, request);
    if (!targets)
        return false;
    if (v == SHOW_ASSEMBLY)
        return show_assembly(j, o, targets, in->part.artefact_count);
    if (o->report)
        figures_describe(j, targets, in->part.artefact_count,
                         json_object_get(o->report, "results"));
    else
        figures_print(j, &in->part, targets);
    return true;
}

bool inspect_command(job *j, const inspect_options *options)
{
    size_t v = SHOW_FIGURES;
    if (!option_choose(j, "--show", options->show, view_names, &v))
        return false;
    if (options->device && options->targets_named) {
        fail_input(j, NOWHERE, "--device and --target both choose what to show");
        return advise(j, "give one of them");
    }
    inspection in = {0};
    target_list shown = {0};
    bool ok =
        open_bundle(j, options, (view)v, &in, &shown) && inspect(j, options, (view)v, shown, &in);
    kgen_bundle_close(in.bundle);
    return ok;
}
