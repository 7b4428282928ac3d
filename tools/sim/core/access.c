#include "tools/sim/core/group.h"

#include <inttypes.h>
#include <string.h>

enum { WORD_BYTES = 4 };
#define WRITTEN_WORD UINT32_C(0x01010101)

/* The addresses of one access, taken together. */
typedef struct {
    uint64_t lowest, highest;
    uint64_t bits; /* those set in any of them */
    bool dense;    /* a run of lanes that take a word each, one after another */
    unsigned first_lane, lane_count;
} extent;

/* Where an access that has passed its checks lies on the host. */
typedef struct {
    extent extent;
    sim_allocation *allocation;
    uint64_t origin;    /* the address of the allocation's first byte, for lane 0 */
    size_t lane_stride; /* not 0 only in private memory */
} placement;

typedef enum { REFUSED, PLACED, SPANS_ALLOCATIONS } verdict;

SIM_INLINE extent measure(const sim_access *access)
{
    extent e = {.first_lane = sim_lowest_lane(access->lanes),
                .lane_count = (unsigned)__builtin_popcountll(access->lanes)};
    const uint64_t *run = access->addresses + e.first_lane;
    e.lowest = e.highest = e.bits = run[0];
    if (access->size == WORD_BYTES && access->space != SIM_PRIVATE &&
        access->lanes >> e.first_lane == sim_first_lanes(e.lane_count)) {
        uint64_t strays = 0;
        for (uint64_t i = 0; i < e.lane_count; i++)
            strays |= run[i] ^ (run[0] + i * WORD_BYTES);
        e.dense = !strays && run[0] <= run[e.lane_count - 1];
    }
    if (e.dense) {
        e.highest = run[e.lane_count - 1];
        return e;
    }
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        uint64_t address = access->addresses[lane];
        e.lowest = address < e.lowest ? address : e.lowest;
        e.highest = address > e.highest ? address : e.highest;
        e.bits |= address;
    }
    return e;
}

/* Finds the memory that holds all of the extent, if one does. */
SIM_INLINE bool locate(const sim_wave *wave, const sim_access *access, placement *p)
{
    sim_group *group = wave->group;
    uint64_t size;
    p->lane_stride = 0;
    if (access->space == SIM_GLOBAL) {
        p->allocation = sim_memory_find(group->global, p->extent.lowest, access->size);
        if (!p->allocation)
            return false;
        p->origin = p->allocation->address;
        return p->extent.highest - p->origin <= p->allocation->size - access->size;
    }
    if (access->space == SIM_LOCAL) {
        p->allocation = &group->local;
        p->origin = 0;
        size = group->local.size;
    } else {
        p->allocation = &group->private;
        size = p->lane_stride = wave->launch->private_bytes;
        p->origin = 0 - size * wave->index * wave->launch->machine->wave_lanes;
    }
    return access->size <= size && p->extent.highest <= size - access->size;
}

static void fail_placement(sim_wave *wave, const sim_access *access, unsigned lane)
{
    uint64_t address = access->addresses[lane];
    if (address & (access->alignment - 1)) {
        sim_fail(wave, lane, SIM_FAULT_ALIGNMENT,
                 "misaligned access: address 0x%" PRIx64 " is not a multiple of %u", address,
                 access->alignment);
    } else if (access->space == SIM_GLOBAL) {
        sim_report why;
        sim_memory_explain(wave->group->global, address, access->size, &why);
        sim_fail(wave, lane, why.kind, "%s", why.text);
    } else {
        bool local = access->space == SIM_LOCAL;
        sim_fail(wave, lane, SIM_FAULT_ADDRESS,
                 "out of bounds: %u bytes at offset %" PRId64 " of %u bytes of %s memory",
                 access->size, (int64_t)address,
                 local ? wave->launch->local_bytes : wave->launch->private_bytes,
                 local ? "local" : "private");
    }
}

/* An access that is not in one piece is taken again a lane at a time, which also finds the lane
 * to blame. */
SIM_INLINE verdict place(sim_wave *wave, const sim_access *access, sim_direction direction,
                         placement *p)
{
    p->extent = measure(access);
    const extent *e = &p->extent;
    if ((e->bits & (access->alignment - 1)) || !locate(wave, access, p)) {
        if (e->lane_count > 1)
            return SPANS_ALLOCATIONS;
        fail_placement(wave, access, e->first_lane);
        return REFUSED;
    }
    if (direction != SIM_READ && p->allocation->read_only) {
        sim_fail(wave, e->first_lane, SIM_FAULT_ADDRESS,
                 "a store to read-only memory at 0x%" PRIx64, access->addresses[e->first_lane]);
        return REFUSED;
    }
    if (access->space != SIM_LOCAL)
        return PLACED;
    sim_history *history = &wave->group->history;
    if ((e->bits | access->size) % WORD_BYTES)
        sim_history_track_bytes(history);
    return sim_history_record(history, wave, access, direction, e->dense) ? PLACED : REFUSED;
}

SIM_INLINE size_t offset_of(const placement *p, const sim_access *access, size_t lane)
{
    return access->addresses[lane] - p->origin + lane * p->lane_stride;
}

static sim_access one_lane(const sim_access *access, unsigned lane)
{
    sim_access single = *access;
    single.lanes = (sim_lanes)1 << lane;
    return single;
}

/* Loads `size` bytes, a constant, from `skip` bytes into each lane's part. Returns the lanes in
 * which they were never written. */
SIM_INLINE sim_lanes gather(const placement *p, const sim_access *access, size_t skip, size_t size,
                            uint32_t *restrict words)
{
    const uint8_t *bytes = p->allocation->bytes + skip;
    const uint8_t *written = p->allocation->all_written ? NULL : p->allocation->written + skip;
    sim_lanes unwritten = 0;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        size_t offset = offset_of(p, access, lane);
        uint32_t word = 0;
        memcpy(&word, bytes + offset, size);
        words[lane] = word;
        uint32_t marks = WRITTEN_WORD;
        if (written)
            memcpy(&marks, written + offset, size);
        unwritten |= (sim_lanes)(marks != WRITTEN_WORD) << lane;
    }
    return unwritten;
}

SIM_INLINE void scatter(const placement *p, const sim_access *access, size_t skip, size_t size,
                        const uint32_t *restrict words, sim_lanes unwritten)
{
    uint8_t *bytes = p->allocation->bytes + skip;
    uint8_t *written = p->allocation->all_written ? NULL : p->allocation->written + skip;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        size_t offset = offset_of(p, access, lane);
        uint32_t marks = unwritten >> lane & 1 ? 0 : WRITTEN_WORD;
        if (written)
            memcpy(written + offset, &marks, size);
        memcpy(bytes + offset, &words[lane], size);
    }
}

SIM_INLINE sim_lanes load_word(const placement *p, const sim_access *access, unsigned word,
                               uint32_t *words)
{
    const extent *e = &p->extent;
    if (e->dense) {
        size_t offset = e->lowest - p->origin;
        size_t size = e->lane_count * WORD_BYTES;
        if (p->allocation->all_written || !memchr(p->allocation->written + offset, 0, size)) {
            memcpy(words + e->first_lane, p->allocation->bytes + offset, size);
            return 0;
        }
    }
    return access->size == 1   ? gather(p, access, 0, 1, words)
           : access->size == 2 ? gather(p, access, 0, 2, words)
                               : gather(p, access, word * WORD_BYTES, WORD_BYTES, words);
}

SIM_INLINE void store_word(const placement *p, const sim_access *access, unsigned word,
                           const uint32_t *words, sim_lanes unwritten)
{
    const extent *e = &p->extent;
    if (e->dense && !unwritten) {
        size_t offset = e->lowest - p->origin;
        size_t size = e->lane_count * WORD_BYTES;
        if (!p->allocation->all_written)
            memset(p->allocation->written + offset, 1, size);
        memcpy(p->allocation->bytes + offset, words + e->first_lane, size);
    } else if (access->size == 1) {
        scatter(p, access, 0, 1, words, unwritten);
    } else if (access->size == 2) {
        scatter(p, access, 0, 2, words, unwritten);
    } else {
        scatter(p, access, word * WORD_BYTES, WORD_BYTES, words, unwritten);
    }
}

SIM_INLINE bool is_watched(const sim_access *access)
{
    return access->can_race && access->space == SIM_GLOBAL && access->size >= WORD_BYTES;
}

SIM_VECTORISED static verdict load(sim_wave *wave, const sim_access *access,
                                   uint32_t *const words[], sim_lanes unwritten[])
{
    placement p;
    verdict outcome = place(wave, access, SIM_READ, &p);
    for (unsigned w = 0; outcome == PLACED && w * WORD_BYTES < access->size; w++) {
        unwritten[w] = (unwritten[w] & ~access->lanes) | load_word(&p, access, w, words[w]);
        if (is_watched(access))
            unwritten[w] |= sim_history_read_global(&wave->group->history, wave, access, w);
    }
    return outcome;
}

static bool require_storable(sim_wave *wave, const sim_access *access, sim_lanes unwritten)
{
    return access->space != SIM_GLOBAL ||
           sim_require_written(wave, unwritten & access->lanes, "a store to global memory");
}

SIM_VECTORISED static verdict store(sim_wave *wave, const sim_access *access,
                                    const uint32_t *const words[], const sim_lanes unwritten[])
{
    placement p;
    verdict outcome = place(wave, access, SIM_WRITE, &p);
    for (unsigned w = 0; outcome == PLACED && w * WORD_BYTES < access->size; w++) {
        if (!require_storable(wave, access, unwritten[w]))
            return REFUSED;
        store_word(&p, access, w, words[w], unwritten[w] & access->lanes);
    }
    if (outcome == PLACED && is_watched(access))
        sim_history_write_global(&wave->group->history, wave, access);
    return outcome;
}

bool sim_load(sim_wave *wave, const sim_access *access, uint32_t *const words[],
              sim_lanes unwritten[])
{
    verdict outcome = access->lanes ? load(wave, access, words, unwritten) : PLACED;
    if (outcome != SPANS_ALLOCATIONS)
        return outcome == PLACED;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        sim_access single = one_lane(access, lane);
        if (load(wave, &single, words, unwritten) == REFUSED)
            return false;
    }
    return true;
}

bool sim_store(sim_wave *wave, const sim_access *access, const uint32_t *const words[],
               const sim_lanes unwritten[])
{
    verdict outcome = access->lanes ? store(wave, access, words, unwritten) : PLACED;
    if (outcome != SPANS_ALLOCATIONS)
        return outcome == PLACED;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        sim_access single = one_lane(access, lane);
        if (store(wave, &single, words, unwritten) == REFUSED)
            return false;
    }
    return true;
}

/* Replaces what `cell` holds, if that is `*expected`; otherwise it corrects the expectation. */
static bool replace(void *cell, unsigned size, uint64_t *expected, uint64_t value)
{
    if (size == sizeof(uint64_t))
        return __atomic_compare_exchange_n((uint64_t *)cell, expected, value, false,
                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    uint32_t narrow = (uint32_t)*expected;
    bool replaced = __atomic_compare_exchange_n((uint32_t *)cell, &narrow, (uint32_t)value, false,
                                                __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    *expected = narrow;
    return replaced;
}

static bool update_lane(sim_wave *wave, const sim_access *access, sim_atomic *atomic, unsigned lane)
{
    placement p;
    if (place(wave, access, SIM_UPDATE, &p) != PLACED)
        return false;
    size_t offset = offset_of(&p, access, lane);
    uint8_t *written = p.allocation->written + offset;
    bool tracked = !p.allocation->all_written;
    sim_lanes found_unwritten = tracked && memchr(written, 0, access->size) ? access->lanes : 0;
    sim_lanes unwritten = atomic->unwritten & access->lanes;
    if (atomic->combine != sim_atomic_exchange)
        unwritten |= found_unwritten;
    if (!require_storable(wave, access, unwritten))
        return false;
    if (tracked)
        memset(written, !unwritten, access->size);
    atomic->old_unwritten |= found_unwritten;

    uint64_t kept_bits = UINT64_MAX >> (64 - 8 * access->size);
    uint64_t operand = atomic->operands[lane] & kept_bits;
    uint64_t compare = atomic->compares ? atomic->compares[lane] & kept_bits : 0;
    uint64_t old = 0;
    while (!replace(p.allocation->bytes + offset, access->size, &old,
                    atomic->combine(old, operand, compare, access->size)))
        continue;
    atomic->old[lane] = old;
    return true;
}

bool sim_update(sim_wave *wave, const sim_access *access, sim_atomic *atomic)
{
    atomic->old_unwritten = 0;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        sim_access single = one_lane(access, lane);
        single.alignment = access->size;
        if (!update_lane(wave, &single, atomic, lane))
            return false;
    }
    return true;
}
