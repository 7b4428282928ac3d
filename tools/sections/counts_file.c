#include "tools/sections/counts_file.h"

#include "tools/formats/state.h"

#include <stdlib.h>
#include <string.h>

static const state_kind kind = {"sections", 1};

enum { RULE_LEMMA = 1, RULE_LOWER = 2, SECTIONS_A_PIECE = 1 << 16 };

/* Its connectors follow it. */
typedef struct {
    uint32_t count_low, count_high, word, connector_count;
} stored_section;

static uint32_t flags_of(word_rules rules)
{
    return (rules.lemma ? RULE_LEMMA : 0) | (rules.lower ? RULE_LOWER : 0);
}

/* Writing ---------------------------------------------------------------------------------------
 */

/* In a job of its own, or the arena would keep every piece. */
static void write_piece(state_writer *w, const tally *t, size_t first,
                        void (*fill)(FILE *stream, const tally *t, size_t first))
{
    job aside = {0};
    text_stream text;
    fill(text_open(&aside, &text), t, first);
    const char *bytes = text_close(&aside, &text);
    state_add(w, bytes, text.size);
    job_finish(&aside);
}

static void fill_words(FILE *stream, const tally *t, size_t first)
{
    for (size_t i = first; i < t->word_count; i++)
        fwrite_unlocked(t->words[i].text, strlen(t->words[i].text) + 1, 1, stream);
}

static void fill_sections(FILE *stream, const tally *t, size_t first)
{
    for (size_t i = first; i < t->section_count && i < first + SECTIONS_A_PIECE; i++) {
        const kgen_section *s = &t->sections[i];
        stored_section head = {(uint32_t)s->count, (uint32_t)(s->count >> 32), s->word,
                               s->connector_count};
        fwrite_unlocked(&head, sizeof head, 1, stream);
        fwrite_unlocked(s->connectors, sizeof *s->connectors, s->connector_count, stream);
    }
}

bool counts_write(job *j, const char *path, word_rules rules, const tally *t)
{
    state_writer w;
    uint32_t flags = flags_of(rules);
    if (!state_start(j, path, kind, &w))
        return false;
    state_add(&w, &flags, sizeof flags);
    write_piece(&w, t, 0, fill_words);
    for (size_t first = 0; first < t->section_count; first += SECTIONS_A_PIECE)
        write_piece(&w, t, first, fill_sections);
    state_finish(&w);
    return true;
}

/* Reading ---------------------------------------------------------------------------------------
 */

static bool read_rules(job *j, state_reader *r, word_rules rules)
{
    kgen_bytes piece;
    if (!state_next(j, r, &piece))
        return false;
    uint32_t flags = piece.size == sizeof flags ? *(const uint32_t *)piece.data : UINT32_MAX;
    if (flags > (RULE_LEMMA | RULE_LOWER))
        return state_fail_damaged(j, r);
    if (flags == flags_of(rules))
        return true;
    const char *word = flags & RULE_LEMMA ? "lemma" : "form";
    const char *letter_case = flags & RULE_LOWER ? "lower" : "keep";
    fail_input(j, (location){.file = r->path},
               "the state was counted with word: %s and case: %s, unlike this run", word,
               letter_case);
    return advise(j, "add --set word=%s --set case=%s, or start another state", word, letter_case);
}

/* This run's number for each of the state's words. */
typedef struct {
    uint32_t *numbers;
    size_t count;
} numbering;

static bool read_words(job *j, state_reader *r, vocabulary *v, numbering *n)
{
    kgen_bytes piece;
    if (!state_next(j, r, &piece))
        return false;
    const char *text = piece.data;
    if (!text || (piece.size > 0 && text[piece.size - 1]))
        return state_fail_damaged(j, r);
    n->numbers = malloc((piece.size / 2 + 1) * sizeof *n->numbers);
    if (!n->numbers)
        return fail_run(j, "out of memory for the state in %s", r->path);
    for (size_t at = 0; at < piece.size; at += strlen(text + at) + 1)
        if (vocabulary_number(j, v, text + at, strlen(text + at), false, &n->numbers[n->count++]))
            return state_fail_damaged(j, r);
    return true;
}

static bool translate(const numbering *n, uint32_t *connector)
{
    uint32_t word = *connector & ~KGEN_SECTIONS_RIGHT;
    if (word < n->count)
        *connector = n->numbers[word] | (*connector & KGEN_SECTIONS_RIGHT);
    return word < n->count;
}

/* Renumbers the piece where it lies. */
static bool decode(const numbering *n, char *bytes, size_t size, kgen_section *sections,
                   size_t *count)
{
    for (*count = 0; size >= sizeof(stored_section) && *count < SECTIONS_A_PIECE; ++*count) {
        stored_section *head = (stored_section *)bytes;
        uint32_t *connectors = (uint32_t *)(head + 1);
        size_t taken = sizeof *head + head->connector_count * sizeof *connectors;
        if (taken > size || !translate(n, &head->word))
            return false;
        for (uint32_t k = 0; k < head->connector_count; k++)
            if (!translate(n, &connectors[k]))
                return false;
        sections[*count] = (kgen_section){head->count_low | (uint64_t)head->count_high << 32,
                                          head->word, head->connector_count, connectors};
        bytes += taken;
        size -= taken;
    }
    return size == 0;
}

static bool read_sections(job *j, state_reader *r, const numbering *n, kgen_section *sections,
                          kgen_sections *counter)
{
    kgen_bytes piece;
    while (state_next(j, r, &piece)) {
        if (!piece.data)
            return true;
        size_t count;
        kgen_error error;
        if (!decode(n, r->piece, piece.size, sections, &count))
            return state_fail_damaged(j, r);
        kgen_status status = kgen_sections_merge(counter, sections, count, &error);
        if (status == KGEN_ERROR_ARGUMENT)
            return fail_input(j, (location){.file = r->path}, "%s", error.message);
        if (status != KGEN_OK)
            return fail_runtime(j, &error);
    }
    return false;
}

static bool read_state(job *j, state_reader *r, corpus *c)
{
    numbering n = {0};
    kgen_section *sections = malloc(SECTIONS_A_PIECE * sizeof *sections);
    bool ok = sections ? read_rules(j, r, c->rules) && read_words(j, r, &c->vocabulary, &n) &&
                             read_sections(j, r, &n, sections, c->counter)
                       : fail_run(j, "out of memory for the state in %s", r->path);
    free(sections);
    free(n.numbers);
    return ok;
}

bool counts_resume(job *j, const char *path, corpus *c, bool *exists)
{
    state_reader r;
    bool ok = state_open(j, path, kind, &r) && (!r.stream || read_state(j, &r, c));
    *exists = r.stream;
    state_close(&r);
    return ok;
}

bool counts_merge(job *j, const char *path, corpus *c)
{
    state_reader r;
    bool ok = state_open_input(j, path, kind, &r) && read_state(j, &r, c);
    state_close(&r);
    return ok;
}
