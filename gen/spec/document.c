#include "gen/spec/document.h"

#include "gen/spec/slips.h"
#include "gen/spec/words.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    const char *name;
    const spec_node *node;
} anchor;

typedef struct {
    job *job;
    source source;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t suspect_line; /* the first that a syntax error from here on can have its cause in */
    anchor *anchors;
    size_t anchor_count;
    size_t node_count, text_bytes; /* with aliases expanded */
} reader;

spec_node *node_create(job *j, node_kind kind, location where, const char *text)
{
    spec_node *node = JOB_NEW(j, spec_node, 1);
    *node = (spec_node){.kind = kind, .where = where, .text = text};
    return node;
}

void node_append(job *j, spec_node *parent, spec_node *key, spec_node *item)
{
    if (key) {
        parent->keys = job_grow(j, parent->keys, parent->count, sizeof(spec_node *));
        parent->keys[parent->count] = key;
    }
    parent->items = job_grow(j, parent->items, parent->count, sizeof(spec_node *));
    parent->items[parent->count++] = item;
}

/* Events ------------------------------------------------------------------------------------- */

static location locate(const reader *r, yaml_mark_t mark)
{
    return source_locate(&r->source, mark.line, mark.column);
}

static const char *syntax_remedy(const char *problem)
{
    static const struct {
        const char *problem, *remedy; /* the problem is a part of libyaml's message */
    } remedies[] = {
        {"tab character", "indent with spaces"},
        {"',' or ']'", "separate the values with commas, and close the list with ]"},
        {"',' or '}'", "separate the entries with commas, and close the map with }"},
        {"end of stream", "close the quotes"},
        {"unexpected ':'", "put a space after the colon"},
        {"expected ':'", "write each line as 'key: value', and begin a comment with #"},
        {"mapping values", "give each key a line of its own, indented like its neighbours, and "
                           "put a value that holds a colon in quotes"},
        {"escape", "write a backslash as \\\\, or use single quotes"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strstr(problem, remedies[i].problem))
            return remedies[i].remedy;
    return "check the indentation, and put a value that holds punctuation in quotes";
}

static bool fail_syntax(reader *r)
{
    job *j = r->job;
    const yaml_parser_t *p = &r->parser;
    if (p->error == YAML_MEMORY_ERROR || !p->problem)
        return fail_run(j, "there is not enough memory to read %s", r->source.file);
    if (p->error == YAML_READER_ERROR) {
        fail_input(j, source_locate_byte(&r->source, p->problem_offset),
                   "this is not UTF-8 text: %s", p->problem);
        return advise(j, "save the spec as plain text in UTF-8");
    }
    if (slip_in_lines(j, &r->source, r->suspect_line, p->problem_mark.line))
        return false;
    /* Something left open or unfinished is noticed only later, so point to where it began. */
    bool unfinished = p->context && p->context_mark.line < p->problem_mark.line &&
                      !strstr(p->context, "block") && !strstr(p->context, "plain");
    fail_input(j, locate(r, unfinished ? p->context_mark : p->problem_mark),
               "this is not valid YAML: %s", p->problem);
    return advise(j, "%s", syntax_remedy(p->problem));
}

static bool next_event(reader *r)
{
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event))
        return fail_syntax(r);
    if (r->event.type == YAML_SCALAR_EVENT) {
        bool plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        r->suspect_line = plain ? r->event.start_mark.line : r->event.end_mark.line;
    }
    return true;
}

/* Nodes -------------------------------------------------------------------------------------- */

static bool within_limits(reader *r, int depth, const char *text)
{
    job *j = r->job;
    location where = locate(r, r->event.start_mark);
    r->text_bytes += text ? strlen(text) : 0;
    if (depth > SPEC_MOST_DEPTH)
        fail_input(j, where, "lists and maps are nested more than %d deep", SPEC_MOST_DEPTH);
    else if (++r->node_count > SPEC_MOST_NODES)
        fail_input(j, where, "the spec holds more than %d values, counting those of aliases",
                   SPEC_MOST_NODES);
    else if (r->text_bytes > SPEC_MOST_BYTES)
        fail_input(j, where, "the spec holds more than %d bytes of text, counting those of aliases",
                   SPEC_MOST_BYTES);
    else
        return true;
    return advise(j, "check that this is the file you meant, or simplify it");
}

static spec_node *copy_node(reader *r, const spec_node *original, int depth)
{
    if (!within_limits(r, depth, original->text))
        return NULL;
    spec_node *copy = node_create(r->job, original->kind, original->where, original->text);
    copy->quoted = original->quoted;
    for (size_t i = 0; i < original->count; i++) {
        r->text_bytes += original->keys ? strlen(original->keys[i]->text) : 0;
        spec_node *item = copy_node(r, original->items[i], depth + 1);
        if (!item)
            return NULL;
        node_append(r->job, copy, original->keys ? original->keys[i] : NULL, item);
    }
    return copy;
}

static spec_node *read_alias(reader *r, int depth)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    for (size_t i = r->anchor_count; i-- > 0;)
        if (strcmp(r->anchors[i].name, name) == 0)
            return copy_node(r, r->anchors[i].node, depth);
    fail_input(r->job, locate(r, r->event.start_mark), "no earlier value has the anchor %s",
               word_quote(r->job, name));
    advise(r->job, "mark a value with &NAME before *NAME repeats it, or put this text in quotes");
    return NULL;
}

static bool read_scalar(reader *r, spec_node *node)
{
    static const char *const nulls[] = {"", "~", "null", NULL};
    const char *text = (const char *)r->event.data.scalar.value;
    if (strlen(text) != r->event.data.scalar.length) {
        fail_input(r->job, node->where, "the text holds a NUL character");
        return advise(r->job, "remove it");
    }
    size_t index;
    node->text = job_copy(r->job, text, strlen(text));
    node->quoted = r->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    node->kind = !node->quoted && word_find(text, nulls, &index) ? NODE_NULL : NODE_SCALAR;
    return true;
}

static spec_node *read_node(reader *r, int depth);

static bool read_list(reader *r, spec_node *list, int depth)
{
    list->kind = NODE_LIST;
    while (next_event(r)) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        spec_node *item = read_node(r, depth + 1);
        if (!item)
            return false;
        node_append(r->job, list, NULL, item);
    }
    return false;
}

/* Maps --------------------------------------------------------------------------------------- */

/* Appends the entries that the value of a `<<` key brings: one map's, or those of a list of them.
 */
static bool merge(job *j, spec_node *map, const spec_node *value)
{
    if (value->kind != NODE_MAP && value->kind != NODE_LIST) {
        fail_input(j, value->where, "only a map can be merged with <<");
        return advise(j, "give it the alias of a map, as in '<<: *NAME'");
    }
    for (size_t i = 0; i < value->count; i++)
        if (value->kind == NODE_MAP)
            node_append(j, map, value->keys[i], value->items[i]);
        else if (!merge(j, map, value->items[i]))
            return false;
    return true;
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const spec_node *map = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = strcmp(map->keys[a]->text, map->keys[b]->text);
    return order ? order : (a > b) - (a < b);
}

/* The map's own entries come first, and may not repeat a key. A merged entry that does is dropped.
 */
static bool remove_repeats(job *j, spec_node *map, size_t own_count)
{
    size_t *order = JOB_NEW(j, size_t, map->count);
    for (size_t i = 0; i < map->count; i++)
        order[i] = i;
    qsort_r(order, map->count, sizeof *order, compare_entries, map);
    for (size_t i = 1; i < map->count; i++) {
        const spec_node *earlier = map->keys[order[i - 1]], *later = map->keys[order[i]];
        if (strcmp(earlier->text, later->text) != 0)
            continue;
        if (order[i] < own_count)
            return fail_repeated(j, later->text, earlier->where, later->where);
        map->items[order[i]] = NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++)
        if (map->items[i]) {
            map->keys[kept] = map->keys[i];
            map->items[kept++] = map->items[i];
        }
    map->count = kept;
    return true;
}

static spec_node *read_key(reader *r, int depth)
{
    spec_node *key = read_node(r, depth);
    if (key && !key->text) {
        fail_input(r->job, key->where, "a key must be a word, not a list or a map");
        advise(r->job, "write each entry as 'key: value'");
        return NULL;
    }
    if (key)
        key->kind = NODE_SCALAR;
    return key;
}

static bool read_map(reader *r, spec_node *map, int depth)
{
    map->kind = NODE_MAP;
    spec_node merged = {.kind = NODE_LIST};
    while (next_event(r)) {
        if (r->event.type == YAML_MAPPING_END_EVENT) {
            size_t own_count = map->count;
            return merge(r->job, map, &merged) && remove_repeats(r->job, map, own_count);
        }
        spec_node *key = read_key(r, depth + 1);
        spec_node *value = key && next_event(r) ? read_node(r, depth + 1) : NULL;
        if (!value)
            return false;
        if (!key->quoted && strcmp(key->text, "<<") == 0)
            node_append(r->job, &merged, NULL, value);
        else
            node_append(r->job, map, key, value);
    }
    return false;
}

/* Documents ---------------------------------------------------------------------------------- */

static bool check_tag(reader *r, const spec_node *node, const char *tag)
{
    static const char standard[] = "tag:yaml.org,2002:";
    if (!tag || strncmp(tag, standard, strlen(standard)) == 0)
        return true;
    fail_input(r->job, node->where, "a spec has no use for the tag %s", word_quote(r->job, tag));
    return advise(r->job, "remove the tag, or put the text in quotes");
}

static bool add_anchor(reader *r, const char *name, const spec_node *node)
{
    if (r->anchor_count == SPEC_MOST_ANCHORS) {
        fail_input(r->job, node->where, "the spec has more than %d anchors", SPEC_MOST_ANCHORS);
        return advise(r->job, "remove those that no alias uses");
    }
    JOB_APPEND(r->job, r->anchors, r->anchor_count, (anchor){name, node});
    return true;
}

/* Reads the node that the current event begins. An anchor counts only once its node is whole, so
 * an alias cannot form a cycle. */
static spec_node *read_node(reader *r, int depth)
{
    const yaml_event_t *e = &r->event;
    if (e->type == YAML_ALIAS_EVENT)
        return read_alias(r, depth);
    bool scalar = e->type == YAML_SCALAR_EVENT;
    /* The three kinds of event begin with the same members, so any of them gives these. */
    const char *tag = (const char *)e->data.scalar.tag;
    const char *name = (const char *)e->data.scalar.anchor;
    name = name ? job_copy(r->job, name, strlen(name)) : NULL;

    spec_node *node = node_create(r->job, NODE_NULL, locate(r, e->start_mark), NULL);
    if (!within_limits(r, depth, scalar ? (const char *)e->data.scalar.value : NULL) ||
        !check_tag(r, node, tag))
        return NULL;
    bool ok = scalar                                 ? read_scalar(r, node)
              : e->type == YAML_SEQUENCE_START_EVENT ? read_list(r, node, depth)
                                                     : read_map(r, node, depth);
    return ok && (!name || add_anchor(r, name, node)) ? node : NULL;
}

/* Empty documents, as a stray --- makes, do not count. */
static spec_node *read_stream(reader *r)
{
    spec_node *root = node_create(r->job, NODE_NULL, source_locate(&r->source, 0, 0), "");
    while (next_event(r)) {
        if (r->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (r->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        location start = locate(r, r->event.start_mark);
        spec_node *node = next_event(r) ? read_node(r, 0) : NULL;
        if (!node)
            return NULL;
        if (node->kind != NODE_NULL && root->kind != NODE_NULL) {
            fail_input(r->job, start, "a second document begins here, but a spec is only one");
            advise(r->job, "remove the ---, or give each spec a file of its own");
            return NULL;
        }
        if (node->kind != NODE_NULL)
            root = node;
    }
    return NULL;
}

spec_node *document_parse(job *j, const char *file, kgen_bytes text, size_t start)
{
    if (text.size > SPEC_MOST_BYTES) {
        fail_input(j, (location){.file = file}, "the spec is larger than the limit of %d bytes",
                   SPEC_MOST_BYTES);
        advise(j, "check that this is the file you meant");
        return NULL;
    }
    reader r = {.job = j, .source = source_create(j, file, text, start)};
    if (!yaml_parser_initialize(&r.parser)) {
        fail_syntax(&r);
        return NULL;
    }
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)r.source.text + start,
                                 text.size - start);
    spec_node *root = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return root;
}

void document_print_scalar(const char *text, FILE *out)
{
    fputc('"', out);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || strchr("\"\\\x7f", *text))
            fprintf(out, "\\x%02x", *text);
        else
            fputc(*text, out);
    fputc('"', out);
}
