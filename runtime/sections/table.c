#include "runtime/sections/table.h"

#include <inttypes.h>

/* Places and slots are numbered in 32 bits, and the last place stands for no entry. */
#define MOST_UNITS ((uint64_t)UINT32_MAX)
#define MOST_SLOTS ((uint64_t)UINT32_MAX - PLAIN_ITEMS)

static size_t size_of(const kgen_buffer *buffer)
{
    return buffer ? kgen_buffer_size(buffer) : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The next batch is seldom exactly as large as this one. */
static uint64_t with_slack(uint64_t size)
{
    return size + size / 8;
}

static kgen_status allocate(table *t, size_t size, kgen_buffer **buffer, kgen_error *error)
{
    if (t->most_bytes && t->held_bytes + size > t->most_bytes)
        return kgen_fail(error, KGEN_ERROR_MEMORY,
                         "the counts need %" PRIu64
                         " bytes of the device, but the limit is %" PRIu64
                         "\nraise max_device_bytes, or count smaller batches",
                         t->held_bytes + size, t->most_bytes);
    TRY(kgen_buffer_create(kgen_stream_device(t->stream), size, buffer, error));
    t->held_bytes += size;
    if (t->held_bytes > t->peak_bytes)
        t->peak_bytes = t->held_bytes;
    return KGEN_OK;
}

kgen_status table_changed(kgen_status status, kgen_error *error)
{
    if (status != KGEN_ERROR_MEMORY)
        return status;
    if (error)
        error->status = KGEN_ERROR_DRIVER;
    return KGEN_ERROR_DRIVER;
}

/* Waits for the work that moves the table, which is where a driver may find that it failed. */
static kgen_status await_move(table *t, kgen_status status, kgen_error *error)
{
    return status == KGEN_OK ? table_changed(kgen_stream_wait(t->stream, error), error) : status;
}

void table_release(table *t, kgen_buffer **buffer)
{
    if (*buffer)
        kgen_stream_wait(t->stream, NULL);
    t->held_bytes -= size_of(*buffer);
    kgen_buffer_destroy(*buffer);
    *buffer = NULL;
}

kgen_status table_provide(table *t, kgen_buffer **buffer, size_t size, kgen_error *error)
{
    if (*buffer && size_of(*buffer) >= size)
        return KGEN_OK;
    table_release(t, buffer);
    return allocate(t, with_slack(size) / UNIT_BYTES * UNIT_BYTES + UNIT_BYTES, buffer, error);
}

void table_close(table *t)
{
    table_release(t, &t->slots);
    table_release(t, &t->pool);
    table_release(t, &t->entries);
    table_release(t, &t->lengths);
    table_release(t, &t->report);
}

kgen_status table_launch(table *t, const char *kernel, uint64_t count, uint32_t per_group,
                         const kgen_argument *arguments, size_t argument_count, kgen_error *error)
{
    kgen_kernel *found;
    TRY(kgen_program_kernel(t->program, kernel, NULL, &found, error));
    kgen_grid grid = {.groups = {(uint32_t)((count + per_group - 1) / per_group)}};
    return kgen_launch(t->stream, found, grid, arguments, argument_count, error);
}

kgen_status table_read(table *t, const kgen_buffer *source, size_t offset, void *target,
                       size_t size, kgen_error *error)
{
    TRY(kgen_buffer_read(t->stream, source, offset, target, size, error));
    return kgen_stream_wait(t->stream, error);
}

static kgen_status start_report(table *t, kgen_error *error)
{
    size_t size = TABLE_REPORT_WORDS * sizeof(uint32_t);
    TRY(table_provide(t, &t->report, size, error));
    return kgen_buffer_fill(t->stream, t->report, 0, 0, size, error);
}

static kgen_status refuse_size(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY,
                     "the distinct sections need more than the 32 GiB that a table can address\n"
                     "count the corpus in parts, or count lemmas");
}

/* The pool --------------------------------------------------------------------------------------
 */

static kgen_status pack_into(table *t, kgen_buffer *packed, kgen_error *error)
{
    if (t->keys > 0) {
        TRY(start_report(t, error));
        TRY(table_launch(t, "table_pack", t->slot_count, PLAIN_ITEMS,
                         ARGUMENTS(kgen_pass_buffer(t->slots), kgen_pass_u32(t->slot_count),
                                   kgen_pass_buffer(t->pool), kgen_pass_buffer(packed),
                                   kgen_pass_buffer(t->report)),
                         error));
    }
    t->used_units = t->live_units;
    return KGEN_OK;
}

kgen_status table_pack(table *t, kgen_error *error)
{
    if (t->used_units == t->live_units)
        return KGEN_OK;
    kgen_buffer *packed = NULL;
    size_t size = t->live_units * UNIT_BYTES;
    TRY(allocate(t, size, &packed, error));
    kgen_status status = pack_into(t, packed, error);
    if (status == KGEN_OK)
        status =
            table_changed(kgen_buffer_copy(t->stream, t->pool, 0, packed, 0, size, error), error);
    status = await_move(t, status, error);
    table_release(t, &packed);
    return status;
}

/* Packing leaves room for at least half as much again as it moved, so it takes constant time for
 * each record ever offered. */
static kgen_status reserve_pool(table *t, uint64_t units, kgen_error *error)
{
    uint64_t capacity = size_of(t->pool) / UNIT_BYTES, live = t->live_units;
    if (t->pool && t->used_units + units <= capacity)
        return KGEN_OK;
    if (live + units > MOST_UNITS)
        return refuse_size(error);
    if (t->pool && least(live + live / 2 + units, MOST_UNITS) <= capacity)
        return table_pack(t, error);
    kgen_buffer *larger = NULL;
    capacity = least(2 * live + with_slack(units) + 1, MOST_UNITS);
    TRY(allocate(t, capacity * UNIT_BYTES, &larger, error));
    kgen_status status = await_move(t, pack_into(t, larger, error), error);
    table_release(t, status == KGEN_OK ? &t->pool : &larger);
    if (status == KGEN_OK)
        t->pool = larger;
    return status;
}

kgen_status table_reserve(table *t, uint64_t units, uint64_t entries, kgen_error *error)
{
    TRY(reserve_pool(t, units, error));
    return table_provide(t, &t->entries, entries * UNIT_BYTES, error);
}

/* The slots -------------------------------------------------------------------------------------
 */

static kgen_status empty_slots(table *t, kgen_buffer *slots, kgen_error *error)
{
    return kgen_buffer_fill(t->stream, slots, 0, (uint32_t)NO_ENTRY, size_of(slots), error);
}

static kgen_status spread_into(table *t, kgen_buffer *slots, uint32_t count, kgen_error *error)
{
    TRY(empty_slots(t, slots, error));
    if (t->keys == 0)
        return KGEN_OK;
    return table_launch(t, "table_spread", t->slot_count, PLAIN_ITEMS,
                        ARGUMENTS(kgen_pass_buffer(t->slots), kgen_pass_u32(t->slot_count),
                                  kgen_pass_buffer(slots), kgen_pass_u32(count)),
                        error);
}

/* Even if every record is new, a quarter of the slots stay empty. */
static kgen_status reserve_slots(table *t, uint64_t records, kgen_error *error)
{
    uint64_t keys = t->keys + records, count = least(2 * keys, MOST_SLOTS);
    if (4 * keys <= 3 * (uint64_t)t->slot_count)
        return KGEN_OK;
    if (4 * keys > 3 * count)
        return refuse_size(error);
    kgen_buffer *larger = NULL;
    TRY(allocate(t, count * UNIT_BYTES, &larger, error));
    kgen_status status = await_move(t, spread_into(t, larger, (uint32_t)count, error), error);
    table_release(t, status == KGEN_OK ? &t->slots : &larger);
    if (status == KGEN_OK) {
        t->slots = larger;
        t->slot_count = (uint32_t)count;
    }
    return status;
}

static kgen_status insert_at_once(table *t, uint32_t entries, uint32_t sampled, kgen_error *error)
{
    return table_launch(t, "table_insert", entries, t->run,
                        ARGUMENTS(kgen_pass_buffer(t->slots), kgen_pass_u32(t->slot_count),
                                  kgen_pass_buffer(t->pool), kgen_pass_buffer(t->entries),
                                  kgen_pass_u32(entries), kgen_pass_u32(sampled),
                                  kgen_pass_buffer(t->report)),
                        error);
}

static kgen_status insert_in_order(table *t, uint32_t entries, uint32_t sampled, kgen_error *error)
{
    uint32_t runs = (entries - 1) / t->order_run + 1;
    sampled = (uint32_t)least(sampled, t->order_run / 8);
    TRY(table_provide(t, &t->lengths, runs * sizeof(uint32_t), error));
    TRY(table_launch(t, "table_order", runs, 1,
                     ARGUMENTS(kgen_pass_buffer(t->pool), kgen_pass_buffer(t->entries),
                               kgen_pass_u32(entries), kgen_pass_u32(sampled),
                               kgen_pass_buffer(t->lengths), kgen_pass_buffer(t->report)),
                     error));
    return table_launch(t, "table_sweep", (uint64_t)runs * t->order_run, PLAIN_ITEMS,
                        ARGUMENTS(kgen_pass_buffer(t->slots), kgen_pass_u32(t->slot_count),
                                  kgen_pass_buffer(t->pool), kgen_pass_buffer(t->entries),
                                  kgen_pass_buffer(t->lengths), kgen_pass_u32(runs),
                                  kgen_pass_buffer(t->report)),
                        error);
}

kgen_status table_insert(table *t, table_offer offer, kgen_error *error)
{
    if (offer.records == 0)
        return KGEN_OK;
    uint32_t report[TABLE_REPORT_WORDS];
    TRY(reserve_slots(t, offer.records, error));
    TRY(start_report(t, error));
    uint32_t sampled = offer.each_counts_one ? t->delegates : 0;
    bool ordered = t->order_run && !t->repetitive;
    TRY((ordered ? insert_in_order : insert_at_once)(t, offer.entries, sampled, error));
    TRY(table_changed(table_read(t, t->report, 0, report, sizeof report, error), error));
    t->repetitive = report[TABLE_JOINED_RECORDS] > offer.records - offer.records / 16;
    t->keys += offer.records - report[TABLE_JOINED_RECORDS];
    t->live_units += offer.units - report[TABLE_JOINED_UNITS];
    t->used_units += offer.units;
    return KGEN_OK;
}

kgen_status table_clear(table *t, kgen_error *error)
{
    if (t->slots)
        TRY(empty_slots(t, t->slots, error));
    t->keys = t->live_units = t->used_units = 0;
    return KGEN_OK;
}
