/* An exact counting table for keys of any length. It knows nothing of sections.
 *
 * Records lie in a pool, and the slots hold entries that point to them. A record is written by one
 * launch and offered to the slots by a later one, so whoever meets an entry can read its whole key
 * at once, and no work-item ever waits for another. A new key costs one random access: the swap
 * that claims its slot. A known key adds its count to the record in the slot, and is dead until
 * table_pack drops it. The host keeps some slots empty, which ends every search. */
#include "prelude/prelude.h"
#include "sections/layout.h"

#define GROUP_KERNEL(items) __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void
#define PLAIN_KERNEL GROUP_KERNEL(PLAIN_ITEMS)

KGEN_INLINE ulong table_hash_step(ulong state, uint word)
{
    state = (state ^ word ^ state >> 32) + 0x9e3779b97f4a7c15ul;
    return state * 0xbf58476d1ce4e5b9ul;
}

/* `state` began at 0 and took a step for each word of the key. */
KGEN_INLINE ulong table_entry(ulong state, uint hash_mask, uint place)
{
    const uint hash = (uint)(table_hash_step(state, 0) >> 32) & hash_mask;
    return (ulong)hash << 32 | place;
}

KGEN_INLINE uint table_hash_of(ulong entry)
{
    return (uint)(entry >> 32);
}

/* Slots are in the order of their hashes, so moving them to a larger table is nearly sequential. */
KGEN_INLINE uint table_first_slot(ulong entry, uint slot_count)
{
    return mul_hi(table_hash_of(entry), slot_count);
}

KGEN_INLINE uint table_next_slot(uint slot, uint slot_count)
{
    return slot + 1 == slot_count ? 0 : slot + 1;
}

KGEN_INLINE uint table_units_of(__global const ulong *record)
{
    return RECORD_UNITS((uint)record[1]);
}

/* The first unit after the count holds the length, so neither key is read past its end. */
KGEN_INLINE bool table_same_key(__global const ulong *a, __global const ulong *b)
{
    const uint units = table_units_of(a);
    uint k = 1;
    while (k < units && a[k] == b[k])
        k++;
    return k == units;
}

KGEN_INLINE bool table_matches(__global const ulong *pool, ulong entry, ulong held)
{
    return table_hash_of(held) == table_hash_of(entry) &&
           table_same_key(pool + (uint)entry, pool + (uint)held);
}

/* Gives the record a slot, or its count to an equal one, and `extra` besides. True if it died. */
KGEN_INLINE bool table_add(__global ulong *slots, uint slot_count, __global ulong *pool,
                           ulong entry, uint extra)
{
    uint slot = table_first_slot(entry, slot_count);
    ulong held;
    do {
        /* Keys are compared outside this loop, so that a wave waits for them only once. */
        do {
            held = atom_cmpxchg(slots + slot, NO_ENTRY, entry);
            slot = table_next_slot(slot, slot_count);
        } while (held != NO_ENTRY && table_hash_of(held) != table_hash_of(entry));
    } while (held != NO_ENTRY && !table_same_key(pool + (uint)entry, pool + (uint)held));
    if (held != NO_ENTRY)
        atom_add(pool + (uint)held, pool[(uint)entry] + extra);
    else if (extra > 0)
        atom_add(pool + (uint)entry, extra);
    return held != NO_ENTRY;
}

/* Turns the places of records that the host wrote into entries. */
PLAIN_KERNEL table_hash(__global const uint *pool, __global ulong *entries, uint entry_count,
                        uint hash_mask)
{
    const uint i = get_global_id(0);
    if (i >= entry_count)
        return;
    __global const uint *record = pool + 2 * entries[i];
    ulong state = 0;
    for (uint k = 0; k < record[RECORD_LENGTH]; k++)
        state = table_hash_step(state, record[RECORD_KEY + k]);
    entries[i] = table_entry(state, hash_mask, (uint)entries[i]);
}

/* Replaces each entry, which points into `wanted`, with the count of its key, or 0. */
PLAIN_KERNEL table_look_up(__global const ulong *slots, uint slot_count, __global const ulong *pool,
                           __global const ulong *wanted, __global ulong *entries, uint entry_count)
{
    const uint i = get_global_id(0);
    if (i >= entry_count)
        return;
    const ulong entry = entries[i];
    uint slot = table_first_slot(entry, slot_count);
    ulong held;
    while ((held = slots[slot]) != NO_ENTRY &&
           !(table_hash_of(held) == table_hash_of(entry) &&
             table_same_key(wanted + (uint)entry, pool + (uint)held)))
        slot = table_next_slot(slot, slot_count);
    entries[i] = held == NO_ENTRY ? 0 : pool[(uint)held];
}

/* Moves every entry to empty slots. It reads no key, since they all differ. */
PLAIN_KERNEL table_spread(__global const ulong *old_slots, uint old_count, __global ulong *slots,
                          uint slot_count)
{
    const uint i = get_global_id(0);
    const ulong entry = i < old_count ? old_slots[i] : NO_ENTRY;
    if (entry == NO_ENTRY)
        return;
    uint slot = table_first_slot(entry, slot_count);
    while (atom_cmpxchg(slots + slot, NO_ENTRY, entry) != NO_ENTRY)
        slot = table_next_slot(slot, slot_count);
}

/* Exports the live records to the start of `packed`, and points the slots there. */
PLAIN_KERNEL table_pack(__global ulong *slots, uint slot_count, __global const ulong *pool,
                        __global ulong *packed, __global uint *report)
{
    __local uint group_units, group_place;
    const uint i = get_global_id(0);
    const ulong entry = i < slot_count ? slots[i] : NO_ENTRY;
    const uint units = entry == NO_ENTRY ? 0 : table_units_of(pool + (uint)entry);
    if (get_local_id(0) == 0)
        group_units = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint offset = units > 0 ? atomic_add(&group_units, units) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        group_place = atomic_add(report + TABLE_PACKED_UNITS, group_units);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint place = group_place + offset;
    for (uint k = 0; k < units; k++)
        packed[place + k] = pool[(uint)entry + k];
    if (units > 0)
        slots[i] = (ulong)table_hash_of(entry) << 32 | place;
}
