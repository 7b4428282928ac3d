/* The sections suite. Its corpora are small enough for the simulators. */
#include "tools/sections/drop_in.h"
#include "tools/sections/sections.h"

#include <stdlib.h>
#include <string.h>

#define RIGHT(word) (KGEN_SECTIONS_RIGHT | (word))
#define LIST(...)      \
    (const uint32_t[]) \
    {                  \
        __VA_ARGS__    \
    }
#define LENGTH(...) COUNT_OF((LIST(__VA_ARGS__)))
#define SECTION(count, word, ...) {count, word, LENGTH(__VA_ARGS__), LIST(__VA_ARGS__)}

/* A case's sentences, their counts by the oracle, and a counter that has not seen them yet. */
typedef struct {
    trial *trial;
    sentences sentences;
    oracle oracle;
    kgen_sections *counter;
    kgen_error error;
} setting;

typedef struct corpus_case {
    sentences (*make)(job *j, const struct corpus_case *c);
    bool (*check)(setting *s, const struct corpus_case *c);
    uint32_t times; /* that the sentences are added */
    kgen_sections_config config;
    sample_shape shape;
    /* Sentences written out, and what is due for them in the order of first appearance. */
    const char *written;
    const kgen_section *due;
    size_t due_count;
    uint64_t first_disjuncts[2];
} corpus_case;

/* Sentences -------------------------------------------------------------------------------------
 */

static sentences sampled(job *j, const corpus_case *c)
{
    return sample_sentences(j, &c->shape);
}

/* "10 20 0-1;" is a sentence of two words and a link. */
static sentences written(job *j, const corpus_case *c)
{
    size_t most = strlen(c->written);
    sentences s = sentences_create(j, most, most, most);
    for (char *at = job_format(j, "%s", c->written); *at; at++)
        for (sentences_begin(&s); *at != ';';) {
            uint32_t number = (uint32_t)strtoul(at, &at, 10);
            if (*at == '-')
                sentences_add_link(&s, number, (uint32_t)strtoul(at + 1, &at, 10));
            else
                sentences_add_word(&s, number);
        }
    return s;
}

/* Three stars of 500 links. The last differs from the others only in its highest connector. */
static sentences stars(job *j, const corpus_case *c)
{
    (void)c;
    enum { STARS = 3, LINKS = 500, HUB = 200 };
    sentences s = sentences_create(j, STARS, STARS * (LINKS + 1), STARS * LINKS);
    for (uint32_t star = 0; star < STARS; star++) {
        sentences_begin(&s);
        for (uint32_t i = 0; i <= LINKS; i++) {
            sentences_add_word(&s, i < LINKS ? i * 37 % 401 : 1000 + star / 2);
            if (i != HUB)
                sentences_add_link(&s, star ? HUB : i, star ? i : HUB);
        }
    }
    return s;
}

/* A short sentence, then two as long as any may be, with links from end to end. */
static sentences longest(job *j, const corpus_case *c)
{
    (void)c;
    enum { SHORT = 3, LONG = 65536 };
    sentences s = sentences_create(j, 3, SHORT + 2 * LONG, 3);
    for (uint32_t length = SHORT; s.sentence_count < 3; length = LONG) {
        sentences_begin(&s);
        for (uint32_t i = 0; i < length; i++)
            sentences_add_word(&s, i);
        sentences_add_link(&s, 0, length == SHORT ? 1 : length - 1);
    }
    return s;
}

/* Checks ----------------------------------------------------------------------------------------
 */

static bool succeeds(setting *s, kgen_status status)
{
    return status == KGEN_OK || fail_runtime(s->trial->job, &s->error);
}

static kgen_status add(setting *s, const sentences *some)
{
    kgen_sections_batch batch = sentences_batch(some);
    return kgen_sections_add(s->counter, &batch, &s->error);
}

static bool holds(setting *s, uint64_t times)
{
    return oracle_check(s->trial->job, &s->oracle, times, s->counter, &s->trial->digest);
}

static bool counts(setting *s, const corpus_case *c)
{
    for (uint32_t i = 0; i < c->times; i++)
        if (!succeeds(s, add(s, &s->sentences)))
            return false;
    return holds(s, c->times);
}

static bool both_count(setting *s, const corpus_case *c)
{
    return counts(s, c) && drop_in_check(s->trial, &s->sentences, &s->oracle, c->times, 0);
}

/* The table stands in for the oracle with the drop-in, and is looked up in our own counter. */
static bool both_give_the_table(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    s->trial->judge = "sections that the case states";
    kgen_section *found = job_copy(j, c->due, c->due_count * sizeof *found);
    oracle stated = {.sections = job_copy(j, found, c->due_count * sizeof *found),
                     .distinct = c->due_count};
    if (!counts(s, c) ||
        !succeeds(s, kgen_sections_look_up(s->counter, found, c->due_count, &s->error)))
        return false;
    if (kgen_sections_describe(s->counter).distinct != c->due_count)
        return fail_run(j, "there are not exactly %zu sections", c->due_count);
    for (size_t i = 0; i < c->due_count; i++) {
        if (found[i].count != c->times * c->due[i].count)
            return fail_run(j, "section %zu has the count %" PRIu64, i, found[i].count);
        if (i < COUNT_OF(c->first_disjuncts) && c->first_disjuncts[i] &&
            drop_in_disjunct(&found[i]) != c->first_disjuncts[i])
            return fail_run(j, "section %zu does not hash to its published disjunct", i);
    }
    return drop_in_check(s->trial, &s->sentences, &stated, c->times, 0);
}

/* Takes sentences from `first` up to `end`. */
static sentences slice(job *j, const sentences *all, uint32_t first, uint32_t end)
{
    sentences part = sentences_create(j, end - first, 0, 0);
    part.words = all->words + all->word_starts[first];
    part.links = all->links + 2 * (size_t)all->link_starts[first];
    for (uint32_t i = first; i <= end; i++) {
        part.word_count = part.word_starts[i - first] =
            all->word_starts[i] - all->word_starts[first];
        part.link_count = part.link_starts[i - first] =
            all->link_starts[i] - all->link_starts[first];
    }
    part.sentence_count = end - first;
    return part;
}

/* Adds a few sentences at a time to a table that starts empty, until it refuses. */
static bool add_in_slices(setting *s, uint32_t *taken)
{
    enum { SLICE = 10 };
    for (*taken = 0; *taken < s->sentences.sentence_count; *taken += SLICE) {
        sentences part = slice(s->trial->job, &s->sentences, *taken, *taken + SLICE);
        kgen_status status = add(s, &part);
        if (status != KGEN_OK)
            return status == KGEN_ERROR_MEMORY || succeeds(s, status);
    }
    return true;
}

static bool grows(setting *s, const corpus_case *c)
{
    uint32_t taken;
    for (uint32_t i = 0; i < c->times; i++)
        if (!add_in_slices(s, &taken))
            return false;
    return holds(s, c->times);
}

/* After a batch that brought nothing new, the next takes another kernel. It must find room for new
 * keys too. */
static bool returns(setting *s, const corpus_case *c)
{
    (void)c;
    uint32_t count = s->sentences.sentence_count;
    sentences head = slice(s->trial->job, &s->sentences, 0, count / 8);
    sentences tail = slice(s->trial->job, &s->sentences, count / 8, count);
    const sentences *batches[] = {&head, &head, &tail, &tail, &s->sentences};
    for (size_t i = 0; i < COUNT_OF(batches); i++)
        if (!succeeds(s, add(s, batches[i])))
            return false;
    return holds(s, 3);
}

/* One number of the batch is changed in turn. The message must name the first item at fault. */
static bool names_faults(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    sentences *all = &s->sentences;
    uint32_t last = all->sentence_count - 1;
    const struct {
        uint32_t *number, value;
        const char *subject;
        uint32_t index;
    } faults[] = {
        {&all->word_starts[0], 1, "sentence", 0},
        {&all->link_starts[0], 1, "sentence", 0},
        {&all->word_starts[5], all->word_starts[4] - 1, "sentence", 4},
        {&all->link_starts[290], all->link_starts[289] - 1, "sentence", 289},
        {&all->word_starts[last + 1], all->word_count - 1, "sentence", last},
        {&all->link_starts[last + 1], all->link_count - 1, "sentence", last},
        {&all->links[0], all->word_starts[1], "link", 0},
        {&all->links[2 * 1000 + 1], c->shape.most_words, "link", 1000},
        {&all->words[0], KGEN_SECTIONS_RIGHT, "word", 0},
        {&all->words[1100], UINT32_MAX, "word", 1100},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *due = job_format(j, "%s %u of", faults[i].subject, faults[i].index);
        uint32_t sound = *faults[i].number;
        *faults[i].number = faults[i].value;
        kgen_status status = add(s, all);
        *faults[i].number = sound;
        if (status != KGEN_ERROR_ARGUMENT || !strstr(s->error.message, due))
            return fail_run(j, "a fault in %s the batch gave: %s", due,
                            status ? s->error.message : "no error");
    }
    return counts(s, c);
}

static bool refuses_one_word_more(setting *s, const corpus_case *c)
{
    s->sentences.word_starts[1]--;
    kgen_status status = add(s, &s->sentences);
    s->sentences.word_starts[1]++;
    return status == KGEN_ERROR_ARGUMENT
               ? counts(s, c)
               : fail_run(s->trial->job, "a sentence that is too long was not refused");
}

static bool refuses_and_keeps(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    uint32_t taken;
    if (!add_in_slices(s, &taken))
        return false;
    if (taken == 0 || taken == s->sentences.sentence_count ||
        kgen_sections_describe(s->counter).peak_device_bytes > c->config.max_device_bytes)
        return fail_run(j, "the table took %u sentences, and did not stop at its limit", taken);
    sentences kept = slice(j, &s->sentences, 0, taken);
    s->oracle = oracle_count(j, &kept);
    return holds(s, 1);
}

/* The counts end just past a multiple of 2^32, so the last addition carries. */
static bool merges(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    size_t count = s->oracle.distinct;
    kgen_section *twice = JOB_NEW(j, kgen_section, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        twice[i] = s->oracle.sections[i % count];
        twice[i].count *= i < count ? INT32_MAX : INT32_MAX + 1u;
    }
    if (!succeeds(s, kgen_sections_merge(s->counter, twice, 2 * count, &s->error)) ||
        !succeeds(s, add(s, &s->sentences)) || !holds(s, 1ull << 32))
        return false;
    for (size_t i = count; i < 2 * count; i++)
        twice[i].word += c->shape.vocabulary;
    if (!succeeds(s, kgen_sections_look_up(s->counter, twice, 2 * count, &s->error)))
        return false;
    for (size_t i = 0; i < 2 * count; i++)
        if (twice[i].count != (i < count ? s->oracle.sections[i].count << 32 : 0))
            return fail_run(j, "section %zu is looked up as %" PRIu64, i, twice[i].count);
    return true;
}

/* Ours refuses the whole batch. The drop-in passes over the link, and says so. */
static bool meets_a_stray_link(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    const corpus_case faulty = {.written = job_format(j, "%s 7 8 0-2 4000000000-1;", c->written)};
    sentences with_stray = written(j, &faulty);
    if (!succeeds(s, add(s, &s->sentences)))
        return false;
    if (add(s, &with_stray) != KGEN_ERROR_ARGUMENT)
        return fail_run(j, "a link that leaves its sentence was not refused");
    return holds(s, 1) &&
           drop_in_check(s->trial, &with_stray, &s->oracle, 1, DROP_IN_LINKS_IGNORED);
}

/* Each link of a sentence that is not the last strays in turn, by one word, from either end. */
static bool meets_each_stray_link(setting *s, const corpus_case *c)
{
    job *j = s->trial->job;
    static const char *const links[] = {"0-3 0-1 1-2", "0-1 3-1 1-2", "0-1 1-2 2-3"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const corpus_case faulty = {.written =
                                        job_format(j, "10 20 30 %s; 1 2 3 4 0-3;", links[i])};
        sentences with_stray = written(j, &faulty);
        if (add(s, &with_stray) != KGEN_ERROR_ARGUMENT)
            return fail_run(j, "a stray among the links %s was not refused", links[i]);
        if (!drop_in_check(s->trial, &with_stray, &s->oracle, 1, DROP_IN_LINKS_IGNORED))
            return false;
    }
    return counts(s, c);
}

static bool run_case(trial *t, const void *data)
{
    const corpus_case *c = data;
    setting s = {.trial = t, .sentences = c->make(t->job, c)};
    s.oracle = oracle_count(t->job, &s.sentences);
    t->judge = "an integer oracle";
    bool ok = succeeds(&s, kgen_sections_create(t->bench->stream, t->bench->program, &c->config,
                                                &s.counter, &s.error)) &&
              c->check(&s, c);
    kgen_sections_destroy(s.counter);
    return ok;
}

static bool run_random(trial *t, const void *data)
{
    (void)data;
    static bool (*const checks[])(setting *, const corpus_case *) = {both_count, grows, merges};
    corpus_case c = {sampled, .shape.seed = draw_word(t)};
    c.check = checks[draw_whole(t, 0, COUNT_OF(checks) - 1)];
    c.times = draw_whole(t, 1, 2);
    c.shape.most_words = 1 + draw_size(t, 150);
    c.shape.least_words = draw_whole(t, 2, c.shape.most_words);
    c.shape.sentence_count = 10 * draw_size(t, 300 / c.shape.most_words);
    c.shape.vocabulary = draw_size(t, 1 << 16);
    c.shape.zipf = draw_one_in(t, 2);
    c.shape.reach = draw_size(t, 40);
    c.shape.strays = draw_size(t, 64) - 1;
    c.config.dropped_hash_bits = draw_whole(t, 0, 26);
    return run_case(t, &c);
}

/* Cases -----------------------------------------------------------------------------------------
 */

#define CHAIN "10 20 30 0-1 1-2;"
#define CHAIN_SECTIONS SECTION(1, 10, RIGHT(20)), SECTION(1, 20, 10, RIGHT(30)), SECTION(1, 30, 20)

static const kgen_section chain[] = {CHAIN_SECTIONS};
static const kgen_section star[] = {SECTION(1, 100, RIGHT(102)), SECTION(1, 101, RIGHT(102)),
                                    SECTION(1, 102, 100, 101, RIGHT(103), RIGHT(104)),
                                    SECTION(1, 103, 102), SECTION(1, 104, 102)};
static const kgen_section two[] = {CHAIN_SECTIONS, SECTION(1, 40, RIGHT(50), RIGHT(60)),
                                   SECTION(1, 50, 40), SECTION(1, 60, 40)};
static const kgen_section uneven[] = {CHAIN_SECTIONS, SECTION(2, 1, RIGHT(2)), SECTION(2, 2, 1)};
static const kgen_section odd[] = {SECTION(1, 5, 5, RIGHT(0), RIGHT(0)), SECTION(1, 0, 5, 5),
                                   SECTION(1, INT32_MAX, INT32_MAX)};

#define CASE(name, ...)                            \
    {                                              \
        name, NULL, run_case, &(const corpus_case) \
        {                                          \
            __VA_ARGS__                            \
        }                                          \
    }
#define STATED(count, text, table)                                          \
    written, both_give_the_table, count, .written = (text), .due = (table), \
        .due_count = COUNT_OF(table)
/* Sentences, their least and most words, vocabulary, whether Zipf, reach, strays and seed. */
#define SHAPE(...) .shape = {__VA_ARGS__}

static const verify_case cases[] = {
    CASE("chain", STATED(1, CHAIN, chain),
         .first_disjuncts = {0xaf63a44c86018d64, 0x085b8b07b50e7a1a}),
    CASE("star", STATED(1, "100 101 102 103 104 2-0 2-1 2-3 2-4;", star)),
    CASE("two sentences", STATED(1, CHAIN "40 50 60 0-1 0-2;", two)),
    CASE("the same parse twice", STATED(2, CHAIN, chain)),
    CASE("reading back", STATED(2, "1 2 0-1;" CHAIN "1 2 1-0;", uneven)),
    CASE("1000 chains", sampled, both_count, 1, SHAPE(1000, 10, 20, 500, false, 1, 0, 42)),
    CASE("loops, repeats and lone words", STATED(1, "9;;5 9 0 0-0 0-2 2-0;2147483647 0-0;;", odd)),
    CASE("any graph", sampled, both_count, 1, SHAPE(200, 0, 12, 6, false, 0, 40, 1)),
    CASE("sentences longer than a tile", sampled, counts, 1,
         SHAPE(3, 1300, 2600, 50, true, 2000, 0, 2)),
    CASE("hot keys", sampled, counts, 2, SHAPE(1100, 16, 16, 4, true, 3, 0, 3)),
    CASE("one key", sampled, both_count, 1, SHAPE(600, 2, 2, 1, false, 1, 0, 4)),
    CASE("a word with 500 links", stars, both_count, 1, .written = NULL),
    CASE("every hash the same", sampled, counts, 2, {.dropped_hash_bits = 32},
         SHAPE(30, 2, 9, 3, false, 3, 1, 5)),
    CASE("sixteen hashes", sampled, merges, 1, {.dropped_hash_bits = 28},
         SHAPE(60, 2, 16, 20, true, 3, 0, 6)),
    CASE("a full table grows", sampled, grows, 2, SHAPE(200, 8, 24, 1000, true, 3, 0, 7)),
    CASE("a full table loses nothing", sampled, refuses_and_keeps, 1, {.max_device_bytes = 100000},
         SHAPE(400, 8, 24, 1000, true, 3, 0, 8)),
    CASE("counts beyond 32 bits", sampled, merges, 1, SHAPE(200, 16, 16, 30, true, 3, 0, 9)),
    CASE("a link that leaves its sentence", written, meets_a_stray_link, 1, .written = CHAIN),
    CASE("a stray link in each place", written, meets_each_stray_link, 1,
         .written = CHAIN "1 2 3 4 0-3;"),
    CASE("each fault of a batch", sampled, names_faults, 1, SHAPE(300, 5, 9, 50, true, 3, 0, 10)),
    CASE("the longest sentence", longest, refuses_one_word_more, 1, .written = NULL),
    CASE("new keys after repeats, one hash", sampled, returns, 1, {.dropped_hash_bits = 32},
         SHAPE(64, 2, 4, 4, false, 2, 1, 15)),
    CASE("new keys after repeats", sampled, returns, 1, SHAPE(480, 2, 30, 12, true, 9, 6, 11)),
    CASE("new keys after repeats, few hashes", sampled, returns, 1, {.dropped_hash_bits = 25},
         SHAPE(64, 2, 24, 3, false, 20, 12, 12)),
    CASE("long keys that differ late", sampled, returns, 1, {.dropped_hash_bits = 28},
         SHAPE(48, 2, 5, 2, false, 3, 60, 13)),
    CASE("merging long keys", sampled, merges, 1, {.dropped_hash_bits = 24},
         SHAPE(100, 2, 8, 3, false, 3, 40, 14)),
};

static const preset_variant variants[] = {
    {"sections-small-pool", 0, {"drop_in={sections: 100, slots: 128}"}},
};

static const verify_case random_cases[] = {{"random corpus", NULL, run_random, NULL}};

const verify_suite sections_verify_suite = {
    cases, COUNT_OF(cases), variants, COUNT_OF(variants), random_cases, COUNT_OF(random_cases)};
