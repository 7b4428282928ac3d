/* Sections between the host's arrays and the table's records: merging, looking up and exporting. */
#include "runtime/sections/counter.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS_A_READ = 1 << 20 };

/* Sections as records, with the place of each. */
typedef struct {
    uint32_t *words;
    uint64_t *places;
    uint32_t count, units;
} records;

static kgen_status out_of_memory(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "out of host memory");
}

static int compare_connectors(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static uint64_t units_of(const kgen_section *section)
{
    return RECORD_UNITS(1 + (uint64_t)section->connector_count);
}

/* The caller frees both arrays, whatever the outcome. */
static kgen_status encode(const kgen_section *sections, size_t count, records *r, kgen_error *error)
{
    uint64_t units = 0;
    for (size_t i = 0; i < count && units <= INT32_MAX; i++)
        units += units_of(&sections[i]);
    if (units > INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "one call takes at most 16 GiB of sections\ndivide them");
    *r =
        (records){calloc(units + 1, UNIT_BYTES), calloc(count + 1, UNIT_BYTES), (uint32_t)count, 0};
    if (!r->words || !r->places)
        return out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        const kgen_section *section = &sections[i];
        uint32_t *record = r->words + 2 * (size_t)r->units, *connectors = record + RECORD_KEY + 1;
        memcpy(record, &section->count, sizeof section->count);
        record[RECORD_LENGTH] = 1 + section->connector_count;
        record[RECORD_KEY] = section->word;
        for (uint32_t k = 0; k < section->connector_count; k++)
            connectors[k] = section->connectors[k];
        qsort(connectors, section->connector_count, sizeof *connectors, compare_connectors);
        r->places[i] = r->units;
        r->units += (uint32_t)units_of(section);
    }
    return KGEN_OK;
}

/* Writes the records into `pool` from `first_unit` on, and their entries into the table's. */
static kgen_status upload(table *t, const records *r, kgen_buffer *pool, uint64_t first_unit,
                          kgen_error *error)
{
    for (size_t i = 0; i < r->count; i++)
        r->places[i] += first_unit;
    TRY(kgen_buffer_write(t->stream, pool, first_unit * UNIT_BYTES, r->words,
                          (size_t)r->units * UNIT_BYTES, error));
    TRY(kgen_buffer_write(t->stream, t->entries, 0, r->places, (size_t)r->count * UNIT_BYTES,
                          error));
    return table_launch(t, "table_hash", r->count, PLAIN_ITEMS,
                        ARGUMENTS(kgen_pass_buffer(pool), kgen_pass_buffer(t->entries),
                                  kgen_pass_u32(r->count), kgen_pass_u32(t->hash_mask)),
                        error);
}

static kgen_status finish(kgen_sections *counter, const records *r, kgen_status status,
                          kgen_error *error)
{
    status = counter_finish(counter, status, error);
    free(r->words);
    free(r->places);
    return status;
}

static kgen_status merge(kgen_sections *counter, const kgen_section *sections, size_t count,
                         records *r, kgen_error *error)
{
    table *t = &counter->table;
    uint64_t total = counter->total;
    for (size_t i = 0; i < count; i++) {
        if (sections[i].count == 0 || sections[i].connector_count == 0 ||
            sections[i].word >= CONNECTOR_RIGHT)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "section %zu needs a count, a connector and a word below 2^31", i);
        TRY(counter_check_total(total, sections[i].count, error));
        total += sections[i].count;
    }
    if (count == 0)
        return KGEN_OK;
    TRY(encode(sections, count, r, error));
    TRY(table_reserve(t, r->units, r->count, error));
    TRY(upload(t, r, t->pool, t->used_units, error));
    TRY(table_insert(t, (table_offer){r->count, r->count, r->units, false}, error));
    counter->total = total;
    return KGEN_OK;
}

kgen_status kgen_sections_merge(kgen_sections *counter, const kgen_section *sections,
                                size_t section_count, kgen_error *error)
{
    records r = {0};
    return finish(counter, &r, merge(counter, sections, section_count, &r, error), error);
}

static kgen_status look_up(table *t, kgen_section *sections, size_t count, records *r,
                           kgen_buffer **wanted, kgen_error *error)
{
    if (count > 0 && t->keys > 0) {
        TRY(encode(sections, count, r, error));
        TRY(table_provide(t, wanted, (size_t)r->units * UNIT_BYTES, error));
        TRY(table_provide(t, &t->entries, count * UNIT_BYTES, error));
        TRY(upload(t, r, *wanted, 0, error));
        TRY(table_launch(t, "table_look_up", count, PLAIN_ITEMS,
                         ARGUMENTS(kgen_pass_buffer(t->slots), kgen_pass_u32(t->slot_count),
                                   kgen_pass_buffer(t->pool), kgen_pass_buffer(*wanted),
                                   kgen_pass_buffer(t->entries), kgen_pass_u32(r->count)),
                         error));
        TRY(table_read(t, t->entries, 0, r->places, count * UNIT_BYTES, error));
    }
    for (size_t i = 0; i < count; i++)
        sections[i].count = r->places ? r->places[i] : 0;
    return KGEN_OK;
}

kgen_status kgen_sections_look_up(kgen_sections *counter, kgen_section *sections,
                                  size_t section_count, kgen_error *error)
{
    records r = {0};
    kgen_buffer *wanted = NULL;
    kgen_status status = look_up(&counter->table, sections, section_count, &r, &wanted, error);
    status = finish(counter, &r, status, error);
    table_release(&counter->table, &wanted);
    return status;
}

/* The pool is copied behind the sections, which point into it. The slots say which records live. */
static kgen_status gather(table *t, kgen_section *sections, uint64_t *slots, kgen_error *error)
{
    uint32_t *pool = (uint32_t *)(sections + t->keys);
    size_t found = 0;
    if (t->keys == 0)
        return KGEN_OK;
    TRY(table_read(t, t->pool, 0, pool, t->used_units * UNIT_BYTES, error));
    for (size_t first = 0; first < t->slot_count; first += SLOTS_A_READ) {
        size_t count = t->slot_count - first < SLOTS_A_READ ? t->slot_count - first : SLOTS_A_READ;
        TRY(table_read(t, t->slots, first * UNIT_BYTES, slots, count * UNIT_BYTES, error));
        for (size_t i = 0; i < count; i++) {
            size_t place = (uint32_t)slots[i];
            if (slots[i] == NO_ENTRY || found++ >= t->keys)
                continue;
            const uint32_t *record = pool + 2 * place;
            if (place + RECORD_UNITS(1) > t->used_units || record[RECORD_LENGTH] == 0 ||
                place + RECORD_UNITS((uint64_t)record[RECORD_LENGTH]) > t->used_units)
                return kgen_fail(error, KGEN_ERROR_RESULT, "a section lies outside the table");
            sections[found - 1] =
                (kgen_section){record[0] | (uint64_t)record[1] << 32, record[RECORD_KEY],
                               record[RECORD_LENGTH] - 1, record + RECORD_KEY + 1};
        }
    }
    return found == t->keys ? KGEN_OK
                            : kgen_fail(error, KGEN_ERROR_RESULT,
                                        "the table holds other sections than its kernels reported");
}

kgen_status kgen_sections_export(kgen_sections *counter, kgen_section **sections,
                                 size_t *section_count, kgen_error *error)
{
    table *t = &counter->table;
    *sections = NULL;
    *section_count = 0;
    /* A device too full to pack them sends the dead records as well. */
    kgen_error packing;
    if (table_pack(t, &packing) != KGEN_OK && packing.status != KGEN_ERROR_MEMORY)
        return kgen_fail(error, packing.status, "%s", packing.message);
    kgen_section *all = malloc(t->keys * sizeof *all + t->used_units * UNIT_BYTES + 1);
    uint64_t *slots = malloc(SLOTS_A_READ * sizeof *slots);
    kgen_status status = all && slots ? gather(t, all, slots, error) : out_of_memory(error);
    free(slots);
    if (status != KGEN_OK) {
        free(all);
        return status;
    }
    *sections = all;
    *section_count = t->keys;
    return KGEN_OK;
}
