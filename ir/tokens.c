#include "ir/tokens.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* With the no-break spaces, the thin space and the byte order mark that pasting brings along. */
static const char *const blanks[] = {" ",  "\t",     "\n",     "\r",     "\f",
                                     "\v", "\u00a0", "\u202f", "\u2009", "\ufeff"};

/* Longer ones first. */
static const char *const symbols[] = {"**", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/",
                                      "%",  "^",  "<",  ">",  "!",  "?",  ":",  "(", ")", ","};

static const char minus_remedy[] = "write the ASCII minus sign, '-'";
static const char times_remedy[] = "write '*' to multiply";
static const char bracket_remedy[] = "group with '(' and ')'";

static const struct {
    const char *spelling, *remedy;
} strays[] = {
    {"\u2212", minus_remedy},
    {"\u2010", minus_remedy},
    {"\u2011", minus_remedy},
    {"\u2013", minus_remedy},
    {"\u2014", minus_remedy},
    {"\u00d7", times_remedy},
    {"\u00b7", times_remedy},
    {"\u22c5", times_remedy},
    {"\u2217", times_remedy},
    {"\u00f7", "write '/' to divide"},
    {"\u00b2", "write '^2'"},
    {"\u00b3", "write '^3'"},
    {"\u221a", "write sqrt(x)"},
    {"\u2264", "write '<='"},
    {"\u2265", "write '>='"},
    {"\u2260", "write '!='"},
    {"=", "write '==' to compare; a formula has no left-hand side"},
    {"&", "write '&&' for and"},
    {"|", "write '||' for or, and abs(x) for a magnitude"},
    {"`", "end the name with another '`'"},
    {";", "separate arguments with ','"},
    {"[", bracket_remedy},
    {"]", bracket_remedy},
    {"{", bracket_remedy},
    {"}", bracket_remedy},
};

/* The length of `start` if the text begins with it, else 0. */
static size_t match(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

static size_t match_any(const char *text, const char *const *starts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count && !length; i++)
        length = match(text, starts[i]);
    return length;
}

static size_t blank_length(const char *text)
{
    return match_any(text, blanks, COUNT(blanks));
}

static ir_token scan_stray(const char *text)
{
    for (size_t i = 0; i < COUNT(strays); i++)
        if (match(text, strays[i].spelling))
            return (ir_token){TOKEN_STRAY, text, strlen(strays[i].spelling), strays[i].remedy};
    return (ir_token){TOKEN_STRAY, text, 1, NULL};
}

static size_t digit_count(const char *text)
{
    return strspn(text, "0123456789");
}

static size_t number_length(const char *text)
{
    size_t length = digit_count(text);
    if (text[length] == '.' && (length || digit_count(text + 1)))
        length += 1 + digit_count(text + length + 1);
    if (length && tolower((unsigned char)text[length]) == 'e') {
        const size_t digits = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        if (digit_count(text + digits))
            length = digits + digit_count(text + digits);
    }
    return length;
}

/* Names may be in any script: what is not ASCII is a letter unless it is known to be none. They may
 * hold dots, and between backticks anything. */
static size_t name_length(const char *text)
{
    if (*text == '`') {
        const size_t inside = strcspn(text + 1, "`\n");
        return inside && text[inside + 1] == '`' ? inside + 2 : 0;
    }
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_' ||
           (*at == '.' && at > text && isalnum((unsigned char)at[1])) ||
           (!isascii(*at) && !blank_length(at) && !scan_stray(at).remedy))
        at++;
    return (size_t)(at - text);
}

ir_token ir_scan(const char *text)
{
    while (blank_length(text))
        text += blank_length(text);
    if (!*text)
        return (ir_token){TOKEN_END, text, 0, NULL};
    if (number_length(text))
        return (ir_token){TOKEN_NUMBER, text, number_length(text), NULL};
    if (name_length(text))
        return (ir_token){TOKEN_NAME, text, name_length(text), NULL};
    const size_t length = match_any(text, symbols, COUNT(symbols));
    return length ? (ir_token){TOKEN_SYMBOL, text, length, NULL} : scan_stray(text);
}

ir_token ir_token_after(ir_token token)
{
    return ir_scan(token.start + token.length);
}

bool ir_token_is(ir_token token, const char *spelling)
{
    return (token.length == 0 || *token.start == *spelling) &&
           strncmp(token.start, spelling, token.length) == 0 && !spelling[token.length];
}

bool ir_token_is_in_any_case(ir_token token, const char *spelling)
{
    return strncasecmp(token.start, spelling, token.length) == 0 && !spelling[token.length];
}

ir_quotation ir_quote(ir_token token)
{
    ir_quotation quotation;
    const size_t room = sizeof quotation.text - sizeof "...";
    size_t length = token.length < room ? token.length : room;
    while (length && length < token.length && (token.start[length] & 0xc0) == 0x80)
        length--;
    if (iscntrl((unsigned char)token.start[0]))
        snprintf(quotation.text, sizeof quotation.text, "\\x%02x", (unsigned char)token.start[0]);
    else
        snprintf(quotation.text, sizeof quotation.text, "%.*s%s", (int)length, token.start,
                 length < token.length ? "..." : "");
    return quotation;
}
