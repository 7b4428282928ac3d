#include "ir/opcodes/names.h"
#include "ir/opcodes/opcode.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
    uint32_t index;
    bool has_namesake; /* another variable differs from it only in letter case */
} variable;

struct rpn_names {
    bool is_open;
    variable **items; /* each is followed by its text */
    size_t count, capacity;
    void *exactly, *in_any_case; /* trees */
};

static int compare_exactly(const void *first, const void *second)
{
    const variable *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->text, b->text, a->length);
}

static int compare_in_any_case(const void *first, const void *second)
{
    const variable *a = first, *b = second;
    return rpn_compare_word(a->text, a->length, b->text, b->length);
}

rpn_names *rpn_names_create(bool is_open)
{
    rpn_names *names = calloc(1, sizeof *names);
    if (names)
        names->is_open = is_open;
    return names;
}

static void leave(void *item)
{
    (void)item;
}

void rpn_names_destroy(rpn_names *names)
{
    if (!names)
        return;
    tdestroy(names->exactly, leave);
    tdestroy(names->in_any_case, leave);
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free((void *)names->items);
    free(names);
}

bool rpn_names_add_word(rpn_names *names, const char *word, size_t length)
{
    if (names->count == names->capacity) {
        const size_t capacity = 2 * names->capacity + 16;
        void *items = reallocarray((void *)names->items, capacity, sizeof(variable *));
        if (!items)
            return false;
        names->items = (variable **)items;
        names->capacity = capacity;
    }
    variable *added = calloc(1, sizeof *added + length + 1);
    if (!added)
        return false;
    *added = (variable){memcpy(added + 1, word, length), length, (uint32_t)names->count, false};
    names->items[names->count++] = added;
    variable **first = (variable **)tsearch(added, &names->in_any_case, compare_in_any_case);
    if (first && compare_exactly(*first, added) != 0)
        (*first)->has_namesake = true;
    return first && tsearch(added, &names->exactly, compare_exactly);
}

bool rpn_names_add(rpn_names *names, const char *name)
{
    return rpn_names_add_word(names, name, strlen(name));
}

size_t rpn_names_count(const rpn_names *names)
{
    return names->count;
}

const char *rpn_names_at(const rpn_names *names, size_t index)
{
    return names->items[index]->text;
}

bool rpn_names_are_open(const rpn_names *names)
{
    return names->is_open;
}

bool rpn_names_find(const rpn_names *names, const char *name, size_t length, uint32_t *index)
{
    const variable key = {.text = name, .length = length};
    variable **found = (variable **)tfind(&key, &names->exactly, compare_exactly);
    if (found)
        *index = (*found)->index;
    return found != NULL;
}

int rpn_names_match(const rpn_names *names, const char *word, size_t length, uint32_t *index)
{
    const variable key = {.text = word, .length = length};
    variable **found = (variable **)tfind(&key, &names->in_any_case, compare_in_any_case);
    if (!found)
        return 0;
    *index = (*found)->index;
    return 1 + (*found)->has_namesake;
}
