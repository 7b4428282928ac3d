#include "tools/sections/oracle.h"

#include <stdlib.h>
#include <string.h>

static uint64_t fingerprint(const kgen_section *s)
{
    uint64_t hash = s->word;
    for (uint32_t k = 0; k < s->connector_count; k++)
        hash = ((hash << 27 | hash >> 37) + 1) * 0xd6e8feb86659fd93 + s->connectors[k];
    return (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
}

static size_t connector_bytes(const kgen_section *s)
{
    return s->connector_count * sizeof *s->connectors;
}

static uint32_t *find(const oracle *o, const kgen_section *s)
{
    size_t at = fingerprint(s) % o->index_size;
    for (; o->index[at]; at = (at + 1) % o->index_size) {
        const kgen_section *held = &o->sections[o->index[at] - 1];
        if (held->word == s->word && held->connector_count == s->connector_count &&
            memcmp(held->connectors, s->connectors, connector_bytes(s)) == 0)
            break;
    }
    return &o->index[at];
}

static int compare_ends(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return *a > *b ? 1 : -(*a < *b);
}

/* The ends of a sentence's links, each a word's position above its connector, in order. */
static size_t list_ends(const sentences *s, size_t sentence, uint64_t *ends)
{
    const uint32_t *words = s->words + s->word_starts[sentence];
    size_t count = 0;
    for (size_t link = s->link_starts[sentence]; link < s->link_starts[sentence + 1]; link++)
        for (size_t side = 0; side < 2; side++) {
            uint32_t own = s->links[2 * link + side], partner = s->links[2 * link + 1 - side];
            if (own != partner || side == 0)
                ends[count++] = (uint64_t)own << 32 | words[partner] |
                                (partner > own ? KGEN_SECTIONS_RIGHT : 0);
        }
    qsort(ends, count, sizeof *ends, compare_ends);
    return count;
}

oracle oracle_count(job *j, const sentences *s)
{
    oracle o = {.sections = JOB_NEW(j, kgen_section, s->word_count),
                .index_size = 2 * (size_t)s->word_count + 1};
    o.index = JOB_NEW(j, uint32_t, o.index_size);
    uint32_t *connectors = JOB_NEW(j, uint32_t, 2 * (size_t)s->link_count);
    uint64_t *ends = JOB_NEW(j, uint64_t, 2 * (size_t)s->link_count);
    for (size_t sentence = 0; sentence < s->sentence_count; sentence++)
        for (size_t count = list_ends(s, sentence, ends), k = 0; k < count; o.total++) {
            uint64_t position = ends[k] >> 32;
            kgen_section section = {0, s->words[s->word_starts[sentence] + position], 0,
                                    connectors};
            for (; k < count && ends[k] >> 32 == position; k++)
                connectors[section.connector_count++] = (uint32_t)ends[k];
            uint32_t *place = find(&o, &section);
            if (!*place) {
                o.sections[o.distinct] = section;
                *place = (uint32_t)++o.distinct;
                connectors += section.connector_count;
            }
            o.sections[*place - 1].count++;
        }
    return o;
}

static bool compare(job *j, const oracle *o, uint64_t times, const kgen_section *found,
                    size_t count, digest *d)
{
    bool *seen = JOB_NEW(j, bool, o->distinct + 1);
    for (const kgen_section *s = found; s < found + count; s++) {
        uint32_t place = *find(o, s);
        uint64_t due = place && !seen[place] ? times * o->sections[place - 1].count : 0;
        if (s->count != due || due == 0)
            return fail_run(j,
                            "a section of word %u with %u connectors has the count %" PRIu64
                            ", where %" PRIu64 " is due",
                            s->word, s->connector_count, s->count, due);
        seen[place] = true;
        uint64_t row[] = {s->count, fingerprint(s)};
        digest_add_bytes(d, "sections", (uint64_t)place * sizeof row, row, sizeof row);
    }
    return count == o->distinct ||
           fail_run(j, "%zu sections were exported, but there are %zu", count, o->distinct);
}

bool oracle_check(job *j, const oracle *o, uint64_t times, kgen_sections *counter, digest *d)
{
    kgen_section *found;
    size_t count;
    kgen_error error;
    if (kgen_sections_export(counter, &found, &count, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    bool ok = compare(j, o, times, found, count, d);
    free(found);
    uint64_t total = kgen_sections_describe(counter).total;
    return ok && (total == times * o->total ||
                  fail_run(j, "the total is %" PRIu64 ", but %" PRIu64 " words are linked", total,
                           times * o->total));
}
