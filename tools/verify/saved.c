/* The file of digests that --save writes and --against reads. docs/verify.md defines it. */
#include "gen/support/files.h"
#include "tools/formats/formats.h"
#include "tools/verify/verification.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SAVED_VERSION = 1, MOST_SAVED_BYTES = 64 << 20, DIGEST_DIGITS = 16 };

static const char saved_format[] = "kgen digests";

/* What tells one spec from another ------------------------------------------------------------ */

static uint64_t hash_text(const char *text, uint64_t hash)
{
    return XXH64(text, strlen(text), hash);
}

static uint64_t hash_parameter(const kgen_parameter *p)
{
    uint64_t hash = hash_text(p->name, p->type);
    for (size_t i = 0; i < p->count; i++)
        hash = p->type == KGEN_PARAMETER_TEXTS   ? hash_text(p->texts[i], hash)
               : p->type == KGEN_PARAMETER_REALS ? XXH64(&p->reals[i], sizeof(double), hash)
                                                 : XXH64(&p->integers[i], sizeof(int64_t), hash);
    return hash;
}

/* Of all that the spec says under one key. */
static const char *fingerprint(job *j, const checked_bundle *b, const char *key)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(b->bundle);
    uint64_t sum = 0;
    for (size_t i = 0; i < manifest->parameter_count; i++)
        if (name_is_under(manifest->parameters[i].name, key))
            sum += hash_parameter(&manifest->parameters[i]);
    return job_format(j, DIGEST_FORMAT, sum);
}

/* Writing ------------------------------------------------------------------------------------- */

/* Schedules are left out, since they may not change a digest. */
static json_t *describe_keys(job *j, const checked_bundle *b)
{
    const gen_family *generator = b->subject->family->generator;
    json_t *keys = json_object();
    for (size_t i = 0; i < generator->key_count; i++) {
        const char *key = generator->keys[i].name;
        if (!name_is_under(key, "schedule"))
            json_object_set_new(keys, key, json_string(fingerprint(j, b, key)));
    }
    return keys;
}

static json_t *describe_digests(job *j, const verification *v, const checked_bundle *b)
{
    json_t *digests = json_object();
    for (const result *r = v->results; r < v->results + v->result_count; r++)
        if (r->bundle == b && r->digest)
            json_object_set_new(digests, r->name,
                                json_string(job_format(j, DIGEST_FORMAT, r->digest)));
    return digests;
}

void saved_write(job *j, const verification *v, FILE *stream)
{
    json_t *bundles = json_array();
    for (const checked_bundle *b = v->bundles; b < v->bundles + v->bundle_count; b++)
        json_array_append_new(bundles,
                              json_pack("{ss ss so so}", "name", b->name, "family",
                                        b->subject->family->generator->name, "keys",
                                        describe_keys(j, b), "digests", describe_digests(j, v, b)));
    json_document_write(stream, json_pack("{ss si ss so so}", "format", saved_format, "version",
                                          SAVED_VERSION, "generator", "kgen " KGEN_VERSION,
                                          "devices", report_devices(j, v), "bundles", bundles));
}

/* Reading ------------------------------------------------------------------------------------- */

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool holds_only_digests(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        if (!text || strspn(text, "0123456789abcdefABCDEF") != DIGEST_DIGITS || text[DIGEST_DIGITS])
            return false;
    }
    return json_is_object(object);
}

static bool check_layout(job *j, location where, const json_t *saved)
{
    const char *format = text_of(saved, "format");
    const json_t *bundles = json_object_get(saved, "bundles");
    json_int_t version = json_integer_value(json_object_get(saved, "version"));
    bool ours = format && strcmp(format, saved_format) == 0;
    if (ours && version > SAVED_VERSION) {
        fail_input(j, where, "the digests are of version %lld, and this kgen reads up to %d",
                   version, SAVED_VERSION);
        return advise(j, "use the kgen that saved them, or a later one");
    }
    if (!ours || !json_is_array(bundles))
        return fail_input(j, where, "this is not a file of saved digests");
    if (version < 1)
        return fail_input(j, where,
                          "\"version\" must be a whole number, without quotes or a point");
    for (size_t i = 0; i < json_array_size(bundles); i++) {
        const json_t *entry = json_array_get(bundles, i);
        if (!text_of(entry, "name") || !text_of(entry, "family") ||
            !holds_only_digests(json_object_get(entry, "keys")) ||
            !holds_only_digests(json_object_get(entry, "digests")))
            return fail_input(j, where, "bundle %zu of the saved digests is damaged", i + 1);
    }
    return true;
}

json_t *saved_read(job *j, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    kgen_bytes file;
    if (!file_read(j, path, MOST_SAVED_BYTES, &file))
        return NULL;
    const char *text = file.data;
    size_t mark = strlen(byte_order_mark);
    size_t start = strncmp(text, byte_order_mark, mark) == 0 ? mark : 0;

    json_error_t error;
    json_t *saved = json_loadb(text + start, file.size - start, JSON_REJECT_DUPLICATES, &error);
    if (!saved)
        fail_input(j, (location){.file = path, .line = error.line, .column = error.column},
                   "this is not JSON in UTF-8: %s", error.text);
    else if (check_layout(j, (location){.file = path}, saved))
        return saved;
    json_decref(saved);
    advise(j, "--against takes a file that `kgen verify --save` wrote");
    return NULL;
}

/* Only saved keys count, so a file outlives the addition of a key to its family. */
static const char *first_unlike_key(job *j, const json_t *entry, const checked_bundle *b)
{
    if (strcmp(text_of(entry, "family"), b->subject->family->generator->name) != 0)
        return "family";
    json_t *keys = json_object_get(entry, "keys");
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
        const char *key = json_object_iter_key(at);
        if (strcasecmp(text_of(keys, key), fingerprint(j, b, key)) != 0)
            return key;
    }
    return NULL;
}

/* An entry of the bundle's own name is preferred among those of a like spec. */
static const json_t *find_entry(job *j, const char *path, const json_t *bundles,
                                const checked_bundle *b)
{
    const json_t *found = NULL;
    const char *why = "";
    for (size_t i = 0; i < json_array_size(bundles); i++) {
        const json_t *entry = json_array_get(bundles, i);
        const char *unlike = first_unlike_key(j, entry, b);
        bool namesake = strcmp(text_of(entry, "name"), b->name) == 0;
        if (!unlike && (namesake || !found))
            found = entry;
        if (unlike && namesake)
            why = job_format(j, ": those of that name are for another `%s`", unlike);
    }
    if (!found)
        warn_input(j, (location){.file = path}, "no digests were saved for %s%s", b->name, why);
    return found;
}

void saved_match(job *j, const char *path, const json_t *saved, verification *v)
{
    for (const checked_bundle *b = v->bundles; b < v->bundles + v->bundle_count; b++) {
        const json_t *entry = find_entry(j, path, json_object_get(saved, "bundles"), b);
        for (result *r = v->results; r < v->results + v->result_count; r++) {
            const char *text = text_of(json_object_get(entry, "digests"), r->name);
            if (r->bundle == b && text)
                r->saved = job_copy(j, &(digest){strtoull(text, NULL, 16)}, sizeof(digest));
        }
    }
}
