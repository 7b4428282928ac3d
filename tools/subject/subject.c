#include "tools/subject/subject.h"

#include "gen/build.h"
#include "gen/spec/words.h"
#include "gen/support/files.h"
#include "runtime/core/bundle_format.h"
#include "tools/subject/text.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Resolving ---------------------------------------------------------------------------------- */

bool what_is_path(const char *what)
{
    return strpbrk(what, "./");
}

static size_t count_families(const family *const *families)
{
    size_t count = 0;
    while (families[count])
        count++;
    return count;
}

const char **preset_names(job *j, const family *const *families)
{
    const char **names = JOB_NEW(j, const char *, count_families(families) + 1);
    for (size_t i = 0; families[i]; i++)
        names[i] = families[i]->generator->name;
    return names;
}

static const gen_family **generators_of(job *j, const family *const *families)
{
    const gen_family **generators = JOB_NEW(j, const gen_family *, count_families(families) + 1);
    for (size_t i = 0; families[i]; i++)
        generators[i] = families[i]->generator;
    return generators;
}

static spec *read_preset(job *j, const gen_family *generator, const char *const *settings,
                         size_t setting_count)
{
    const gen_family *only[] = {generator, NULL};
    kgen_bytes text = {generator->preset, strlen(generator->preset)};
    return spec_read(j, only, generator->name, text, settings, setting_count);
}

static spec *read_named_preset(job *j, const family *const *families, const char *name,
                               const char *const *settings, size_t setting_count)
{
    const char **names = preset_names(j, families);
    size_t index;
    if (word_find(name, names, &index))
        return read_preset(j, families[index]->generator, settings, setting_count);
    fail_input(j, NOWHERE, "unknown preset %s", word_quote(j, name));
    if (access(job_format(j, "%s.yaml", name), F_OK) == 0)
        advise(j, "did you mean '%s.yaml'?", name);
    if (access(name, F_OK) == 0)
        advise(j, "a path must hold a . or a /, so for the file write './%s'", name);
    advise_nearest(j, name, names);
    return NULL;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static kgen_bundle *open_bytes(job *j, kgen_bytes bytes, const char *file)
{
    kgen_bundle *bundle;
    kgen_error error;
    if (kgen_bundle_open(bytes, &bundle, &error) != KGEN_OK) {
        fail_runtime(j, &error);
        j->error.where.file = file;
    }
    return bundle;
}

/* Keeps the file's bytes in `kept`. */
static spec *read_file(job *j, const family *const *families, const char *path,
                       const char *const *settings, size_t setting_count, subject *kept)
{
    if (has_extension(path, ".cl")) {
        fail_input(j, (location){.file = path}, "kgen %s does not take OpenCL C", KGEN_VERSION);
        advise(j, "give a spec (.yaml) or a bundle (.kgb)");
        return NULL;
    }
    bool named_bundle = has_extension(path, ".kgb");
    kgen_bytes bytes;
    if (!file_read(j, path, named_bundle ? BUNDLE_MAX_BYTES : SPEC_MOST_BYTES, &bytes))
        return NULL;
    const gen_family **generators = generators_of(j, families);
    if (!named_bundle && strncmp(bytes.data, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)) != 0) {
        kept->text = bytes;
        return spec_read(j, generators, path, bytes, settings, setting_count);
    }

    kgen_bundle *bundle = open_bytes(j, bytes, path);
    if (!bundle)
        return NULL;
    spec *s = spec_from_bundle(j, generators, path, kgen_bundle_manifest(bundle), settings,
                               setting_count);
    kgen_bundle_close(bundle);
    kept->bundle = bytes;
    return s;
}

subject *subject_resolve(job *j, const family *const *families, const char *what,
                         const char *const *settings, size_t setting_count)
{
    subject *s = JOB_NEW(j, subject, 1);
    *s = (subject){.preset = !what_is_path(what), .has_settings = setting_count > 0};
    spec *resolved = s->preset ? read_named_preset(j, families, what, settings, setting_count)
                               : read_file(j, families, what, settings, setting_count, s);
    if (!resolved)
        return NULL;
    resolved->name = text_as_utf8(j, resolved->name);
    s->spec = resolved;
    for (; *families; families++)
        if ((*families)->generator == resolved->family)
            s->family = *families;
    return s;
}

subject *subject_read_again(job *j, const subject *s, const char *const *settings,
                            size_t setting_count)
{
    const gen_family *only[] = {s->family->generator, NULL};
    void (*warn)(const diagnostic *) = j->warn;
    j->warn = NULL;
    spec *resolved = s->preset
                         ? read_preset(j, *only, settings, setting_count)
                         : spec_read(j, only, s->spec->file, s->text, settings, setting_count);
    j->warn = warn;
    if (!resolved)
        return NULL;
    resolved->name = s->spec->name;
    subject *again = job_copy(j, s, sizeof *s);
    again->spec = resolved;
    again->has_settings = true;
    return again;
}

subject *subject_variant(job *j, const subject *s, const preset_variant *variant)
{
    size_t count = 0;
    while (count < COUNT_OF(variant->settings) && variant->settings[count])
        count++;
    spec *resolved = read_preset(j, s->family->generator, variant->settings, count);
    if (!resolved)
        return NULL;
    resolved->name = variant->name;
    subject *varied = JOB_NEW(j, subject, 1);
    *varied =
        (subject){.family = s->family, .spec = resolved, .preset = true, .has_settings = true};
    return varied;
}

/* Opening ------------------------------------------------------------------------------------ */

static kgen_bundle *open_manifest(job *j, const kgen_manifest *manifest, const char *file)
{
    kgen_bytes bytes;
    return bundle_write(j, manifest, &bytes) ? open_bytes(j, bytes, file) : NULL;
}

/* The file's own kernels and artefacts, with the parameters that the settings gave. */
static kgen_bundle *open_with_settings(job *j, const subject *s)
{
    kgen_bundle *original = open_bytes(j, s->bundle, s->spec->file);
    if (!original)
        return NULL;
    kgen_manifest manifest = *kgen_bundle_manifest(original);
    manifest.name = s->spec->name;
    manifest.parameters = s->spec->parameters;
    manifest.parameter_count = s->spec->parameter_count;
    kgen_bundle *bundle = open_manifest(j, &manifest, s->spec->file);
    kgen_bundle_close(original);
    return bundle;
}

bool subjects_open(job *j, const subject *const *subjects, size_t count, target_list targets,
                   kgen_bundle **bundles)
{
    const spec **specs = JOB_NEW(j, const spec *, count);
    size_t spec_count = 0;
    for (size_t i = 0; i < count; i++) {
        bundles[i] = NULL;
        if (!subjects[i]->bundle.data)
            specs[spec_count++] = subjects[i]->spec;
    }
    kgen_manifest *next = JOB_NEW(j, kgen_manifest, spec_count);
    bool ok = spec_count == 0 ||
              build_manifests(j, specs, spec_count, targets, default_cache_folder(j), next);
    if (!ok && j->error.kind == FAULT_RUN && j->error.remedy)
        j->error.remedy =
            job_format(j, "%s\nor use --device opencl, or a bundle that was generated elsewhere",
                       j->error.remedy);
    for (size_t i = 0; ok && i < count; i++) {
        const subject *s = subjects[i];
        bundles[i] =
            s->bundle.data ? open_with_settings(j, s) : open_manifest(j, next++, s->spec->file);
        ok = bundles[i];
    }
    for (size_t i = 0; !ok && i < count; i++) {
        kgen_bundle_close(bundles[i]);
        bundles[i] = NULL;
    }
    return ok;
}

kgen_bundle *subject_open_for(job *j, const subject *s, const kgen_device *device)
{
    return subject_open_on(j, s, kgen_device_describe(device));
}

kgen_bundle *subject_open_on(job *j, const subject *s, const kgen_device_info *device)
{
    if (s->bundle.data)
        return open_with_settings(j, s);
    const target *needed = target_for_device(j, device->target);
    kgen_bundle *bundle = NULL;
    if (needed)
        subjects_open(j, &s, 1, (target_list){&needed, 1}, &bundle);
    return bundle;
}
