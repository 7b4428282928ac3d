#include "tools/kernel/values.h"

#include "gen/build/signature.h"
#include "gen/spec/words.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As C writes one, with any suffix, or as YAML writes .inf and .nan. A macro has the value that it
 * has in the kernel, where 010 is 8 and 0.1f is a float. */
static bool parse_literal(const char *text, bool is_macro, number *value)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    char *end;
    errno = 0;
    *value = strtoull(digits, &end, is_macro || strpbrk(digits, "xX") ? 0 : 10);
    if (!isdigit((unsigned char)*digits) || errno || end[strspn(end, "uUlL")]) {
        digits += *digits == '.' && isalpha((unsigned char)digits[1]);
        errno = 0;
        *value = strtod(digits, &end);
        if (is_macro && *end)
            *value = strtof(digits, &end);
        if (end == digits || strchr("+- ", *digits) || end[strspn(end, "fF")] ||
            (errno && isinf(*value)))
            return false;
    }
    *value = negative ? -*value : *value;
    return true;
}

bool number_read(const context *c, const spec_node *node, const char *what, number *value)
{
    if (node->kind != NODE_SCALAR)
        return node_mismatch(c->job, node, what, "a number");
    bool named = isalpha((unsigned char)*node->text) || *node->text == '_';
    const char *constant = named ? constant_text(c, node->text) : NULL;
    if (parse_literal(constant ? constant : node->text, constant != NULL, value))
        return true;
    /* 1/6 is a fraction, as everywhere in a spec. */
    double real = 0;
    int64_t whole = 0;
    bool plain = !node->text[strspn(node->text, "0123456789.,_/+-eE ")] && !strchr(node->text, ' ');
    bool ok = plain ? node_real(c->job, node, what, &real) : whole_read(c, node, what, &whole);
    *value = plain ? real : (number)whole;
    return ok;
}

typedef struct {
    job *job;
    const context *context;
    const char *what;
    const element *element;
    char *bytes;
    size_t count; /* of numbers so far */
} filler;

static bool put(filler *f, location where, number value)
{
    const element *e = f->element;
    const slot *s = &e->slots[f->count % e->slot_count];
    if (!number_fits(s->type, value)) {
        fail_input(f->job, where, "%.17Lg does not fit %s, whose type there is %s", value, f->what,
                   type_text(f->job, s->type));
        return advise(f->job, "give a value that the type holds");
    }
    number_store(s->type, value, f->bytes + f->count++ / e->slot_count * e->bytes + s->offset);
    return true;
}

static bool put_node(filler *f, const spec_node *node);

static bool put_struct(filler *f, const spec_node *map)
{
    job *j = f->job;
    const kgen_parameter *fields = f->element->fields;
    size_t first = f->count;
    if (!fields || first % f->element->slot_count)
        return node_mismatch(j, map, f->what, "numbers, or lists of them");
    const char **names = JOB_NEW(j, const char *, fields->count + 1);
    memcpy(names, fields->texts, fields->count * sizeof *names);
    for (size_t i = 0; i < fields->count; i++) {
        size_t k = 0;
        while (k < map->count && strcmp(map->keys[k]->text, names[i]) != 0)
            k++;
        if (k == map->count || map->count != fields->count) {
            fail_input(j, map->where, "this map does not have the fields of %s", f->what);
            return advise(j, "each key must be %s, and none left out", words_join(j, names));
        }
        if (map->items[k]->kind == NODE_MAP)
            return node_mismatch(j, map->items[k], names[i], "a list of its numbers, in order");
        if (!put_node(f, map->items[k]))
            return false;
    }
    return f->count - first == f->element->slot_count ||
           fail_input(j, map->where, "the struct holds %zu numbers, but %zu are given",
                      f->element->slot_count, f->count - first);
}

static bool put_node(filler *f, const spec_node *node)
{
    if (node->kind == NODE_MAP)
        return put_struct(f, node);
    number value = 0;
    if (node->kind != NODE_LIST)
        return number_read(f->context, node, f->what, &value) && put(f, node->where, value);
    for (size_t i = 0; i < node->count; i++)
        if (!put_node(f, node->items[i]))
            return false;
    return true;
}

static size_t count_scalars(const spec_node *node)
{
    size_t count = node->kind == NODE_SCALAR || node->kind == NODE_NULL;
    for (size_t i = 0; i < node->count; i++)
        count += count_scalars(node->items[i]);
    return count;
}

static bool make_room(filler *f, location where, size_t numbers, contents *read)
{
    size_t each = f->element->slot_count;
    if (numbers == 0 || numbers % each) {
        fail_input(f->job, where, "%s is given %zu numbers, but an element of it holds %zu",
                   f->what, numbers, each);
        return advise(f->job, "give one for each lane and field, and none for padding");
    }
    f->bytes = job_allocate(f->job, numbers / each, f->element->bytes);
    *read = (contents){.bytes = f->bytes, .count = numbers / each};
    return true;
}

bool contents_read(const context *c, const spec_node *node, const char *what, const element *e,
                   contents *read)
{
    filler f = {c->job, c, what, e, NULL, 0};
    size_t copies = node->kind == NODE_SCALAR ? e->slot_count : 1;
    if (!make_room(&f, node->where, copies * count_scalars(node), read))
        return false;
    read->repeats = node->kind == NODE_SCALAR;
    for (size_t i = 0; i < copies; i++)
        if (!put_node(&f, node))
            return false;
    return true;
}

bool contents_of_array(job *j, location where, const array *a, size_t row, const char *what,
                       const element *e, contents *read)
{
    filler f = {.job = j, .what = what, .element = e};
    size_t size = kgen_type_size(a->type), each = e->slot_count;
    size_t numbers = row ? a->count / row * each : a->count;
    if (!make_room(&f, where, numbers, read))
        return false;
    bool of_bytes = row && !element_is_uniform(e);
    for (size_t i = 0; i < numbers; i++) {
        const slot *s = &e->slots[i % each];
        const char *first = a->bytes + i / each * (row ? row : each) * size;
        number value = of_bytes ? number_load(s->type, first + s->offset)
                                : number_load(a->type, first + i % each * size);
        if (!put(&f, where, value))
            return false;
    }
    return true;
}
