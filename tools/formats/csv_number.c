#include "tools/formats/csv_number.h"

#include "gen/support/job.h"
#include "tools/formats/decimal.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

/* What spreadsheets and word processors put for a minus, a space and an apostrophe. */
static const struct {
    const char *written;
    char plain;
} look_alikes[] = {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2019", '\''}};

static const struct {
    const char *word;
    float value;
} words[] = {{"nan", NAN}, {"inf", INFINITY}, {"infinity", INFINITY}};

static void make_plain(const char *cell, char *plain)
{
    char *end = plain;
    while (*cell) {
        char c = *cell;
        size_t length = 1;
        for (size_t i = 0; c & 0x80 && i < COUNT_OF(look_alikes); i++)
            if (strncmp(cell, look_alikes[i].written, strlen(look_alikes[i].written)) == 0) {
                c = look_alikes[i].plain;
                length = strlen(look_alikes[i].written);
            }
        cell += length;
        if (c != ' ' || end > plain)
            *end++ = c;
    }
    while (end > plain && end[-1] == ' ')
        end--;
    *end = '\0';
}

/* One to three digits, then groups of exactly three, each after the same separator. */
static bool read_grouped(const char *text, char mark, float *value)
{
    size_t sign = *text == '-' || *text == '+', leading = strspn(text + sign, DIGITS);
    const char *at = text + sign + leading;
    char separator = *at;
    if (leading < 1 || leading > 3 || text[sign] == '0' || !separator || separator == mark ||
        !strchr(".,' ", separator))
        return false;
    char joined[DECIMAL_LONGEST_INPUT + 1], *end = mempcpy(joined, text, sign + leading);
    for (; *at == separator && strspn(at + 1, DIGITS) == 3; at += 4)
        end = mempcpy(end, at + 1, 3);
    memcpy(end, at, strlen(at) + 1);
    return !strpbrk(at, "eE") && decimal_parse(joined, mark, value);
}

static bool read_with(const char *text, char mark, float *value)
{
    if (decimal_parse(text, mark, value) || read_grouped(text, mark, value))
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text + (*text == '-' || *text == '+'), words[i].word) == 0) {
            *value = *text == '-' ? -words[i].value : words[i].value;
            return true;
        }
    return false;
}

cell_readings cell_read(const char *cell)
{
    cell_readings r = {0};
    char plain[DECIMAL_LONGEST_INPUT + 1];
    if (strnlen(cell, sizeof plain) == sizeof plain)
        return r;
    make_plain(cell, plain);
    r.with_point = read_with(plain, '.', &r.point_value);
    r.with_comma = read_with(plain, ',', &r.comma_value);
    if (r.with_point && r.with_comma)
        r.mark = plain[strcspn(plain, ".,")];
    return r;
}
