/* Resolves a document or a bundle, and the settings, into a spec. */
#include "gen/family.h"
#include "gen/spec/document.h"
#include "gen/spec/entries.h"
#include "gen/spec/keys.h"
#include "gen/spec/words.h"
#include "gen/support/files.h"

#include <string.h>

/* Parameters --------------------------------------------------------------------------------- */

void spec_add(job *j, spec *s, kgen_parameter parameter, const spec_node *origin)
{
    size_t count = parameter.count;
    kgen_parameter copy = {job_format(j, "%s", parameter.name), parameter.type, parameter.compiled,
                           .count = count};
    if (copy.type == KGEN_PARAMETER_INTEGERS)
        copy.integers = job_copy(j, parameter.integers, count * sizeof(int64_t));
    else if (copy.type == KGEN_PARAMETER_REALS)
        copy.reals = job_copy(j, parameter.reals, count * sizeof(double));
    else {
        const char **texts = JOB_NEW(j, const char *, count);
        for (size_t i = 0; i < count; i++)
            texts[i] = job_copy(j, parameter.texts[i], strlen(parameter.texts[i]));
        copy.texts = texts;
    }
    s->origins = job_grow(j, s->origins, s->parameter_count, sizeof(spec_node *));
    s->origins[s->parameter_count] = origin;
    JOB_APPEND(j, s->parameters, s->parameter_count, copy);
}

const kgen_parameter *spec_parameter(const spec *s, const char *name)
{
    for (size_t i = 0; i < s->parameter_count; i++)
        if (strcmp(s->parameters[i].name, name) == 0)
            return &s->parameters[i];
    return NULL;
}

location spec_where(const spec *s, const char *name)
{
    const kgen_parameter *parameter = spec_parameter(s, name);
    const spec_node *origin = parameter ? s->origins[parameter - s->parameters] : NULL;
    return origin ? origin->where : (location){.file = s->file};
}

const char *spec_path(job *j, const spec *s, const char *path, location where)
{
    return path_beside(j, is_setting(where) ? "." : s->file, path);
}

static void compile_specialized(spec *s)
{
    const kgen_parameter *listed = spec_parameter(s, "specialize");
    for (size_t k = 0; listed && k < listed->count; k++)
        for (size_t i = 0; i < s->parameter_count; i++)
            if (name_is_under(s->parameters[i].name, listed->texts[k]))
                s->parameters[i].compiled = true;
}

static spec *checked(job *j, spec *s)
{
    bool ok = check_name(j, s->name, (location){.file = s->file}) &&
              (!s->family->complete || s->family->complete(j, s)) &&
              (!s->family->check || s->family->check(j, s));
    return ok ? s : NULL;
}

/* The family and the version ----------------------------------------------------------------- */

/* The map's last value for a key at its top, else `otherwise`. */
static const spec_node *last_value(const spec_node *map, const char *name,
                                   const spec_node *otherwise)
{
    for (size_t i = map->count; i-- > 0;)
        if (word_matches(map->keys[i]->text, name))
            return map->items[i];
    return otherwise;
}

static const char **family_names(job *j, const gen_family *const *families)
{
    const char **names = NULL;
    size_t count = 0;
    for (; *families; families++)
        JOB_APPEND(j, names, count, (*families)->name);
    JOB_APPEND(j, names, count, NULL);
    return names;
}

static void fail_without_family(job *j, const spec_node *root, const char *const *names)
{
    static const char *const wanted[] = {"family", NULL};
    for (size_t i = 0; i < root->count; i++)
        if (word_nearest(root->keys[i]->text, wanted))
            node_choice(j, root->keys[i], "this key", wanted, &(size_t){0});
    fail_input(j, (location){.file = root->where.file}, "the key 'family' is missing");
    advise(j, "add 'family': %s", words_join(j, names));
}

static const gen_family *choose_family(job *j, const gen_family *const *families,
                                       const spec_node *root, const spec_node *settings)
{
    const spec_node *version = last_value(settings, "version", last_value(root, "version", NULL));
    if (version && !check_version(j, version))
        return NULL;
    const char **names = family_names(j, families);
    const spec_node *family = last_value(settings, "family", last_value(root, "family", NULL));
    size_t index;
    if (!family)
        fail_without_family(j, root, names);
    return family && node_choice(j, family, "family", names, &index) ? families[index] : NULL;
}

/* From a document ---------------------------------------------------------------------------- */

static const char *file_stem(job *j, const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return job_copy(j, name, dot ? (size_t)(dot - name) : strlen(name));
}

static bool check_root(job *j, const spec_node *root)
{
    if (root->kind == NODE_MAP)
        return true;
    if (root->kind == NODE_NULL)
        fail_input(j, (location){.file = root->where.file}, "the spec is empty");
    else
        node_mismatch(j, root, "a spec", "a map of keys");
    return advise(j, "a spec is YAML: lines of 'key: value', one of them 'family: NAME'");
}

spec *spec_read(job *j, const gen_family *const *families, const char *file, kgen_bytes text,
                const char *const *settings, size_t setting_count)
{
    spec *s = JOB_NEW(j, spec, 1);
    *s = (spec){.name = file_stem(j, file), .file = job_format(j, "%s", file)};
    const spec_node *root = document_parse(j, s->file, text, 0);
    if (!root || !check_root(j, root))
        return NULL;
    const spec_node *changes = settings_parse(j, settings, setting_count);
    s->family = changes ? choose_family(j, families, root, changes) : NULL;
    if (!s->family)
        return NULL;

    entry_table table = entries_create(j, s->family);
    if (!entries_add_document(j, &table, root) || !entries_add_settings(j, &table, changes))
        return NULL;
    for (size_t i = 0; i < table.count; i++)
        if (!key_read(j, s, table.items[i].key, table.items[i].value))
            return NULL;
    compile_specialized(s);
    return checked(j, s);
}

/* From a bundle ------------------------------------------------------------------------------ */

static bool fail_foreign(job *j, const spec *s, const kgen_manifest *manifest, const char *what,
                         const char *name)
{
    fail_input(j, (location){.file = s->file}, "kgen %s does not know the bundle's %s %s",
               KGEN_VERSION, what, word_quote(j, name));
    return advise(j, "use the kgen that made it, %s, or a newer one", manifest->generator);
}

static bool inherit(job *j, spec *s, const spec_key *key, const kgen_manifest *manifest)
{
    size_t before = s->parameter_count;
    for (size_t i = 0; i < manifest->parameter_count; i++) {
        const kgen_parameter *parameter = &manifest->parameters[i];
        if (!name_is_under(parameter->name, key->name))
            continue;
        if (!key_accepts(key, parameter))
            return fail_foreign(j, s, manifest, "value for", parameter->name);
        spec_add(j, s, *parameter, NULL);
    }
    return s->parameter_count > before || key_read(j, s, key, NULL);
}

static bool check_stored(job *j, spec stored, const kgen_manifest *manifest)
{
    stored.parameters = (kgen_parameter *)manifest->parameters;
    stored.parameter_count = manifest->parameter_count;
    const char *name = stored.family->find_unsound ? stored.family->find_unsound(j, &stored) : NULL;
    return !name || fail_foreign(j, &stored, manifest, "value for", name);
}

static bool belongs_to_a_key(const entry_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (name_is_under(name, table->items[i].key->name))
            return true;
    return false;
}

static bool resolve_bundle(job *j, spec *s, const entry_table *table, const kgen_manifest *manifest)
{
    for (const entry *e = table->items; e < table->items + table->count; e++)
        if (!(e->value || e->reset ? key_read(j, s, e->key, e->value)
                                   : inherit(j, s, e->key, manifest)))
            return false;
    /* The kernels may depend on parameters that this kgen has no key for. */
    for (size_t i = 0; i < manifest->parameter_count; i++)
        if (!belongs_to_a_key(table, manifest->parameters[i].name))
            spec_add(j, s, manifest->parameters[i], NULL);
    compile_specialized(s);
    return true;
}

static bool same_values(const kgen_parameter *a, const kgen_parameter *b)
{
    if (!b || a->type != b->type || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->integers ? a->integers[i] != b->integers[i]
            : a->reals  ? a->reals[i] != b->reals[i]
                        : strcmp(a->texts[i], b->texts[i]) != 0)
            return false;
    return true;
}

/* The name of a compiled parameter of `a` that `b` does not share, or NULL. */
static const char *compiled_difference(const spec *a, const spec *b)
{
    for (const kgen_parameter *p = a->parameters; p < a->parameters + a->parameter_count; p++)
        if (p->compiled && !same_values(p, spec_parameter(b, p->name)))
            return p->name;
    return NULL;
}

static bool fail_compiled(job *j, const spec *s, location where, const char *name)
{
    fail_input(j, where, "%s is compiled into %s, so a setting cannot change it", name, s->file);
    return advise(j, "give the setting with the spec in place of the bundle, or generate another "
                     "bundle: kgen SPEC.yaml --set KEY=VALUE");
}

static bool keeps_compiled(job *j, const spec *original, const spec *changed)
{
    const char *name = compiled_difference(changed, original);
    if (!name)
        name = compiled_difference(original, changed);
    return !name || fail_compiled(j, changed, spec_where(changed, name), name);
}

spec *spec_from_bundle(job *j, const gen_family *const *families, const char *file,
                       const kgen_manifest *manifest, const char *const *settings,
                       size_t setting_count)
{
    spec original = {.name = job_format(j, "%s", manifest->name),
                     .file = job_format(j, "%s", file)};
    size_t index;
    if (!word_find(manifest->family, family_names(j, families), &index)) {
        fail_foreign(j, &original, manifest, "family", manifest->family);
        return NULL;
    }
    original.family = families[index];
    spec *s = job_copy(j, &original, sizeof original);

    const spec_node *changes = settings_parse(j, settings, setting_count);
    if (!changes)
        return NULL;
    const spec_node *version = last_value(changes, "version", NULL);
    const spec_node *family = last_value(changes, "family", NULL);
    if (family && !(family->text && word_matches(family->text, manifest->family))) {
        fail_compiled(j, s, family->where, "family");
        return NULL;
    }
    entry_table table = entries_create(j, s->family);
    s->bundled = &original;
    bool ok = (!version || check_version(j, version)) && check_stored(j, original, manifest) &&
              resolve_bundle(j, &original, &table, manifest) &&
              entries_add_settings(j, &table, changes) && resolve_bundle(j, s, &table, manifest) &&
              keeps_compiled(j, &original, s);
    s->bundled = NULL;
    return ok ? checked(j, s) : NULL;
}
