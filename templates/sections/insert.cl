/* Offering a batch's entries to the table: at once, or after putting them in order.
 *
 * A group takes a run of entries, which may be NO_ENTRY. If every record counts 1, the first
 * `sampled` of a run stand as delegates. The frequent keys are nearly sure to be among them, and
 * are then counted in local memory: a hot key reaches its slot once for each run. Otherwise
 * `sampled` must be 0.
 *
 * The schedule defines TABLE_ITEMS, TABLE_RUN, TABLE_DELEGATES and ORDER_RUN. */
#include "sections/table.cl"

#define TABLE_SHARE(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))

/* Records that were added to an equal one. */
typedef struct {
    uint records, units;
} table_dead;

KGEN_INLINE void table_bury(table_dead *dead, __global const ulong *pool, ulong entry)
{
    dead->records++;
    dead->units += table_units_of(pool + (uint)entry);
}

/* For the whole group. Both words of `sums` are 0, and a barrier has passed since. */
KGEN_INLINE void table_report(table_dead dead, __local uint *sums, __global uint *report)
{
    atomic_add(sums + TABLE_JOINED_RECORDS, dead.records);
    atomic_add(sums + TABLE_JOINED_UNITS, dead.units);
    barrier(CLK_LOCAL_MEM_FENCE);
    TABLE_SHARE(i, 2)
        if (sums[i] > 0)
            atomic_add(report + i, sums[i]);
}

typedef struct {
    ulong delegates[TABLE_DELEGATES];
    uint followers[TABLE_DELEGATES];
} table_assembly;

/* Each key has two places among a group's delegates. */
KGEN_INLINE uint table_delegate_place(ulong entry, uint choice)
{
    return (table_hash_of(entry) >> 16 * choice & 0xffff) % TABLE_DELEGATES;
}

KGEN_INLINE void table_nominate(__local ulong *delegates, ulong entry)
{
    const ulong held = atom_cmpxchg(delegates + table_delegate_place(entry, 0), NO_ENTRY, entry);
    if (held != NO_ENTRY && table_hash_of(held) != table_hash_of(entry))
        atom_cmpxchg(delegates + table_delegate_place(entry, 1), NO_ENTRY, entry);
}

/* For the whole group. It also clears the sums for table_report(). */
KGEN_INLINE void table_convene(__local table_assembly *a, __local uint *sums,
                               __global const ulong *entries, uint count)
{
    TABLE_SHARE(i, TABLE_DELEGATES) {
        a->delegates[i] = NO_ENTRY;
        a->followers[i] = 0;
    }
    TABLE_SHARE(i, 2)
        sums[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    TABLE_SHARE(i, count)
        if (entries[i] != NO_ENTRY)
            table_nominate(a->delegates, entries[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Where the entry's delegate is, if it has one or is one. */
KGEN_INLINE uint table_seat(__local const table_assembly *a, ulong entry)
{
    const uint one = table_delegate_place(entry, 0), other = table_delegate_place(entry, 1);
    return table_hash_of(a->delegates[one]) == table_hash_of(entry) ? one : other;
}

/* True if another record in that seat has the entry's key, and now has its count. */
KGEN_INLINE bool table_follows(__local table_assembly *a, uint seat, __global const ulong *pool,
                               ulong entry)
{
    const ulong delegate = a->delegates[seat];
    if (delegate == NO_ENTRY || delegate == entry || !table_matches(pool, entry, delegate))
        return false;
    atomic_inc(a->followers + seat);
    return true;
}

/* Insert-or-add. */
GROUP_KERNEL(TABLE_ITEMS)
table_insert(__global ulong *slots, uint slot_count, __global ulong *pool,
             __global const ulong *entries, uint entry_count, uint sampled, __global uint *report)
{
    __local table_assembly a;
    __local uint sums[2];
    const uint first = get_group_id(0) * TABLE_RUN, run = min(entry_count - first, (uint)TABLE_RUN);
    entries += first;
    table_convene(&a, sums, entries, min(run, sampled));

    table_dead dead = {0, 0};
    TABLE_SHARE(i, run) {
        const ulong entry = entries[i];
        const uint seat = table_seat(&a, entry);
        if (entry != NO_ENTRY && entry != a.delegates[seat] &&
            (table_follows(&a, seat, pool, entry) || table_add(slots, slot_count, pool, entry, 0)))
            table_bury(&dead, pool, entry);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    TABLE_SHARE(i, TABLE_DELEGATES)
        if (a.delegates[i] != NO_ENTRY &&
            table_add(slots, slot_count, pool, a.delegates[i], a.followers[i]))
            table_bury(&dead, pool, a.delegates[i]);
    table_report(dead, sums, report);
}

/* In a table larger than the cache, each random slot costs a read and a write of memory. So
 * table_order sorts each run by the top of the hash, which is the order of the slots, and
 * table_sweep goes through all runs abreast. The slots in use at any time are then neighbours. */
#if ORDER_RUN
KGEN_INLINE uint table_bin(ulong entry)
{
    return mul_hi(table_hash_of(entry), (uint)ORDER_BINS);
}

/* Adds followers to their delegates' records, and leaves the other entries at the start of their
 * run, in the order of their bins. `lengths` takes how many. */
GROUP_KERNEL(ORDER_ITEMS)
table_order(__global ulong *pool, __global ulong *entries, uint entry_count, uint sampled,
            __global uint *lengths, __global uint *report)
{
    __local union {
        table_assembly a;
        ulong sorted[ORDER_RUN];
    } u;
    __local uint sizes[ORDER_BINS], places[ORDER_BINS], sums[2];
    const uint first = get_group_id(0) * ORDER_RUN, run = min(entry_count - first, (uint)ORDER_RUN);
    entries += first;
    ulong own[ORDER_RUN / ORDER_ITEMS];
    KGEN_UNROLL
    for (uint k = 0; k < ORDER_RUN / ORDER_ITEMS; k++) {
        const uint i = get_local_id(0) + k * ORDER_ITEMS;
        own[k] = i < run ? entries[i] : NO_ENTRY;
    }
    TABLE_SHARE(bin, ORDER_BINS)
        sizes[bin] = 0;
    table_convene(&u.a, sums, entries, min(run, sampled));

    table_dead dead = {0, 0};
    uint leaving = 0;
#pragma nounroll
    TABLE_SHARE(i, run) {
        const ulong entry = entries[i];
        if (entry != NO_ENTRY && table_follows(&u.a, table_seat(&u.a, entry), pool, entry)) {
            table_bury(&dead, pool, entry);
            leaving |= 1u << i / ORDER_ITEMS;
        } else if (entry != NO_ENTRY) {
            atomic_inc(sizes + table_bin(entry));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    TABLE_SHARE(bin, ORDER_BINS) {
        uint place = 0;
        for (uint lower = 0; lower < bin; lower++)
            place += sizes[lower];
        places[bin] = place;
    }
    TABLE_SHARE(i, TABLE_DELEGATES)
        if (u.a.followers[i] > 0)
            atom_add(pool + (uint)u.a.delegates[i], (ulong)u.a.followers[i]);
    table_report(dead, sums, report);

    KGEN_UNROLL
    for (uint k = 0; k < ORDER_RUN / ORDER_ITEMS; k++)
        if (own[k] != NO_ENTRY && !(leaving >> k & 1))
            u.sorted[atomic_inc(places + table_bin(own[k]))] = own[k];
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint length = places[ORDER_BINS - 1];
    TABLE_SHARE(i, length)
        entries[i] = u.sorted[i];
    if (get_local_id(0) == 0)
        lengths[get_group_id(0)] = length;
}

/* Reads the slots in order, a little ahead of the sweep, unless it will touch few of them. */
KGEN_INLINE void table_prefetch(__global const ulong *slots, uint slot_count)
{
    enum { SECTOR_SLOTS = 4, MOST_SHARE = 8 * PLAIN_ITEMS, LEAD = 64 /* as a part of the table */ };
    const uint share = slot_count / (uint)get_num_groups(0) + 1;
    const ulong first = (ulong)get_group_id(0) * share + slot_count / LEAD;
    TABLE_SHARE(i, share <= MOST_SHARE ? (share + SECTOR_SLOTS - 1) / SECTOR_SLOTS : 0)
        if (first + SECTOR_SLOTS * i < slot_count)
            kgen_prefetch(slots + first + SECTOR_SLOTS * i);
}

/* Insert-or-add, after table_order, with a work-item for each place of each run. The runs are cut
 * into as many slices, and the launch takes the first slice of each, then the second, and so on. */
PLAIN_KERNEL table_sweep(__global ulong *slots, uint slot_count, __global ulong *pool,
                         __global const ulong *entries, __global const uint *lengths,
                         uint run_count, __global uint *report)
{
    enum { SLICES = ORDER_RUN / SWEEP_LANES };
    __local uint sums[2];
    TABLE_SHARE(i, 2)
        sums[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint item = get_global_id(0), run = item / SWEEP_LANES % run_count;
    const uint slice = item / SWEEP_LANES / run_count, length = lengths[run];
    const uint at = slice * length / SLICES + item % SWEEP_LANES;
    table_prefetch(slots, slot_count);
    table_dead dead = {0, 0};
    if (at < (slice + 1) * length / SLICES) {
        const ulong entry = entries[run * ORDER_RUN + at];
        if (table_add(slots, slot_count, pool, entry, 0))
            table_bury(&dead, pool, entry);
    }
    table_report(dead, sums, report);
}
#endif
