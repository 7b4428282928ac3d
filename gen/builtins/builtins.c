#include "gen/builtins/builtins.h"

#include "gen/builtins/names.h"
#include "gen/builtins/tokens.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    source_token *words;
    size_t count;
} vocabulary;

static int compare_words(const void *first, const void *second)
{
    const source_token *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->text, b->text, a->length);
}

static void sort_words(vocabulary *v)
{
    if (v->count > 0)
        qsort(v->words, v->count, sizeof *v->words, compare_words);
}

static bool has_word(const vocabulary *v, const char *text, size_t length)
{
    const source_token key = {.text = text, .length = length};
    return v->count > 0 && bsearch(&key, v->words, v->count, sizeof key, compare_words);
}

/* Whether ## can make the name from the source's words, and from numbers, which a schedule may
 * define. */
static bool can_paste(const vocabulary *v, const char *name)
{
    const size_t length = strlen(name);
    uint64_t ends = 1; /* bit n: the first n characters can be made; no name has 64 */
    for (size_t start = 0; start < length; start++)
        for (size_t n = 1; ends >> start & 1 && start + n <= length; n++)
            if (n <= strspn(name + start, "0123456789") || has_word(v, name + start, n))
                ends |= UINT64_C(1) << (start + n);
    return ends >> length;
}

/* Leaves the built-ins that the source can spell at the front of the list, and counts them. */
static size_t keep_mentioned(job *j, const char *source, builtin *list, size_t count)
{
    vocabulary v = {0};
    bool pastes = false;
    for (source_token t = {.text = source}; source_token_next(&t);) {
        pastes = pastes || strncmp(t.text, "##", 2) == 0;
        if (*t.text == '_' || isalnum((unsigned char)*t.text))
            JOB_APPEND(j, v.words, v.count, t);
    }
    sort_words(&v);
    size_t kept = 0;
    for (const builtin *b = list; b < list + count; b++)
        if (pastes ? can_paste(&v, b->name) : has_word(&v, b->name, strlen(b->name)))
            list[kept++] = *b;
    return kept;
}

/* Where a token stands, by those before it that are in no directive. */
typedef struct {
    size_t depth; /* of brackets of any kind */
    bool in_initialiser, in_kernel, in_enum;
    source_token previous;
} place;

/* The keyword, or a macro such as KERNEL that stands for it. */
static bool says_kernel(source_token t)
{
    for (size_t i = 0; i + strlen("kernel") <= t.length; i++)
        if (strncasecmp(t.text + i, "kernel", strlen("kernel")) == 0)
            return true;
    return false;
}

static void pass(place *p, source_token t)
{
    if (strchr("([{", *t.text))
        p->depth++;
    else if (strchr(")]}", *t.text) && p->depth > 0)
        p->depth--;
    if (p->depth == 0) {
        const bool ends = *t.text == ';' || *t.text == '}';
        p->in_initialiser = !ends && *t.text != ',' && (p->in_initialiser || *t.text == '=');
        p->in_kernel = !ends && (p->in_kernel || says_kernel(t));
        p->in_enum = !ends && (p->in_enum || source_token_is(t, "enum"));
    }
    p->previous = t;
}

static bool precedes_parenthesis(source_token t)
{
    return source_token_next(&t) && *t.text == '(';
}

/* Whether a word here may declare a variable, a type or an enumerator outside all functions. Tags
 * clash with nothing. */
static bool is_outer(const place *p)
{
    if (!p->previous.text)
        return false;
    if (p->depth == 1 && p->in_enum)
        return strchr("{,", *p->previous.text);
    return p->depth == 0 && !p->in_initialiser && !source_token_is(p->previous, "struct") &&
           !source_token_is(p->previous, "union") && !source_token_is(p->previous, "enum");
}

static vocabulary outer_names(job *j, const char *source)
{
    vocabulary v = {0};
    place p = {0};
    for (source_token t = {.text = source}; source_token_next(&t);) {
        if (t.in_directive)
            continue;
        if (is_outer(&p) && !precedes_parenthesis(t))
            JOB_APPEND(j, v.words, v.count, t);
        pass(&p, t);
    }
    sort_words(&v);
    return v;
}

/* The macro takes arguments, so that a variable or a member may have the name. An outer one would
 * still clash with the driver's declarations, and is renamed. */
static void print_macro(job *j, const char *name, const vocabulary *outer, FILE *out)
{
    const char *called = name;
    fprintf(out, "#undef %s\n", name);
    if (has_word(outer, name, strlen(name))) {
        called = job_format(j, BUILTINS_RENAMED "%s", name);
        fprintf(out, "#define %s %s\n", name, called);
    }
    fprintf(out, "#define %s(rest...) kgen_cl_%s(rest)\n", called, name);
}

/* The macros come last, so that the library itself still reaches the driver's fma and sqrt. */
const char *builtins_front(job *j, const char *source)
{
    size_t count;
    builtin *list = builtins_list(j, &count);
    count = keep_mentioned(j, source, list, count);

    text_stream text;
    FILE *out = text_open(j, &text);
    fputs("#include \"builtins/builtins.h\"\n", out);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(list[i].header, list[i - 1].header) != 0)
            fprintf(out, "#include \"builtins/%s.h\"\n", list[i].header);
    fputs("\n/* The built-in functions that the source below names. */\n", out);
    for (const builtin *b = list; b < list + count; b++)
        if (b->definition)
            fprintf(out, "%s\n", b->definition);
    const vocabulary outer = outer_names(j, source);
    for (const builtin *b = list; b < list + count; b++)
        print_macro(j, b->name, &outer, out);
    return text_close(j, &text);
}

static bool declares_function(const place *p, source_token name)
{
    const bool follows_type = p->previous.text && !strchr(";}", *p->previous.text);
    return p->depth == 0 && !p->in_initialiser && follows_type && precedes_parenthesis(name);
}

/* Or C's name for it, such as expf: NVIDIA's OpenCL takes any function of that name for C's own. */
static bool names_builtin(const vocabulary *names, source_token t)
{
    return has_word(names, t.text, t.length) ||
           (t.text[t.length - 1] == 'f' && has_word(names, t.text, t.length - 1));
}

const char *builtins_mark_own(job *j, const char *source)
{
    size_t count;
    const builtin *list = builtins_list(j, &count);
    vocabulary names = {JOB_NEW(j, source_token, count), count};
    for (size_t i = 0; i < count; i++)
        names.words[i] = (source_token){.text = list[i].name, .length = strlen(list[i].name)};
    sort_words(&names);

    text_stream text;
    FILE *out = text_open(j, &text);
    place p = {0};
    const char *copied = source;
    for (source_token t = {.text = source}; source_token_next(&t);) {
        if (t.in_directive)
            continue;
        if (declares_function(&p, t) && names_builtin(&names, t)) {
            const bool is_kernel =
                p.in_kernel && (source_token_is(p.previous, "void") || *p.previous.text == ')');
            fwrite(copied, 1, (size_t)(t.text - copied), out);
            fprintf(out, is_kernel ? "(%.*s)" : "KGEN_OWN %.*s", (int)t.length, t.text);
            copied = t.text + t.length;
        }
        pass(&p, t);
    }
    fputs(copied, out);
    return text_close(j, &text);
}
