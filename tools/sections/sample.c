#include "tools/sections/sample.h"

#include "tools/verify/digest.h"

#include <math.h>

enum { RANDOM_BITS = 24 };

sentences sentences_create(job *j, size_t sentence_count, size_t word_count, size_t link_count)
{
    return (sentences){.words = JOB_NEW(j, uint32_t, word_count),
                       .word_starts = JOB_NEW(j, uint32_t, sentence_count + 1),
                       .links = JOB_NEW(j, uint32_t, 2 * link_count),
                       .link_starts = JOB_NEW(j, uint32_t, sentence_count + 1)};
}

void sentences_begin(sentences *s)
{
    s->sentence_count++;
    s->word_starts[s->sentence_count] = s->word_count;
    s->link_starts[s->sentence_count] = s->link_count;
}

void sentences_add_word(sentences *s, uint32_t word)
{
    s->words[s->word_count] = word;
    s->word_starts[s->sentence_count] = ++s->word_count;
}

void sentences_add_link(sentences *s, uint32_t one, uint32_t other)
{
    s->links[2 * (size_t)s->link_count] = one;
    s->links[2 * (size_t)s->link_count + 1] = other;
    s->link_starts[s->sentence_count] = ++s->link_count;
}

kgen_sections_batch sentences_batch(const sentences *s)
{
    return (kgen_sections_batch){s->sentence_count, s->word_count, s->link_count,
                                 .arrays = {[KGEN_SECTIONS_WORDS] = s->words,
                                            [KGEN_SECTIONS_WORD_STARTS] = s->word_starts,
                                            [KGEN_SECTIONS_LINKS] = s->links,
                                            [KGEN_SECTIONS_LINK_STARTS] = s->link_starts}};
}

size_t sentences_bytes(const sentences *s, kgen_sections_array array)
{
    const size_t counts[] = {[KGEN_SECTIONS_WORDS] = s->word_count,
                             [KGEN_SECTIONS_WORD_STARTS] = s->sentence_count + 1,
                             [KGEN_SECTIONS_LINKS] = 2 * (size_t)s->link_count,
                             [KGEN_SECTIONS_LINK_STARTS] = s->sentence_count + 1};
    return counts[array] * sizeof(uint32_t);
}

typedef struct {
    uint64_t seed, position;
    /* powers[k][b] is (vocabulary + 1)^(b / 256^(k + 1)). */
    double powers[RANDOM_BITS / 8][256];
} dice;

static uint32_t roll_bits(dice *d)
{
    return (uint32_t)((seeded_uniform(d->seed, d->position++) + 1.0) * (1 << (RANDOM_BITS - 1)));
}

static uint32_t roll(dice *d, uint32_t sides)
{
    return (uint32_t)((uint64_t)roll_bits(d) * sides >> RANDOM_BITS);
}

/* From square roots and products, which unlike pow() are rounded alike everywhere. */
static void tabulate_powers(dice *d, double base)
{
    for (size_t k = 0; k < COUNT_OF(d->powers); k++) {
        for (int halving = 0; halving < 8; halving++)
            base = sqrt(base);
        d->powers[k][0] = 1;
        for (size_t b = 1; b < 256; b++)
            d->powers[k][b] = d->powers[k][b - 1] * base;
    }
}

static uint32_t roll_zipf(dice *d)
{
    uint32_t bits = roll_bits(d);
    double power =
        d->powers[0][bits >> 16] * d->powers[1][bits >> 8 & 255] * d->powers[2][bits & 255];
    return (uint32_t)power - 1;
}

sentences sample_sentences(job *j, const sample_shape *shape)
{
    size_t count = shape->sentence_count;
    sentences s = sentences_create(j, count, count * shape->most_words,
                                   count * (shape->most_words + shape->strays));
    dice d = {.seed = shape->seed};
    tabulate_powers(&d, shape->vocabulary + 1.0);
    while (s.sentence_count < count) {
        uint32_t length = shape->least_words + roll(&d, shape->most_words - shape->least_words + 1);
        sentences_begin(&s);
        for (uint32_t i = 0; i < length; i++) {
            sentences_add_word(&s, shape->zipf ? roll_zipf(&d) : roll(&d, shape->vocabulary));
            if (i > 0 && shape->reach > 0)
                sentences_add_link(&s, i, i - 1 - roll(&d, i < shape->reach ? i : shape->reach));
        }
        for (uint32_t left = length ? roll(&d, shape->strays + 1) : 0; left > 0; left--) {
            uint32_t one = roll(&d, length);
            sentences_add_link(&s, one, roll(&d, length));
        }
    }
    return s;
}
