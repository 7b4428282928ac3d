#include "tools/sections/tally.h"

#include <stdlib.h>
#include <string.h>

/* At the end a sign would pass for a connector's. At the start these begin a formula or a quoted
 * cell. Usually the word is its own escape. */
static const char *escape(job *j, const char *word)
{
    size_t length = strlen(word);
    bool marks_first = strchr("+-=@\"", word[0]), marks_last = strchr("+-", word[length - 1]);
    if (!marks_first && !marks_last && !strpbrk(word, " \\"))
        return word;
    char *escaped = job_allocate(j, 2 * length + 1, 1), *at = escaped;
    for (size_t i = 0; i < length; i++) {
        if (word[i] == ' ' || word[i] == '\\' || (i == 0 && marks_first) ||
            (i + 1 == length && marks_last))
            *at++ = '\\';
        *at++ = (char)(word[i] == ' ' ? 's' : word[i]);
    }
    return escaped;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(((const tally_word *)left)->escaped, ((const tally_word *)right)->escaped);
}

static int compare_numbers(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    return *a < *b ? -1 : *a > *b;
}

static const char *text_of(const tally_word *words, uint32_t connector)
{
    return words[connector & ~KGEN_SECTIONS_RIGHT].escaped;
}

static char sign_of(uint32_t connector)
{
    return connector & KGEN_SECTIONS_RIGHT ? '+' : '-';
}

/* Bytewise, each word followed by its sign. */
static int compare_connectors(const tally_word *words, uint32_t one, uint32_t other)
{
    const char *texts[] = {text_of(words, one), text_of(words, other)};
    char signs[] = {sign_of(one), sign_of(other)};
    for (;;) {
        unsigned char next[2];
        for (int k = 0; k < 2; k++) {
            next[k] = (unsigned char)(*texts[k] ? *texts[k] : signs[k]);
            if (*texts[k])
                texts[k]++;
            else
                signs[k] = '\0';
        }
        if (next[0] != next[1] || !next[0])
            return next[0] - next[1];
    }
}

/* An escaped word has no byte as low as a space, so this is the order of the rows' bytes. */
static int compare_sections(const void *left, const void *right, void *words)
{
    const kgen_section *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->word != b->word)
        return a->word < b->word ? -1 : 1;
    for (uint32_t k = 0; k < a->connector_count && k < b->connector_count; k++)
        if (a->connectors[k] != b->connectors[k])
            return compare_connectors(words, a->connectors[k], b->connectors[k]);
    return compare_numbers(&a->connector_count, &b->connector_count);
}

/* The exported connectors are ours to change. */
static void renumber(kgen_section *section, const uint32_t *ranks)
{
    uint32_t *connectors = (uint32_t *)section->connectors;
    section->word = ranks[section->word];
    for (uint32_t k = 0; k < section->connector_count; k++)
        connectors[k] =
            ranks[connectors[k] & ~KGEN_SECTIONS_RIGHT] | (connectors[k] & KGEN_SECTIONS_RIGHT);
    qsort(connectors, section->connector_count, sizeof *connectors, compare_numbers);
}

bool tally_take(job *j, kgen_sections *counter, const vocabulary *v, tally *t)
{
    kgen_error error;
    *t = (tally){JOB_NEW(j, tally_word, v->word_count), v->word_count, NULL, 0};
    if (kgen_sections_export(counter, &t->sections, &t->section_count, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    for (uint32_t i = 0; i < t->word_count; i++)
        t->words[i] = (tally_word){v->words[i], escape(j, v->words[i]), i};
    qsort(t->words, t->word_count, sizeof *t->words, compare_words);
    uint32_t *ranks = JOB_NEW(j, uint32_t, t->word_count);
    for (uint32_t i = 0; i < t->word_count; i++)
        ranks[t->words[i].number] = i;
    for (size_t i = 0; i < t->section_count; i++)
        renumber(&t->sections[i], ranks);
    qsort_r(t->sections, t->section_count, sizeof *t->sections, compare_sections, t->words);
    return true;
}

typedef struct {
    FILE *stream;
    digest *digest;
    uint64_t position;
} sink;

static void put(sink *s, const char *text)
{
    size_t size = strlen(text);
    if (s->stream)
        fwrite_unlocked(text, 1, size, s->stream);
    if (s->digest)
        digest_add_bytes(s->digest, "tsv", s->position, text, size);
    s->position += size;
}

void tally_write(const tally *t, size_t rows, FILE *stream, digest *d)
{
    sink s = {.stream = stream};
    s.digest = d;
    char count[24];
    put(&s, "count\tword\tconnectors\n");
    for (const kgen_section *row = t->sections; row < t->sections + rows; row++) {
        if (row == t->sections || row->count != row[-1].count)
            snprintf(count, sizeof count, "%" PRIu64 "\t", row->count);
        put(&s, count);
        put(&s, t->words[row->word].escaped);
        put(&s, "\t");
        for (uint32_t k = 0; k < row->connector_count; k++) {
            put(&s, text_of(t->words, row->connectors[k]));
            put(&s, (char[]){sign_of(row->connectors[k]), k + 1 < row->connector_count ? ' ' : '\n',
                             '\0'});
        }
    }
}
