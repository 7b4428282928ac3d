#include "gen/spec/words.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_WORD = 64, SHORTEST_ABBREVIATION = 3 };

static bool letter_matches(char typed, char known)
{
    return tolower((unsigned char)typed) == tolower((unsigned char)known) ||
           (typed == '-' && known == '_');
}

static size_t matching_letters(const char *typed, const char *known)
{
    size_t count = 0;
    while (typed[count] && letter_matches(typed[count], known[count]))
        count++;
    return count;
}

bool word_matches(const char *typed, const char *known)
{
    size_t count = matching_letters(typed, known);
    return !typed[count] && !known[count];
}

bool word_find(const char *typed, const char *const *words, size_t *index)
{
    for (*index = 0; words[*index]; ++*index)
        if (word_matches(typed, words[*index]))
            return true;
    return false;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The insertions, deletions, replacements and swaps of neighbours that turn one into the other. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t rows = strnlen(typed, LONGEST_WORD), columns = strnlen(known, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t r = 0; r <= rows; r++)
        for (size_t c = 0; c <= columns; c++) {
            if (r == 0 || c == 0) {
                cost[r][c] = r + c;
                continue;
            }
            cost[r][c] = smaller(smaller(cost[r - 1][c], cost[r][c - 1]) + 1,
                                 cost[r - 1][c - 1] + !letter_matches(typed[r - 1], known[c - 1]));
            if (r > 1 && c > 1 && letter_matches(typed[r - 1], known[c - 2]) &&
                letter_matches(typed[r - 2], known[c - 1]))
                cost[r][c] = smaller(cost[r][c], cost[r - 2][c - 2] + 1);
        }
    return cost[rows][columns];
}

const char *word_nearest(const char *typed, const char *const *words)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *words; words++) {
        size_t distance = edit_distance(typed, *words);
        size_t shared = matching_letters(typed, *words);
        bool one_begins_other =
            shared >= SHORTEST_ABBREVIATION && (!typed[shared] || !(*words)[shared]);
        if (distance < least && (one_begins_other || distance <= (strlen(*words) + 1) / 3)) {
            nearest = *words;
            least = distance;
        }
    }
    return nearest;
}

const char *words_join(job *j, const char *const *words)
{
    text_stream text;
    FILE *stream = text_open(j, &text);
    for (size_t i = 0; words[i]; i++)
        fprintf(stream, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    return text_close(j, &text);
}

bool advise_nearest(job *j, const char *typed, const char *const *words)
{
    const char *nearest = word_nearest(typed, words);
    if (nearest)
        return advise(j, "did you mean '%s'?", nearest);
    return advise(j, "use %s", words_join(j, words));
}

const char *word_quote(job *j, const char *typed)
{
    size_t length = smaller(strcspn(typed, "\r\n"), LONGEST_WORD);
    while (length > 0 && (typed[length] & 0xc0) == 0x80) /* inside a UTF-8 character */
        length--;
    return job_format(j, "'%.*s%s'", (int)length, typed, typed[length] ? "..." : "");
}

bool option_choose(job *j, const char *option, const char *typed, const char *const *words,
                   size_t *index)
{
    if (!typed || word_find(typed, words, index))
        return true;
    fail_input(j, NOWHERE, "%s cannot be %s", option, word_quote(j, typed));
    return advise(j, "use %s", words_join(j, words));
}
