/* The host's side of templates/sections/table.cl: it keeps room ahead of the kernels. Nothing is
 * counted until table_insert(), so a failure before that loses nothing. */
#ifndef KGEN_RUNTIME_SECTIONS_TABLE_H
#define KGEN_RUNTIME_SECTIONS_TABLE_H

#include "runtime/core/try.h"
#include "templates/sections/layout.h"

#include <kgen/kgen.h>

/* For table_launch(). */
#define ARGUMENTS(...)                    \
    (const kgen_argument[]){__VA_ARGS__}, \
        sizeof((const kgen_argument[]){__VA_ARGS__}) / sizeof(kgen_argument)

enum { UNIT_BYTES = sizeof(uint64_t) };

typedef struct {
    kgen_stream *stream;
    kgen_program *program;
    uint32_t hash_mask, run, delegates;
    uint32_t order_run; /* 0 if the schedule does not order entries */
    bool repetitive;    /* the last batch had few new keys, so ordering the next would not pay */
    uint64_t most_bytes, held_bytes, peak_bytes;
    kgen_buffer *slots, *pool, *entries, *lengths, *report;
    uint32_t slot_count;
    uint64_t keys, live_units, used_units; /* the used units beyond the live ones are dead */
} table;

void table_close(table *t);

/* Makes *buffer, which may be NULL, hold at least `size` bytes, counted against the limit. It may
 * lose its contents. */
kgen_status table_provide(table *t, kgen_buffer **buffer, size_t size, kgen_error *error);
void table_release(table *t, kgen_buffer **buffer);

/* Launches a group for every `per_group` of `count` things. */
kgen_status table_launch(table *t, const char *kernel, uint64_t count, uint32_t per_group,
                         const kgen_argument *arguments, size_t argument_count, kgen_error *error);

/* Waits for the bytes. */
kgen_status table_read(table *t, const kgen_buffer *source, size_t offset, void *target,
                       size_t size, kgen_error *error);

/* Room for this many more units after t->used_units, which may change, and for their entries. */
kgen_status table_reserve(table *t, uint64_t units, uint64_t entries, kgen_error *error);

/* What has been written into that room. */
typedef struct {
    uint32_t entries, records, units;
    bool each_counts_one;
} table_offer;

kgen_status table_insert(table *t, table_offer offer, kgen_error *error);

/* Drops the dead records. */
kgen_status table_pack(table *t, kgen_error *error);

kgen_status table_clear(table *t, kgen_error *error);

/* For a failure once a kernel may have changed the counts. Only KGEN_ERROR_DRIVER tells the caller
 * that, so a driver's lack of memory is then reported as one. */
kgen_status table_changed(kgen_status status, kgen_error *error);

#endif
