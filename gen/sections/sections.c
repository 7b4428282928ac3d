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
    INTEGER("schedule.tile_items", "128", 2, 1024, true, "work-items that extract a tile"),
    INTEGER("schedule.words_per_item", "4", 1, 16, true, "words of a tile for each of them"),
    INTEGER("schedule.table_items", "256", 2, 1024, true, "work-items that insert a run of words"),
    INTEGER("schedule.table_run", "8192", 256, 0x1p20, true, "words in a run"),
    INTEGER("schedule.delegates", "2048", 1, 4000, true,
            "sections of a run that it counts locally"),
};

#define INPUT(name, type) {#name, KGEN_PASS_INPUT, KGEN_TYPE_##type}
#define BUFFER(name, type) {#name, KGEN_PASS_BUFFER, KGEN_TYPE_##type}
#define NUMBER(name) {#name, KGEN_PASS_VALUE, KGEN_TYPE_U32}
#define ARGUMENTS(...)                                      \
    .arguments = (const kgen_argument_info[]){__VA_ARGS__}, \
    .argument_count = COUNT_OF(((const kgen_argument_info[]){__VA_ARGS__}))
#define PLAIN .group_size = {PLAIN_ITEMS, 1, 1}
#define SCHEDULE "tiles"

enum { EXTRACT, INSERT };

static const kgen_kernel_info kernels[] = {
    [EXTRACT] = {"sections_extract", SCHEDULE,
                 ARGUMENTS(INPUT(words, U32), INPUT(word_starts, U32), INPUT(link_starts, U32),
                           INPUT(links, U32), INPUT(tile_sentences, U32), BUFFER(pool, U32),
                           NUMBER(used_units), NUMBER(hash_mask), BUFFER(entries, U64),
                           BUFFER(report, U32))},
    [INSERT] = {"table_insert", SCHEDULE,
                ARGUMENTS(BUFFER(slots, U64), NUMBER(slot_count), BUFFER(pool, U64),
                          INPUT(entries, U64), NUMBER(entry_count), NUMBER(sampled),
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

static int64_t tile_words_of(const spec *s)
{
    return integer(s, "schedule.tile_items") * integer(s, "schedule.words_per_item");
}

static bool check(job *j, const spec *s)
{
    if (tile_words_of(s) <= MOST_TILE_WORDS)
        return true;
    fail_input(j, spec_where(s, "schedule.tile_items"),
               "a tile of %" PRId64 " words does not fit in local memory", tile_words_of(s));
    return advise(j, "keep schedule.tile_items times schedule.words_per_item at %d or less",
                  MOST_TILE_WORDS);
}

static const char *capacity(job *j, const spec *s, const char *macro, const char *key)
{
    return job_format(j, "#ifndef %s\n#define %s %" PRId64 "u\n#endif\n", macro, macro,
                      integer(s, key));
}

static bool generate(job *j, const spec *s, module *m)
{
    int64_t tile_items = integer(s, "schedule.tile_items"), tile_words = tile_words_of(s);
    int64_t table_items = integer(s, "schedule.table_items");
    int64_t delegates = integer(s, "schedule.delegates");
    const kgen_macro macros[] = {{"TILE_ITEMS", tile_items},
                                 {"TILE_WORDS", tile_words},
                                 {"STAGED_WORDS", STAGED_PER_WORD * tile_words},
                                 {"TABLE_ITEMS", table_items},
                                 {"TABLE_RUN", integer(s, "schedule.table_run")},
                                 {"TABLE_DELEGATES", delegates}};
    size_t tile_bytes = tile_words * (STAGED_PER_WORD + 2) * sizeof(uint32_t);
    size_t table_bytes = delegates * (sizeof(uint64_t) + sizeof(uint32_t));
    kgen_schedule schedule = {
        SCHEDULE,
        KGEN_CLASS_CPU | KGEN_CLASS_NVIDIA_GPU | KGEN_CLASS_AMD_GPU | KGEN_CLASS_OTHER_GPU,
        (uint32_t)(tile_bytes > table_bytes ? tile_bytes : table_bytes) + LOCAL_COUNTER_BYTES,
        job_copy(j, macros, sizeof macros), COUNT_OF(macros)};

    kgen_kernel_info *sized = job_copy(j, kernels, sizeof kernels);
    for (size_t axis = 0; axis < 3; axis++) {
        sized[EXTRACT].group_size[axis] = axis ? 1 : (uint32_t)tile_items;
        sized[INSERT].group_size[axis] = axis ? 1 : (uint32_t)table_items;
    }
    *m = (module){.summary = "Exact counts of sections: words, each with its sorted connectors.",
                  .definitions =
                      job_format(j, "%s%s", capacity(j, s, "SECTION_CAPACITY", "drop_in.sections"),
                                 capacity(j, s, "SECTION_HT_CAPACITY", "drop_in.slots")),
                  .template_path = "sections/sections.cl",
                  .schedules = job_copy(j, &schedule, sizeof schedule),
                  .schedule_count = 1,
                  .kernels = sized,
                  .kernel_count = COUNT_OF(kernels)};
    return true;
}

const gen_family sections_generator = {.name = "sections",
                                       .help = "exact counts of words with their links",
                                       .preset = "family: sections\n",
                                       .keys = keys,
                                       .key_count = COUNT_OF(keys),
                                       .check = check,
                                       .generate = generate};
