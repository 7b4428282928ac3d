/* Counting sentences. */
#include "runtime/sections/counter.h"

static const char *const array_names[KGEN_SECTIONS_ARRAYS] = {
    [KGEN_SECTIONS_WORDS] = "words",
    [KGEN_SECTIONS_WORD_STARTS] = "word starts",
    [KGEN_SECTIONS_LINKS] = "links",
    [KGEN_SECTIONS_LINK_STARTS] = "link starts"};

static const struct {
    int word;
    const char *subject, *cause;
} faults[] = {
    {BATCH_BAD_SENTENCE, "sentence",
     "has over 65536 words, or starts that do not rise from 0 to the counts"},
    {BATCH_BAD_LINK, "link", "leaves its sentence"},
    {BATCH_BAD_WORD, "word", "is 2^31 or more"},
};

static size_t array_bytes(const kgen_sections_batch *batch, size_t array)
{
    size_t count = array == KGEN_SECTIONS_WORDS   ? batch->word_count
                   : array == KGEN_SECTIONS_LINKS ? 2 * (size_t)batch->link_count
                                                  : (size_t)batch->sentence_count + 1;
    return count * sizeof(uint32_t);
}

static kgen_status find_array(kgen_sections *counter, const kgen_sections_batch *batch,
                              size_t array, kgen_argument *argument, kgen_error *error)
{
    const kgen_buffer *buffer = batch->buffers[array];
    size_t size = array_bytes(batch, array);
    if (buffer ? kgen_buffer_size(buffer) < size : size > 0 && !batch->arrays[array])
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the batch lacks its %zu bytes of %s", size,
                         array_names[array]);
    if (!buffer) {
        kgen_buffer **upload = &counter->uploads[array];
        TRY(table_provide(&counter->table, upload, size, error));
        if (size > 0)
            TRY(kgen_buffer_write(counter->table.stream, *upload, 0, batch->arrays[array], size,
                                  error));
        buffer = *upload;
    }
    *argument = kgen_pass_buffer(buffer);
    return KGEN_OK;
}

/* Each link gives at most two connectors, and the first of a word's brings the rest of a record. */
static uint64_t most_units(const kgen_sections_batch *batch)
{
    uint64_t connectors = 2 * (uint64_t)batch->link_count;
    uint64_t records = batch->word_count < connectors ? batch->word_count : connectors;
    return (records * (RECORD_KEY + 2) + connectors + 1) / 2;
}

static kgen_status extract(kgen_sections *counter, const kgen_sections_batch *batch, uint32_t tiles,
                           uint32_t report[BATCH_REPORT_WORDS], kgen_error *error)
{
    table *t = &counter->table;
    size_t report_bytes = BATCH_REPORT_WORDS * sizeof(uint32_t);
    kgen_argument arrays[KGEN_SECTIONS_ARRAYS];
    for (size_t i = 0; i < KGEN_SECTIONS_ARRAYS; i++)
        TRY(find_array(counter, batch, i, &arrays[i], error));
    TRY(table_reserve(t, most_units(batch), (uint64_t)tiles * counter->tile_words, error));
    TRY(table_provide(t, &counter->tile_sentences, (tiles + 1) * sizeof(uint32_t), error));
    TRY(table_provide(t, &counter->report, report_bytes, error));
    TRY(kgen_buffer_fill(t->stream, counter->report, 0, 0, report_bytes, error));
    TRY(table_launch(t, "sections_survey",
                     batch->sentence_count > tiles ? batch->sentence_count : tiles + 1, PLAIN_ITEMS,
                     ARGUMENTS(arrays[KGEN_SECTIONS_WORD_STARTS], arrays[KGEN_SECTIONS_LINK_STARTS],
                               kgen_pass_u32(batch->sentence_count),
                               kgen_pass_u32(batch->word_count), kgen_pass_u32(batch->link_count),
                               kgen_pass_u32(counter->tile_words), kgen_pass_u32(tiles),
                               kgen_pass_buffer(counter->tile_sentences),
                               kgen_pass_buffer(counter->report)),
                     error));
    TRY(table_launch(t, "sections_extract", tiles, 1,
                     ARGUMENTS(arrays[KGEN_SECTIONS_WORDS], arrays[KGEN_SECTIONS_WORD_STARTS],
                               arrays[KGEN_SECTIONS_LINK_STARTS], arrays[KGEN_SECTIONS_LINKS],
                               kgen_pass_buffer(counter->tile_sentences), kgen_pass_buffer(t->pool),
                               kgen_pass_u32((uint32_t)t->used_units), kgen_pass_u32(t->hash_mask),
                               kgen_pass_buffer(t->entries), kgen_pass_buffer(counter->report)),
                     error));
    return table_read(t, counter->report, 0, report, report_bytes, error);
}

static kgen_status add(kgen_sections *counter, const kgen_sections_batch *batch, kgen_error *error)
{
    if (batch->word_count > KGEN_SECTIONS_MOST_WORDS ||
        batch->sentence_count > KGEN_SECTIONS_MOST_WORDS ||
        batch->link_count > KGEN_SECTIONS_MOST_LINKS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a batch has at most 2^28 sentences, 2^28 words and 2^29 links\n"
                         "divide it");
    if (batch->sentence_count == 0)
        return batch->word_count || batch->link_count
                   ? kgen_fail(error, KGEN_ERROR_ARGUMENT,
                               "the batch has words or links, but no sentence")
                   : KGEN_OK;
    uint32_t tiles = batch->word_count ? (batch->word_count - 1) / counter->tile_words + 1 : 1;
    uint32_t report[BATCH_REPORT_WORDS];
    TRY(extract(counter, batch, tiles, report, error));
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        if (report[faults[i].word])
            return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s %u of the batch %s", faults[i].subject,
                             ~report[faults[i].word], faults[i].cause);
    table_offer offer = {tiles * counter->tile_words, report[BATCH_RECORDS], report[BATCH_UNITS],
                         true};
    TRY(counter_check_total(counter->total, offer.records, error));
    TRY(table_insert(&counter->table, offer, error));
    counter->total += offer.records;
    return KGEN_OK;
}

kgen_status kgen_sections_add(kgen_sections *counter, const kgen_sections_batch *batch,
                              kgen_error *error)
{
    return counter_finish(counter, add(counter, batch, error), error);
}
