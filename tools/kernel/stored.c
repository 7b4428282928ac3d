#include "tools/kernel/stored.h"

#include "gen/kernel/kernel.h"
#include "gen/spec/document.h"
#include "gen/spec/words.h"

#include <string.h>
#include <strings.h>

#define ARRAY_FORMAT "checks.npy.%s"
#define COLUMNS_FORMAT "checks.columns.%s"

enum { ARGUMENT_DEPTH = 3, ARRAY_HEAD = 2 }; /* within the list, a check and its args */

typedef struct {
    job *job;
    spec *spec;
    FILE *out;
    size_t array_bytes;
} writer;

bool names_array(const spec_node *node)
{
    const char *dot = node->kind == NODE_SCALAR ? strrchr(node->text, '.') : NULL;
    return dot && strcasecmp(dot, ".npy") == 0;
}

static bool store_array(writer *w, const spec_node *path)
{
    job *j = w->job;
    const char *name = job_format(j, ARRAY_FORMAT, path->text);
    array a;
    if (spec_parameter(w->spec, name))
        return true;
    if (!array_read(j, spec_path(j, w->spec, path->text, path->where), MOST_STORED_BYTES, &a))
        return false;
    size_t size = a.count * kgen_type_size(a.type);
    w->array_bytes += size;
    if (w->array_bytes > MOST_STORED_BYTES) {
        fail_input(j, path->where, "the checks' arrays pass %d bytes here", MOST_STORED_BYTES);
        return advise(j, "they are kept in the bundle: use smaller ones, or 'random'");
    }
    size_t count = ARRAY_HEAD + (size + sizeof(int64_t) - 1) / sizeof(int64_t);
    int64_t *words = JOB_NEW(j, int64_t, count);
    words[0] = a.type;
    words[1] = (int64_t)a.count;
    memcpy(words + ARRAY_HEAD, a.bytes, size);
    spec_add(j, w->spec,
             (kgen_parameter){name, KGEN_PARAMETER_INTEGERS, .count = count, .integers = words},
             path);
    if (a.columns)
        spec_add(j, w->spec,
                 (kgen_parameter){job_format(j, COLUMNS_FORMAT, path->text),
                                  KGEN_PARAMETER_INTEGERS, .count = 1,
                                  .integers = &(int64_t){(int64_t)a.columns}},
                 path);
    return true;
}

static bool store_node(writer *w, const spec_node *node, const spec_node *key, int depth)
{
    if (ftell(w->out) > MOST_STORED_BYTES)
        return fail_input(w->job, node->where, "the checks pass %d bytes here", MOST_STORED_BYTES);
    if (node->kind == NODE_NULL)
        return fputs("null", w->out) >= 0;
    if (node->kind == NODE_SCALAR) {
        document_print_scalar(node->text, w->out);
        bool keyed = depth > ARGUMENT_DEPTH && key && word_matches(key->text, "npy");
        return !(keyed || (depth >= ARGUMENT_DEPTH && names_array(node))) || store_array(w, node);
    }
    bool map = node->kind == NODE_MAP;
    fputc(map ? '{' : '[', w->out);
    for (size_t i = 0; i < node->count; i++) {
        fputs(i ? ",\n" : "", w->out);
        if (map) {
            document_print_scalar(node->keys[i]->text, w->out);
            fputs(": ", w->out);
        }
        if (!store_node(w, node->items[i], map ? node->keys[i] : NULL, depth + 1))
            return false;
    }
    fputc(map ? '}' : ']', w->out);
    return true;
}

bool checks_store(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind == NODE_MAP || node->kind == NODE_SCALAR || node->count > MOST_CHECKS) {
        node_mismatch(j, node, key->name, job_format(j, "a list of up to %d", MOST_CHECKS));
        return advise(j, "begin each check with '- kernel: NAME'");
    }
    text_stream text;
    writer w = {j, s, text_open(j, &text), 0};
    bool ok = store_node(&w, node, NULL, 0);
    const char *yaml = text_close(j, &text);
    spec_add(j, s, (kgen_parameter){key->name, KGEN_PARAMETER_TEXTS, .count = 1, .texts = &yaml},
             node);
    return ok;
}

const spec_node *stored_checks(job *j, const kgen_manifest *manifest)
{
    const kgen_parameter *p = manifest_parameter(manifest, "checks", KGEN_PARAMETER_TEXTS);
    const char *yaml = p && p->count ? p->texts[0] : "";
    return document_parse(j, job_format(j, "the checks of %s", manifest->name),
                          (kgen_bytes){yaml, strlen(yaml)}, 0);
}

bool stored_array(job *j, const kgen_manifest *manifest, const spec_node *path, array *a)
{
    if (path->kind != NODE_SCALAR)
        return node_mismatch(j, path, "npy", "the path of a .npy file");
    const kgen_parameter *p = manifest_parameter(manifest, job_format(j, ARRAY_FORMAT, path->text),
                                                 KGEN_PARAMETER_INTEGERS);
    const kgen_parameter *columns = manifest_parameter(
        manifest, job_format(j, COLUMNS_FORMAT, path->text), KGEN_PARAMETER_INTEGERS);
    if (p && p->count >= ARRAY_HEAD && p->integers[0] >= KGEN_TYPE_I32 &&
        p->integers[0] <= KGEN_TYPE_F16) {
        *a = (array){(kgen_type)p->integers[0], (size_t)p->integers[1],
                     (const char *)(p->integers + ARRAY_HEAD),
                     columns && columns->count ? (size_t)columns->integers[0] : 0};
        size_t room = (p->count - ARRAY_HEAD) * sizeof(int64_t);
        if (a->count <= room && a->count * kgen_type_size(a->type) <= room)
            return true;
    }
    fail_input(j, path->where, "the bundle lacks the array %s", path->text);
    return advise(j, "generate it again");
}
