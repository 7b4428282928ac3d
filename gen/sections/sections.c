/* Counting has no arithmetic to derive, so this generator fixes capacities and a schedule. */
#include "gen/sections/sections.h"

#include "templates/sections/layout.h"

#include <inttypes.h>

static const char *const columns[] = {"form", "lemma", NULL};
static const char *const letter_cases[] = {"keep", "lower", NULL};

#define INTEGER(key, usual, low, high, is_compiled, text) \
    {.name = (key),                                       \
     .type = KEY_INTEGER,                                 \
     .fallback = (usual),                                 \
     .least = (low),                                      \
     .most = (high),                                      \
     .compiled = (is_compiled),                           \
     .help = (text)}

static const spec_key keys[] = {
    {.name = "word",
     .type = KEY_CHOICE,
     .fallback = "form",
     .choices = columns,
     .help = "the column of a treebank that gives a word"},
    {.name = "case",
     .type = KEY_CHOICE,
     .fallback = "keep",
     .choices = letter_cases,
     .help = "whether words are put in lower case"},
    INTEGER("min_count", "1", 1, 0x1p53, false, "rarer sections are left out of the table"),
    INTEGER("batch_words", "1048576", 1, 0x1p27, false, "words that go to the device at a time"),
    INTEGER("max_device_bytes", "0", 0, 0x1p53, false, "a limit on the counts' memory; 0 for none"),
    INTEGER("sample.words", "1048576", 16, 0x1p28, false, "words that `kgen bench` counts"),
    INTEGER("sample.vocabulary", "100000", 1, 0x1p24, false, "different words among them"),
    INTEGER("sample.seed", "1", 0, UINT32_MAX, false, "chooses them, and their links"),
    INTEGER("drop_in.sections", "1048576", 1, 0x1p29, true, "SECTION_CAPACITY, the drop-in's pool"),
    INTEGER("drop_in.slots", "2097152", 1, 0x1p31, true, "SECTION_HT_CAPACITY, its table"),
    INTEGER("schedule.tile_items", "0", 0, 1024, true, "work-items that extract a tile of words"),
    INTEGER("schedule.words_per_item", "0", 0, 16, true, "words of a tile for each of them"),
    INTEGER("schedule.table_items", "0", 0, 1024, true, "work-items that insert a run of words"),
    INTEGER("schedule.table_run", "0", 0, 0x1p20, true, "words in a run"),
    INTEGER("schedule.delegates", "0", 0, 4000, true, "its sections that are counted locally"),
};

#define INPUT(name, type) {#name, KGEN_PASS_INPUT, KGEN_TYPE_##type}
#define BUFFER(name, type) {#name, KGEN_PASS_BUFFER, KGEN_TYPE_##type}
#define NUMBER(name) {#name, KGEN_PASS_VALUE, KGEN_TYPE_U32}
#define ARGUMENTS(...)                                      \
    .arguments = (const kgen_argument_info[]){__VA_ARGS__}, \
    .argument_count = COUNT_OF(((const kgen_argument_info[]){__VA_ARGS__}))
#define PLAIN .group_size = {PLAIN_ITEMS, 1, 1}

/* The first two have an entry for each schedule, and the next two for each that orders entries. */
enum { EXTRACT, INSERT, ORDER, SWEEP, FIRST_COMMON };

static const kgen_kernel_info kernels[] = {
    [EXTRACT] = {"sections_extract",
                 ARGUMENTS(INPUT(words, U32), INPUT(word_starts, U32), INPUT(link_starts, U32),
                           INPUT(links, U32), INPUT(tile_sentences, U32), BUFFER(pool, U32),
                           NUMBER(used_units), NUMBER(hash_mask), BUFFER(entries, U64),
                           BUFFER(report, U32))},
    [INSERT] = {"table_insert", ARGUMENTS(BUFFER(slots, U64), NUMBER(slot_count), BUFFER(pool, U64),
                                          INPUT(entries, U64), NUMBER(entry_count), NUMBER(sampled),
                                          BUFFER(report, U32))},
    [ORDER] = {"table_order",
               ARGUMENTS(BUFFER(pool, U64), BUFFER(entries, U64), NUMBER(entry_count),
                         NUMBER(sampled), BUFFER(lengths, U32), BUFFER(report, U32))},
    [SWEEP] = {"table_sweep", ARGUMENTS(BUFFER(slots, U64), NUMBER(slot_count), BUFFER(pool, U64),
                                        INPUT(entries, U64), INPUT(lengths, U32), NUMBER(run_count),
                                        BUFFER(report, U32))},
    {"sections_survey", PLAIN,
     ARGUMENTS(INPUT(word_starts, U32), INPUT(link_starts, U32), NUMBER(sentence_count),
               NUMBER(word_count), NUMBER(link_count), NUMBER(tile_words), NUMBER(tile_count),
               BUFFER(tile_sentences, U32), BUFFER(report, U32))},
    {"table_hash", PLAIN,
     ARGUMENTS(INPUT(pool, U32), BUFFER(entries, U64), NUMBER(entry_count), NUMBER(hash_mask))},
    {"table_look_up", PLAIN,
     ARGUMENTS(INPUT(slots, U64), NUMBER(slot_count), INPUT(pool, U64), INPUT(wanted, U64),
               BUFFER(entries, U64), NUMBER(entry_count))},
    {"table_spread", PLAIN,
     ARGUMENTS(INPUT(old_slots, U64), NUMBER(old_count), BUFFER(slots, U64), NUMBER(slot_count))},
    {"table_pack", PLAIN,
     ARGUMENTS(BUFFER(slots, U64), NUMBER(slot_count), INPUT(pool, U64), BUFFER(packed, U64),
               BUFFER(report, U32))},
    {"extract_sections",
     ARGUMENTS(INPUT(flat_words, U32), INPUT(sent_offsets, U32), INPUT(sent_lengths, U32),
               NUMBER(num_sentences), NUMBER(total_words), INPUT(edge_p1, U32), INPUT(edge_p2, U32),
               INPUT(edge_offsets, U32), INPUT(edge_counts, U32), BUFFER(sht_keys, U64),
               BUFFER(sht_values, U32), BUFFER(sec_word, U32), BUFFER(sec_disjunct_hash, U64),
               BUFFER(sec_count, F64), BUFFER(sec_next_free, U32), BUFFER(total_sections, U32))},
    {"read_sections",
     ARGUMENTS(INPUT(sec_word, U32), INPUT(sec_disjunct_hash, U64), INPUT(sec_count, F64),
               BUFFER(out_word, U32), BUFFER(out_disjunct_hash, U64), BUFFER(out_count, F64),
               NUMBER(num_sections))},
};

/* A tree has two connectors a word, which makes a record of under seven words on average. */
enum { STAGED_PER_WORD = 7, MOST_TILE_WORDS = 1280, LOCAL_COUNTER_BYTES = 32 };

static int64_t integer(const spec *s, const char *key)
{
    return spec_parameter(s, key)->integers[0];
}

typedef struct {
    const char *name;
    uint32_t suits;
    int64_t tile_items, words_per_item, table_items, table_run, delegates, order_run;
} shape;

/* From timings on an H100: one with groups that every device allows, and the fastest. */
static const shape tuned[] = {
    {"narrow", KGEN_CLASS_CPU | KGEN_CLASS_AMD_GPU | KGEN_CLASS_OTHER_GPU, 128, 3, 256, 4096, 1024,
     0},
    {"wide", KGEN_CLASS_NVIDIA_GPU, 128, 3, 1024, 16384, 2048, 4096},
};

static shape with_overrides(const spec *s, shape usual)
{
    const struct {
        const char *key;
        int64_t *size;
    } sizes[] = {{"schedule.tile_items", &usual.tile_items},
                 {"schedule.words_per_item", &usual.words_per_item},
                 {"schedule.table_items", &usual.table_items},
                 {"schedule.table_run", &usual.table_run},
                 {"schedule.delegates", &usual.delegates}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (integer(s, sizes[i].key))
            *sizes[i].size = integer(s, sizes[i].key);
    return usual;
}

static bool check(job *j, const spec *s)
{
    for (size_t i = 0; i < COUNT_OF(tuned); i++) {
        shape chosen = with_overrides(s, tuned[i]);
        if (chosen.tile_items * chosen.words_per_item <= MOST_TILE_WORDS)
            continue;
        fail_input(j, spec_where(s, "schedule.tile_items"),
                   "a tile of %" PRId64 " x %" PRId64 " words does not fit in local memory",
                   chosen.tile_items, chosen.words_per_item);
        return advise(j, "keep schedule.tile_items times schedule.words_per_item at %d or less",
                      MOST_TILE_WORDS);
    }
    return true;
}

static kgen_schedule schedule_of(job *j, const shape *chosen)
{
    int64_t tile_words = chosen->tile_items * chosen->words_per_item;
    const kgen_macro macros[] = {{"TILE_ITEMS", chosen->tile_items},
                                 {"TILE_WORDS", tile_words},
                                 {"STAGED_WORDS", STAGED_PER_WORD * tile_words},
                                 {"TABLE_ITEMS", chosen->table_items},
                                 {"TABLE_RUN", chosen->table_run},
                                 {"TABLE_DELEGATES", chosen->delegates},
                                 {"ORDER_RUN", chosen->order_run}};
    size_t tile_bytes = tile_words * (STAGED_PER_WORD + 2) * sizeof(uint32_t);
    size_t table_bytes = chosen->delegates * (sizeof(uint64_t) + sizeof(uint32_t));
    if (chosen->order_run) {
        size_t sorted_bytes = chosen->order_run * sizeof(uint64_t);
        table_bytes = (table_bytes > sorted_bytes ? table_bytes : sorted_bytes) +
                      sizeof(uint32_t) * 2 * ORDER_BINS;
    }
    size_t local_bytes =
        (tile_bytes > table_bytes ? tile_bytes : table_bytes) + LOCAL_COUNTER_BYTES;
    return (kgen_schedule){chosen->name, chosen->suits, (uint32_t)local_bytes,
                           job_copy(j, macros, sizeof macros), COUNT_OF(macros)};
}

static kgen_kernel_info scheduled(size_t kernel, const char *schedule, int64_t items)
{
    return (kgen_kernel_info){kernels[kernel].name,      schedule,
                              {(uint32_t)items, 1, 1},   0,
                              kernels[kernel].arguments, kernels[kernel].argument_count};
}

static const char *capacity(job *j, const spec *s, const char *macro, const char *key)
{
    return job_format(j, "#ifndef %s\n#define %s %" PRId64 "u\n#endif\n", macro, macro,
                      integer(s, key));
}

static bool generate(job *j, const spec *s, module *m)
{
    kgen_schedule *schedules = JOB_NEW(j, kgen_schedule, COUNT_OF(tuned));
    kgen_kernel_info *all = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tuned); i++) {
        shape chosen = with_overrides(s, tuned[i]);
        schedules[i] = schedule_of(j, &chosen);
        JOB_APPEND(j, all, count, scheduled(EXTRACT, chosen.name, chosen.tile_items));
        JOB_APPEND(j, all, count, scheduled(INSERT, chosen.name, chosen.table_items));
        if (chosen.order_run) {
            JOB_APPEND(j, all, count, scheduled(ORDER, chosen.name, ORDER_ITEMS));
            JOB_APPEND(j, all, count, scheduled(SWEEP, chosen.name, PLAIN_ITEMS));
        }
    }
    for (size_t k = FIRST_COMMON; k < COUNT_OF(kernels); k++)
        JOB_APPEND(j, all, count, kernels[k]);
    *m = (module){.summary = "Exact counts of sections: words, each with its sorted connectors.",
                  .definitions =
                      job_format(j, "%s%s", capacity(j, s, "SECTION_CAPACITY", "drop_in.sections"),
                                 capacity(j, s, "SECTION_HT_CAPACITY", "drop_in.slots")),
                  .template_path = "sections/sections.cl",
                  .schedules = schedules,
                  .schedule_count = COUNT_OF(tuned),
                  .kernels = all,
                  .kernel_count = count};
    return true;
}

const gen_family sections_generator = {.name = "sections",
                                       .help = "exact counts of words with their links",
                                       .preset = "family: sections\n",
                                       .keys = keys,
                                       .key_count = COUNT_OF(keys),
                                       .check = check,
                                       .generate = generate};
