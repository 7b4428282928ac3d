#include "gen/spec/slips.h"

#include "gen/spec/words.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

static const char *lookalike_in(const char *text)
{
    static const char quotes[] = "replace the curly quotes with straight ones: \"";
    static const char dash[] = "replace the typographic dash with a plain minus: -";
    static const char wide[] = "replace the full-width characters with plain ones";
    static const struct {
        const char *character, *remedy;
    } lookalikes[] = {
        {"\u201c", quotes},
        {"\u201d", quotes},
        {"\u201e", quotes},
        {"\u2018", quotes},
        {"\u2019", quotes},
        {"\u2212", dash},
        {"\u2013", dash},
        {"\u2014", dash},
        {"\u00a0", "replace the no-break space with a plain one"},
        {"\u200b", "remove the invisible zero-width space"},
        {"\ufeff", "remove the invisible byte order mark"},
        {"\u3000", wide},
        {"\xef\xbc", wide}, /* how U+FF00 to U+FF3F begin */
        {"\xef\xbd", wide}, /* and U+FF40 to U+FF7F */
    };
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (strstr(text, lookalikes[i].character))
            return lookalikes[i].remedy;
    return NULL;
}

const char *slip_in_characters(const char *text)
{
    const char *remedy = lookalike_in(text);
    if (remedy)
        return remedy;
    if (strchr(text, '#') || strstr(text, "//"))
        return "a comment begins with a space and #";
    if (*text && strchr(",;", text[strlen(text) - 1]))
        return "remove the separator at the end";
    return NULL;
}

static size_t key_length(const char *text)
{
    size_t length = 0;
    if (isalpha((unsigned char)*text))
        while (isalnum((unsigned char)text[length]) ||
               (text[length] && strchr("_.+-", text[length])))
            length++;
    return length;
}

const char *slip_in_entry(job *j, const char *text)
{
    int length = (int)key_length(text);
    if (length == 0)
        return NULL;
    const char *sign = text + length + strspn(text + length, " \t");
    if (*sign == ':' && sign[1] && !isspace((unsigned char)sign[1]))
        return job_format(j, "put a space after the colon: '%.*s: ...'", length, text);
    if (*sign == '=')
        return job_format(j, "write a colon in place of the equals sign: '%.*s: ...'", length,
                          text);
    return NULL;
}

const char *slip_in_number(const char *text)
{
    if (!strpbrk(text, DIGITS) || text[strspn(text, DIGITS "+-eE.,' ")])
        return NULL;
    return strpbrk(text, ".,' ")
               ? "write decimals with a point, and thousands with no separator or with _: 0.5, "
                 "30000, 30_000"
               : NULL;
}

/* The list that a scalar such as 128x128 stands for, if it has that length. */
static const char *intended_list(job *j, const char *written, size_t length)
{
    text_stream text;
    FILE *stream = text_open(j, &text);
    size_t count = 0;
    bool numbers = true;
    char *rest = job_format(j, "%s", written);
    for (char *word; (word = strtok_r(rest, " \txX*,;()\u00d7", &rest)); count++) {
        numbers = numbers && !word[strspn(word, DIGITS "+-eE./_")];
        fprintf(stream, "%s%s", count ? ", " : "", word);
    }
    const char *items = text_close(j, &text);
    return numbers && count == length ? job_format(j, "write it as [%s]", items) : NULL;
}

static bool splits_number(const spec_node *left, const spec_node *right)
{
    return right->text && isdigit((unsigned char)*right->text) && !strchr(left->text, '.') &&
           right->where.column == left->where.column + (int)strlen(left->text) + 1;
}

const char *slip_in_list(job *j, const spec_node *node, size_t length)
{
    if (node->kind == NODE_LIST && node->count == 1)
        node = node->items[0];
    if (node->kind == NODE_SCALAR)
        return intended_list(j, node->text, length);
    if (node->kind != NODE_LIST || node->count <= length)
        return NULL;
    size_t tight_commas = 0;
    for (size_t i = 0; i + 1 < node->count; i++) {
        const spec_node *item = node->items[i];
        if (item->kind != NODE_SCALAR || item->quoted)
            continue;
        if (strchr(item->text, '(') && !strchr(item->text, ')'))
            return "put a formula that holds a comma in quotes";
        tight_commas += splits_number(item, node->items[i + 1]);
    }
    return tight_commas == node->count - length
               ? "a comma separates values; write decimals with a point: 0.5"
               : NULL;
}

/* `text` has no comment, and `margin` says whether it is without indentation. */
static const char *slip_in_form(job *j, const char *text, bool margin)
{
    if (strncmp(text, "```", 3) == 0)
        return "remove the code fence, ```, here and at the end";
    const char *remedy = lookalike_in(text);
    if (!remedy)
        remedy = slip_in_entry(j, text);
    bool prose = margin && isalpha((unsigned char)*text) && !strchr(text, ':');
    if (!remedy && (prose || *text == ';' || strncmp(text, "//", 2) == 0))
        return "put a colon after a key, and begin a title or a comment with #";
    return remedy;
}

static bool slip_in_line(job *j, const source *s, size_t line)
{
    const char *start = s->lines[line] + (line == 0 ? s->start : 0);
    const char *text = job_copy(j, start, strcspn(start, "#\r\n"));
    size_t indent = strspn(text, " ");
    location where = source_locate(s, line, indent);
    if (text[indent] == '\t') {
        fail_input(j, where, "YAML does not allow a tab as indentation");
        advise(j, "indent with spaces");
        return true;
    }
    const char *remedy = slip_in_form(j, text + indent, indent == 0 && s->start == 0);
    if (remedy) {
        fail_input(j, where, "this line is not of the form 'key: value'");
        advise(j, "%s", remedy);
    }
    return remedy;
}

bool slip_in_lines(job *j, const source *s, size_t first, size_t last)
{
    for (size_t line = first; line <= last && line < s->line_count; line++)
        if (slip_in_line(j, s, line))
            return true;
    return false;
}

bool fail_repeated(job *j, const char *key, location first, location second)
{
    fail_input(j, second, "the key %s is given twice", word_quote(j, key));
    return advise(j, "keep either this one or the one on line %d", first.line);
}

bool fail_unknown_key(job *j, const spec_node *key, const char *word, const char *place)
{
    fail_input(j, key->where, "unknown key %s in %s", word_quote(j, word), place);
    const char *remedy = slip_in_characters(key->text);
    if (!remedy)
        remedy = slip_in_entry(j, key->text);
    return remedy ? advise(j, "%s", remedy) : false;
}
