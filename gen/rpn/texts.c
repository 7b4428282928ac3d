#include "gen/rpn/texts.h"

#include "gen/spec/document.h"
#include "gen/spec/source.h"

#include <string.h>

text_list texts_of(const spec *s, const char *name)
{
    const kgen_parameter *p = spec_parameter(s, name);
    if (!p || p->type != KGEN_PARAMETER_TEXTS)
        return (text_list){0};
    const spec_node *origin = s->origins ? s->origins[p - s->parameters] : NULL;
    return (text_list){(const char **)p->texts, p->count, origin ? origin->items : NULL};
}

void texts_append(job *j, text_list *list, const char *text, const spec_node *origin)
{
    if (origin) {
        size_t count = list->count;
        JOB_APPEND(j, list->origins, count, (spec_node *)origin);
    }
    JOB_APPEND(j, list->items, list->count, text);
}

void texts_store(job *j, spec *s, const char *name, const text_list *list, location where)
{
    spec_node *origin = node_create(j, NODE_LIST, where, NULL);
    origin->items = list->origins;
    origin->count = list->origins ? list->count : 0;
    spec_add(j, s,
             (kgen_parameter){name, KGEN_PARAMETER_TEXTS, true, list->count, .texts = list->items},
             origin);
}

size_t texts_find(const text_list *list, const char *text)
{
    size_t i = 0;
    while (i < list->count && strcmp(list->items[i], text) != 0)
        i++;
    return i;
}

location texts_locate(const spec *s, const text_list *list, size_t index, size_t offset)
{
    return list->origins ? scalar_locate(list->origins[index], offset)
                         : (location){.file = s->file};
}

bool texts_read(job *j, const spec_node *node, const char *what, text_list *list)
{
    if (node->kind == NODE_MAP)
        return node_mismatch(j, node, what, "a list");
    bool is_single = node->kind == NODE_SCALAR;
    for (size_t i = 0; i < (is_single ? 1 : node->count); i++) {
        const spec_node *item = is_single ? node : node->items[i];
        if (item->kind != NODE_SCALAR)
            return node_mismatch(j, item, job_format(j, "each item of %s", what), "text");
        texts_append(j, list, item->text, item);
    }
    return true;
}

bool texts_read_key(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    text_list list = {0};
    if (!texts_read(j, node, key->name, &list))
        return false;
    texts_store(j, s, key->name, &list, node->where);
    return true;
}

bool fail_syntax(job *j, location where, const char *what, const ir_syntax_error *error)
{
    fail_input(j, where, "in %s: %s", what, error->cause);
    return *error->remedy ? advise(j, "%s", error->remedy) : false;
}
