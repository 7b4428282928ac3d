#include "tools/formats/conllu.h"

#include "gen/spec/words.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { ID, FORM, LEMMA, HEAD = 6, COLUMNS = 10 };
enum { PIECE_BYTES = 1 << 17 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define COLUMN_NAMES "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"

bool conllu_open(job *j, input *in, conllu_reader *r)
{
    char *buffer = malloc(CONLLU_MOST_LINE_BYTES + PIECE_BYTES);
    *r = (conllu_reader){in, buffer, buffer, buffer, .line = 0};
    return buffer || fail_run(j, "out of memory for %s", in->name);
}

void conllu_close(conllu_reader *r)
{
    free(r->buffer);
}

static location at_line(const conllu_reader *r, uint64_t line)
{
    return (location){.file = r->in->name, .line = line <= INT_MAX ? (int)line : 0};
}

location conllu_where(const conllu_reader *r)
{
    return at_line(r, r->line);
}

/* Lines -----------------------------------------------------------------------------------------
 */

/* Files that were joined may differ in their line ends. A last CR waits for what follows it. */
static void replace_lone_returns(char *at, const char *end)
{
    for (; (at = memchr(at, '\r', (size_t)(end - at))) && at + 1 < end; at++)
        if (at[1] != '\n')
            *at = '\n';
}

static bool check_length(job *j, const conllu_reader *r, size_t bytes)
{
    if (bytes <= CONLLU_MOST_LINE_BYTES)
        return true;
    fail_input(j, at_line(r, r->line + 1), "the line is longer than the limit of %d bytes",
               CONLLU_MOST_LINE_BYTES);
    return advise(j, "check that this is CoNLL-U, which has a line for each word");
}

static bool refill(job *j, conllu_reader *r)
{
    size_t kept = (size_t)(r->end - r->at), count;
    if (!check_length(j, r, kept))
        return false;
    r->at = memmove(r->buffer, r->at, kept);
    if (!input_read_text(j, r->in, r->at + kept, PIECE_BYTES, &count))
        return false;
    r->end = r->at + kept + count;
    r->bytes_read += count;
    r->drained = count == 0;
    replace_lone_returns(r->at, r->end);
    return true;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static conllu_field trimmed(conllu_field f)
{
    while (f.size > 0 && is_blank(f.bytes[f.size - 1]))
        f.size--;
    while (f.size > 0 && is_blank(f.bytes[0]))
        f = (conllu_field){f.bytes + 1, f.size - 1};
    return f;
}

/* line->bytes is NULL at the end. Files that were joined may have a mark on any line. */
static bool next_line(job *j, conllu_reader *r, conllu_field *line)
{
    char *stop;
    while (!(stop = memchr(r->at, '\n', (size_t)(r->end - r->at))) && !r->drained)
        if (!refill(j, r))
            return false;
    *line = (conllu_field){r->at < r->end ? r->at : NULL, (size_t)((stop ? stop : r->end) - r->at)};
    if (!check_length(j, r, line->size))
        return false;
    r->at = stop ? stop + 1 : r->end;
    r->line++;
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (line->bytes && line->size >= mark && memcmp(line->bytes, BYTE_ORDER_MARK, mark) == 0)
        *line = (conllu_field){line->bytes + mark, line->size - mark};
    return true;
}

/* Fields ----------------------------------------------------------------------------------------
 */

static const char *quoted(job *j, conllu_field f)
{
    return word_quote(j, job_copy(j, f.bytes, f.size));
}

static bool split(job *j, const conllu_reader *r, conllu_field line, conllu_field fields[COLUMNS])
{
    const char *at = line.bytes, *end = at + line.size;
    size_t count = 0;
    while (at && count < COLUMNS) {
        const char *tab = memchr(at, '\t', (size_t)(end - at));
        fields[count++] = (conllu_field){at, (size_t)((tab ? tab : end) - at)};
        at = tab ? tab + 1 : NULL;
    }
    if (count == COLUMNS && (!at || trimmed((conllu_field){at, (size_t)(end - at)}).size == 0))
        return true;
    if (count == 1) {
        fail_input(j, conllu_where(r), "the line has no tabs, and is no comment: %s",
                   quoted(j, trimmed(line)));
        return advise(j, "separate a word's 10 columns with tabs, and begin other lines with #");
    }
    fail_input(j, conllu_where(r), "the line has %s%zu columns, but CoNLL-U has 10",
               at ? "more than " : "", count);
    return advise(j, "they are " COLUMN_NAMES ", with _ for a missing value");
}

/* Takes the digits from the front of the field. Too many give UINT32_MAX. */
static bool take_number(conllu_field *f, uint32_t *value)
{
    size_t digits = 0;
    for (*value = 0; digits < f->size && f->bytes[digits] >= '0' && f->bytes[digits] <= '9';
         digits++)
        *value = *value < 1 << 28 ? 10 * *value + (uint32_t)(f->bytes[digits] - '0') : UINT32_MAX;
    *f = (conllu_field){f->bytes + digits, f->size - digits};
    return digits > 0;
}

/* Leaves 0 for a multiword token, 1-2, or an empty node, 8.1. */
static bool read_id(job *j, const conllu_reader *r, conllu_field field, uint32_t *id)
{
    conllu_field rest = trimmed(field);
    bool has_number = take_number(&rest, id);
    if (has_number && rest.size == 0 && *id > 0)
        return true;
    if (has_number && rest.size > 0 && (rest.bytes[0] == '-' || rest.bytes[0] == '.')) {
        rest = (conllu_field){rest.bytes + 1, rest.size - 1};
        bool whole = take_number(&rest, id) && rest.size == 0 && *id > 0;
        *id = 0;
        if (whole)
            return true;
    }
    fail_input(j, conllu_where(r), "the ID is %s", quoted(j, field));
    return advise(j, "an ID is a number from 1, a range such as 1-2, or an empty node such as 8.1; "
                     "begin a header with #");
}

static bool read_head(job *j, const conllu_reader *r, conllu_field field, uint32_t *head)
{
    conllu_field rest = trimmed(field);
    if (take_number(&rest, head) && rest.size == 0 && *head <= CONLLU_MOST_SENTENCE_WORDS)
        return true;
    fail_input(j, conllu_where(r), "the head is %s, which is no word of its sentence",
               quoted(j, field));
    return advise(j,
                  "column 7 holds the ID of the word's head, or 0; parse the text if it has none");
}

/* Sentences -------------------------------------------------------------------------------------
 */

static bool end_sentence(job *j, conllu_reader *r)
{
    if (r->farthest_head > r->last_id) {
        fail_input(j, at_line(r, r->farthest_line),
                   "the head is %u, but its sentence ends at word %u", r->farthest_head,
                   r->last_id);
        return advise(j, "correct column 7, or check that the file was not cut short");
    }
    r->farthest_head = r->last_id = 0;
    return true;
}

/* The numbering alone divides sentences, so blank lines may be lost or doubled. */
static bool follow(job *j, conllu_reader *r, const conllu_word *word)
{
    if (word->id == 1 && !end_sentence(j, r))
        return false;
    if (word->id != r->last_id + 1) {
        fail_input(j, conllu_where(r), "the ID is %u where %u is due", word->id, r->last_id + 1);
        return advise(j, "number the words of each sentence from 1, and leave none out");
    }
    if (word->id > CONLLU_MOST_SENTENCE_WORDS) {
        fail_input(j, conllu_where(r), "the sentence is longer than the limit of %d words",
                   CONLLU_MOST_SENTENCE_WORDS);
        return advise(j, "divide the text into sentences");
    }
    r->last_id = word->id;
    if (word->head > r->farthest_head) {
        r->farthest_head = word->head;
        r->farthest_line = r->line;
    }
    return true;
}

bool conllu_next(job *j, conllu_reader *r, conllu_word *word)
{
    conllu_field line, fields[COLUMNS] = {0};
    for (word->id = 0; word->id == 0;) {
        if (!next_line(j, r, &line))
            return false;
        if (!line.bytes)
            return end_sentence(j, r);
        conllu_field text = trimmed(line);
        if (text.size > 0 && text.bytes[0] != '#' &&
            !(split(j, r, line, fields) && read_id(j, r, fields[ID], &word->id)))
            return false;
    }
    word->form = fields[FORM];
    word->lemma = fields[LEMMA];
    return read_head(j, r, fields[HEAD], &word->head) && follow(j, r, word);
}
