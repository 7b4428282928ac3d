/* The life of a counter. */
#include "runtime/sections/counter.h"

#include <stdlib.h>
#include <string.h>

/* 0 if it is absent or absurd. */
static uint32_t schedule_size(const kgen_program *program, const char *macro)
{
    int64_t value = kgen_schedule_macro(kgen_program_schedule(program), macro, 0);
    return value > 0 && value <= 1 << 20 ? (uint32_t)value : 0;
}

kgen_status kgen_sections_create(kgen_stream *stream, kgen_program *program,
                                 const kgen_sections_config *config, kgen_sections **counter,
                                 kgen_error *error)
{
    *counter = NULL;
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(program));
    if (strcmp(manifest->family, "sections") != 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle %s is of the family %s, not sections", manifest->name,
                         manifest->family);
    kgen_sections_config chosen = config ? *config : (kgen_sections_config){0};
    if (chosen.dropped_hash_bits > 32)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "cannot drop %u bits from a hash of 32",
                         chosen.dropped_hash_bits);
    kgen_sections made = {
        .table = {.stream = stream,
                  .program = program,
                  .hash_mask = (uint32_t)((uint64_t)UINT32_MAX << chosen.dropped_hash_bits),
                  .run = schedule_size(program, "TABLE_RUN"),
                  .delegates = schedule_size(program, "TABLE_DELEGATES"),
                  .order_run = schedule_size(program, "ORDER_RUN"),
                  .most_bytes = chosen.max_device_bytes},
        .tile_words = schedule_size(program, "TILE_WORDS")};
    if (!made.table.run || !made.tile_words)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle has no usable schedule\ngenerate it again");
    *counter = malloc(sizeof made);
    if (!*counter)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "out of host memory");
    **counter = made;
    return KGEN_OK;
}

void kgen_sections_destroy(kgen_sections *counter)
{
    if (!counter)
        return;
    for (size_t i = 0; i < KGEN_SECTIONS_ARRAYS; i++)
        table_release(&counter->table, &counter->uploads[i]);
    table_release(&counter->table, &counter->tile_sentences);
    table_release(&counter->table, &counter->report);
    table_close(&counter->table);
    free(counter);
}

kgen_status kgen_sections_clear(kgen_sections *counter, kgen_error *error)
{
    TRY(table_clear(&counter->table, error));
    counter->total = 0;
    return counter_finish(counter, KGEN_OK, error);
}

kgen_sections_info kgen_sections_describe(const kgen_sections *counter)
{
    const table *t = &counter->table;
    return (kgen_sections_info){counter->total, t->keys, t->held_bytes, t->peak_bytes};
}

kgen_status counter_check_total(uint64_t total, uint64_t more, kgen_error *error)
{
    if (more <= INT64_MAX - total)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the counts would add up to more than 2^63 - 1");
}

kgen_status counter_finish(kgen_sections *counter, kgen_status status, kgen_error *error)
{
    kgen_status waited = kgen_stream_wait(counter->table.stream, status == KGEN_OK ? error : NULL);
    return status == KGEN_OK ? table_changed(waited, error) : status;
}
