#include "tools/sim/ptx/forms.h"

#include <assert.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static const ptx_type types[] = {
    {"b32", 32, PTX_BITS, false},     {"u32", 32, PTX_UNSIGNED, false},
    {"s32", 32, PTX_SIGNED, false},   {"f32", 32, PTX_REAL, false},
    {"b64", 64, PTX_BITS, false},     {"u64", 64, PTX_UNSIGNED, false},
    {"s64", 64, PTX_SIGNED, false},   {"f64", 64, PTX_REAL, false},
    {"b16", 16, PTX_BITS, false},     {"u16", 16, PTX_UNSIGNED, false},
    {"s16", 16, PTX_SIGNED, false},   {"f16", 16, PTX_REAL, false},
    {"b8", 8, PTX_BITS, false},       {"u8", 8, PTX_UNSIGNED, false},
    {"s8", 8, PTX_SIGNED, false},     {"pred", 1, PTX_PREDICATE, false},
    {"f16x2", 32, PTX_REAL, true},    {"s16x2", 32, PTX_SIGNED, true},
    {"u16x2", 32, PTX_UNSIGNED, true}};

static bool is(const char *name, size_t length, const char *word)
{
    return *name == *word && strncmp(name, word, length) == 0 && !word[length];
}

const ptx_type *ptx_find_type(const char *name, size_t length)
{
    for (const ptx_type *type = types; type < types + COUNT_OF(types); type++)
        if (is(name, length, type->name))
            return type;
    return NULL;
}

ptx_space ptx_find_space(const char *name, size_t length)
{
    static const char *const names[] = {[PTX_GLOBAL] = "global",
                                        [PTX_SHARED] = "shared",
                                        [PTX_LOCAL] = "local",
                                        [PTX_CONST] = "const",
                                        [PTX_PARAM] = "param"};
    for (ptx_space space = PTX_GLOBAL; space < COUNT_OF(names); space++)
        if (is(name, length, names[space]))
            return space;
    return PTX_GENERIC;
}

static const ptx_type *type_of(ptx_kind kind, unsigned bits)
{
    const ptx_type *type = types;
    while (type->kind != kind || type->bits != bits)
        type++;
    return type;
}

const ptx_type *ptx_operand_type(const ptx_form *form, char letter)
{
    switch (letter) {
    case 't':
        return form->type;
    case 'f':
        return form->first_type;
    case 'x':
        return type_of(form->type->kind, form->type->bits * 2);
    case 'h':
        return type_of(form->type->kind, form->type->bits / 2);
    case 'u':
        return type_of(PTX_UNSIGNED, 32);
    case 'p':
    case 'c':
        return type_of(PTX_PREDICATE, 1);
    default:
        return type_of(PTX_UNSIGNED, 64);
    }
}

/* Other modifiers only choose the row. */
static void apply_modifier(ptx_form *form, const char *name, size_t length)
{
    static const struct {
        const char *real, *integer;
        int mode;
    } roundings[] = {{"rn", "rni", FE_TONEAREST},
                     {"rz", "rzi", FE_TOWARDZERO},
                     {"rm", "rmi", FE_DOWNWARD},
                     {"rp", "rpi", FE_UPWARD}};
    for (size_t i = 0; i < COUNT_OF(roundings); i++) {
        form->to_integer |= is(name, length, roundings[i].integer);
        if (is(name, length, roundings[i].real) || is(name, length, roundings[i].integer))
            form->rounding = roundings[i].mode;
    }
    const ptx_type *type = ptx_find_type(name, length);
    if (type)
        form->type = type;
    if (!form->first_type)
        form->first_type = type;
    if (form->space == PTX_GENERIC)
        form->space = ptx_find_space(name, length);
    if (is(name, length, "v2") || is(name, length, "v4"))
        form->elements = (unsigned)(name[1] - '0');
    form->flush |= is(name, length, "ftz");
    form->saturate |= is(name, length, "sat");
    form->ordered |= is(name, length, "volatile") || is(name, length, "relaxed") ||
                     is(name, length, "acquire") || is(name, length, "release");
}

static ptx_form make_form(const ptx_row *row, const char *mnemonic)
{
    ptx_form form = {.row = row, .rounding = FE_TONEAREST, .elements = 1};
    assert(strlen(mnemonic) < sizeof form.mnemonic);
    memcpy(form.mnemonic, mnemonic, strlen(mnemonic) + 1);
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        apply_modifier(&form, dot + 1, strcspn(dot + 1, "."));

    static const char *const vectors[] = {[1] = "t", [2] = "{t,t}", [4] = "{t,t,t,t}"};
    char *end = form.syntax;
    for (const char *letter = row->syntax; *letter; letter++)
        if (*letter == 'v')
            end = stpcpy(end, vectors[form.elements]);
        else
            *end++ = *letter;
    return form;
}

/* The ',' or '}' that ends the alternative which starts here. */
static const char *end_of_alternative(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != ',' && *at != '}'); at++)
        depth += (*at == '{') - (*at == '}');
    return at;
}

static void expand(job *j, ptx_forms *list, const ptx_row *row, const char *pattern)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        JOB_APPEND(j, list->forms, list->count, make_form(row, pattern));
        return;
    }
    const char *close = open;
    while (*close != '}')
        close = end_of_alternative(close + 1);
    for (const char *before = open, *after; before != close; before = after) {
        after = end_of_alternative(before + 1);
        char chosen[256];
        assert(strlen(pattern) < sizeof chosen);
        char *end = mempcpy(chosen, pattern, (size_t)(open - pattern));
        stpcpy(mempcpy(end, before + 1, (size_t)(after - before - 1)), close + 1);
        expand(j, list, row, chosen);
    }
}

static int compare_spellings(const ptx_form *a, const ptx_form *b)
{
    int order = strcmp(a->mnemonic, b->mnemonic);
    return order ? order : strcmp(a->syntax, b->syntax);
}

/* Only rows of one table overlap. */
static int compare_forms(const void *left, const void *right)
{
    const ptx_form *a = left, *b = right;
    int order = compare_spellings(a, b);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

ptx_forms ptx_list_forms(job *j)
{
    static const ptx_row *const tables[] = {ptx_integer_rows, ptx_real_rows,   ptx_approximate_rows,
                                            ptx_convert_rows, ptx_memory_rows, ptx_collective_rows,
                                            ptx_control_rows};
    ptx_forms all = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const ptx_row *row = tables[i]; row->pattern; row++)
            expand(j, &all, row, row->pattern);
    assert(all.forms);
    qsort(all.forms, all.count, sizeof *all.forms, compare_forms);

    size_t kept = 1;
    for (size_t i = 1; i < all.count; i++)
        if (compare_spellings(&all.forms[kept - 1], &all.forms[i]) != 0)
            all.forms[kept++] = all.forms[i];
    return (ptx_forms){all.forms, kept};
}

const ptx_form *ptx_find_form(const ptx_forms *forms, const char *mnemonic, size_t length)
{
    size_t low = 0;
    for (size_t high = forms->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strncmp(forms->forms[middle].mnemonic, mnemonic, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < forms->count && is(mnemonic, length, forms->forms[low].mnemonic);
    return found ? &forms->forms[low] : NULL;
}
