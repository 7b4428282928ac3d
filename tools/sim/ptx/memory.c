/* Loads, stores, atomics and fences. */
#include "tools/sim/ptx/warp.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>

enum { WORD_BYTES = 4, MOST_WORDS = 4, CORE_SPACES = 3 };

/* One instruction's access, sorted into the core's spaces. */
typedef struct {
    alignas(64) uint64_t addresses[PTX_LANES];
    sim_lanes lanes[CORE_SPACES];
    unsigned size, word_count;
    bool ordered;
} request;

PTX_LANE_LOOP static void add_offset(uint64_t *restrict addresses, const uint64_t *bases,
                                     uint64_t offset)
{
    PTX_EACH_LANE(lane)
        addresses[lane] = bases[lane] + offset;
}

static void sort_generic(request *r, uint32_t active)
{
    SIM_FOR_EACH_LANE(lane, active) {
        uint64_t window = r->addresses[lane] & -PTX_WINDOW_BYTES;
        sim_space space = window == PTX_SHARED_WINDOW  ? SIM_LOCAL
                          : window == PTX_LOCAL_WINDOW ? SIM_PRIVATE
                                                       : SIM_GLOBAL;
        r->lanes[space] |= (sim_lanes)1 << lane;
        r->addresses[lane] -= space == SIM_GLOBAL ? 0 : window;
    }
}

static void order(ptx_warp *warp)
{
    atomic_thread_fence(memory_order_seq_cst);
    sim_wave_fence(warp->wave);
}

static bool prepare(ptx_warp *warp, const ptx_instruction *in, request *r)
{
    static const sim_space spaces[] = {[PTX_GLOBAL] = SIM_GLOBAL,
                                       [PTX_SHARED] = SIM_LOCAL,
                                       [PTX_LOCAL] = SIM_PRIVATE,
                                       [PTX_CONST] = SIM_GLOBAL,
                                       [PTX_PARAM] = SIM_PRIVATE};
    const ptx_form *form = in->form;
    uint64_t origin = form->space == PTX_CONST ? warp->code->constants_address : 0;
    add_offset(r->addresses, ptx_source(warp, 0), origin + (uint64_t)(int64_t)in->offset);
    r->size = form->type->bits / 8 * form->elements;
    r->word_count = (r->size + WORD_BYTES - 1) / WORD_BYTES;
    memset(r->lanes, 0, sizeof r->lanes);
    if (form->space == PTX_GENERIC)
        sort_generic(r, warp->active);
    else
        r->lanes[spaces[form->space]] = warp->active;
    r->ordered = form->ordered;
    if (form->ordered)
        order(warp);
    return sim_require_written(warp->wave, ptx_unwritten_source(warp, 0), "an address");
}

static sim_access access_in(const request *r, sim_space space)
{
    return (sim_access){space, r->lanes[space], r->addresses, r->size, r->size, !r->ordered};
}

/* Loads --------------------------------------------------------------------------------------- */

/* Such a load nearly always has one address for all lanes, so each address is read once. */
static bool read_arguments(ptx_warp *warp, const request *r, uint32_t *const words[])
{
    uint64_t previous = 0;
    uint32_t value[MOST_WORDS] = {0};
    SIM_FOR_EACH_LANE(lane, warp->active) {
        if (r->addresses[lane] != previous || !previous) {
            previous = r->addresses[lane];
            uint64_t offset = previous - PTX_ARGUMENTS_ADDRESS;
            uint32_t bytes = warp->code->argument_bytes;
            if (offset > bytes || r->size > bytes - offset)
                return sim_fail(warp->wave, lane, SIM_FAULT_ADDRESS,
                                "out of bounds: %u bytes at offset %" PRId64
                                " of %u bytes of arguments",
                                r->size, (int64_t)offset, bytes);
            if (offset % r->size)
                return sim_fail(warp->wave, lane, SIM_FAULT_ALIGNMENT,
                                "misaligned access: %u bytes at offset %" PRIu64
                                " of the arguments",
                                r->size, offset);
            memcpy(value, (const char *)warp->wave->launch->arguments + offset, r->size);
        }
        for (unsigned w = 0; w < r->word_count; w++)
            words[w][lane] = value[w];
    }
    return true;
}

static bool read_words(ptx_warp *warp, const request *r, uint32_t *const words[],
                       sim_lanes unwritten[])
{
    warp->polls += warp->current->form->ordered;
    if (warp->current->form->space == PTX_PARAM &&
        r->addresses[sim_lowest_lane(warp->active)] >= PTX_ARGUMENTS_ADDRESS / 2)
        return read_arguments(warp, r, words);
    for (sim_space space = 0; space < (sim_space)CORE_SPACES; space++) {
        sim_access access = access_in(r, space);
        if (access.lanes && !sim_load(warp->wave, &access, words, unwritten))
            return false;
    }
    return true;
}

/* Elements of 32 bits go straight to their registers. */
static bool load_words(ptx_warp *warp, const ptx_instruction *in)
{
    request r;
    uint32_t *words[MOST_WORDS];
    sim_lanes unwritten[MOST_WORDS] = {0};
    for (unsigned i = 0; i < MOST_WORDS; i++)
        words[i] = warp->slots[in->results[i]];
    if (!prepare(warp, in, &r) || !read_words(warp, &r, words, unwritten))
        return false;
    for (unsigned i = 0; i < in->result_count; i++) {
        ptx_unwritten *state = &warp->unwritten[in->results[i]];
        *state = (*state & ~ptx_both_words(warp->active)) | ptx_both_words((uint32_t)unwritten[i]);
    }
    return true;
}

PTX_LANE_LOOP static void join_words(uint64_t *restrict values, const uint32_t *low,
                                     const uint32_t *high)
{
    PTX_EACH_LANE(lane)
        values[lane] = (uint64_t)high[lane] << 32 | low[lane];
}

PTX_LANE_LOOP static void extract(uint32_t *restrict values, const uint32_t *words, unsigned shift,
                                  const ptx_type *type)
{
    uint32_t mask = (UINT32_C(1) << type->bits) - 1;
    uint32_t sign = (uint32_t)(type->kind == PTX_SIGNED) << (type->bits - 1);
    PTX_EACH_LANE(lane)
        values[lane] = ((words[lane] >> shift & mask) ^ sign) - sign;
}

static bool load(ptx_warp *warp, const ptx_instruction *in)
{
    const ptx_type *type = in->form->type;
    if (type->bits == 32)
        return load_words(warp, in);
    request r;
    alignas(64) ptx_slot loaded[MOST_WORDS] = {0};
    uint32_t *const words[] = {loaded[0], loaded[1], loaded[2], loaded[3]};
    sim_lanes unwritten[MOST_WORDS] = {0};
    if (!prepare(warp, in, &r) || !read_words(warp, &r, words, unwritten))
        return false;
    for (unsigned i = 0; i < in->result_count; i++) {
        unsigned word = i * type->bits / 32;
        if (type->bits == 64) {
            alignas(64) uint64_t values[PTX_LANES];
            join_words(values, loaded[word], loaded[word + 1]);
            ptx_set_result(warp, i, values, unwritten[word + 1] << PTX_LANES | unwritten[word]);
        } else {
            alignas(64) ptx_slot values;
            extract(values, loaded[word], i * type->bits % 32, type);
            ptx_set_result(warp, i, values, unwritten[word]);
        }
    }
    return true;
}

/* Stores -------------------------------------------------------------------------------------- */

PTX_LANE_LOOP static void split_words(uint32_t *restrict low, uint32_t *restrict high,
                                      const uint64_t *values)
{
    PTX_EACH_LANE(lane) {
        low[lane] = (uint32_t)values[lane];
        high[lane] = (uint32_t)(values[lane] >> 32);
    }
}

/* Puts values above the first `shift` bits of `below`. */
PTX_LANE_LOOP static void insert(uint32_t *words, const uint32_t *below, const uint32_t *values,
                                 unsigned shift)
{
    uint32_t kept = (UINT32_C(1) << shift) - 1;
    PTX_EACH_LANE(lane)
        words[lane] = (below[lane] & kept) | values[lane] << shift;
}

static bool store(ptx_warp *warp, const ptx_instruction *in)
{
    request r;
    if (!prepare(warp, in, &r))
        return false;
    alignas(64) ptx_slot packed[MOST_WORDS];
    const uint32_t *words[] = {packed[0], packed[1], packed[2], packed[3]};
    sim_lanes unwritten[MOST_WORDS] = {0};
    unsigned bits = in->form->type->bits;
    for (unsigned i = 0; i < in->form->elements; i++) {
        unsigned word = i * bits / 32;
        const void *values = ptx_source(warp, 1 + i);
        ptx_unwritten state = warp->unwritten[in->sources[1 + i]];
        unwritten[word] |= (uint32_t)state;
        if (bits == 64) {
            split_words(packed[word], packed[word + 1], values);
            unwritten[word + 1] = state >> PTX_LANES;
        } else if (i * bits % 32 == 0) {
            words[word] = values;
        } else {
            insert(packed[word], words[word], values, i * bits % 32);
            words[word] = packed[word];
        }
    }
    for (sim_space space = 0; space < (sim_space)CORE_SPACES; space++) {
        sim_access access = access_in(&r, space);
        if (access.lanes && !sim_store(warp->wave, &access, words, unwritten))
            return false;
    }
    return true;
}

/* Atomics ------------------------------------------------------------------------------------- */

static uint64_t flushed(uint64_t bits)
{
    return fabsf(ptx_float((uint32_t)bits)) < FLT_MIN ? bits & (uint32_t)INT32_MIN : bits;
}

/* In global memory, and only there, adding floats flushes subnormals. */
static uint64_t add_flushing(uint64_t old, uint64_t operand, uint64_t compare, unsigned size)
{
    return flushed(sim_atomic_add_float(flushed(old), flushed(operand), compare, size));
}

static void widen_source(const ptx_warp *warp, unsigned index, uint64_t *values)
{
    const void *source = ptx_source(warp, index);
    if (warp->current->form->type->bits == 64)
        memcpy(values, source, PTX_RESULT_BYTES);
    else
        PTX_EACH_LANE(lane)
            values[lane] = PTX_LANE(uint32_t, source);
}

static bool update(ptx_warp *warp, const ptx_instruction *in)
{
    request r;
    if (!prepare(warp, in, &r))
        return false;
    if (r.lanes[SIM_PRIVATE])
        return sim_fail(warp->wave, sim_lowest_lane(r.lanes[SIM_PRIVATE]), SIM_FAULT_ADDRESS,
                        "an atomic operation on private memory");
    warp->polls++;
    uint64_t operands[PTX_LANES], compares[PTX_LANES], old[PTX_LANES] = {0};
    widen_source(warp, in->source_count - 1U, operands);
    widen_source(warp, 1, compares);
    sim_lanes old_unwritten = 0;
    for (sim_space space = SIM_GLOBAL; space <= SIM_LOCAL; space++) {
        sim_access access = access_in(&r, space);
        sim_atomic atomic = {in->form->row->combine,
                             operands,
                             compares,
                             ptx_unwritten_source(warp, 1) | ptx_unwritten_source(warp, 2),
                             old,
                             0};
        if (atomic.combine == sim_atomic_add_float && r.size == sizeof(float) &&
            space == SIM_GLOBAL)
            atomic.combine = add_flushing;
        if (!sim_update(warp->wave, &access, &atomic))
            return false;
        old_unwritten |= atomic.old_unwritten;
    }
    ptx_slot low, high;
    split_words(low, high, old);
    if (in->result_count)
        ptx_set_result(warp, 0, r.size == sizeof *old ? (const void *)old : low,
                       ptx_both_words((uint32_t)old_unwritten));
    return true;
}

static bool fence(ptx_warp *warp, const ptx_instruction *in)
{
    (void)in;
    order(warp);
    return true;
}

static bool give_way(ptx_warp *warp, const ptx_instruction *in)
{
    (void)in;
    warp->polls++;
    return true;
}

/* A prefetch has no effect that a program can see, whatever its address. */
static bool ignore(ptx_warp *warp, const ptx_instruction *in)
{
    (void)warp, (void)in;
    return true;
}

#define SCALAR ".{{b,s,u}{8,16,32,64},f32,f64}"
#define ANY_SHAPE "{{,.v2}" SCALAR ",.v4.{{b,u}{8,16,32},f32}}"
#define SIGNAL ".{b,u}{32,64}"
#define SHAREABLE "{,.global,.shared}"
#define SCOPE "{.cta,.gpu,.sys}"
#define RELAXED "{,.cta,.sys,.relaxed" SCOPE "}"
#define ORDERED "{.acquire,.release,.acq_rel}" SCOPE

#define LOAD(pattern) {"ld" pattern, "v=a", .execute = load, .loose = true}
#define STORE(pattern) {"st" pattern, "=a,v", .execute = store, .loose = true}
#define ATOMIC(operation, combination)                               \
    {"atom" RELAXED SHAREABLE operation, "t=a,t", .execute = update, \
     .combine = sim_atomic_##combination}

const ptx_row ptx_memory_rows[] = {
    LOAD("{,.global,.global.nc,.shared,.local,.const,.param}" ANY_SHAPE),
    LOAD(".volatile" SHAREABLE ANY_SHAPE),
    LOAD("{.relaxed,.acquire}" SCOPE SHAREABLE SIGNAL),
    LOAD(".mmio.relaxed.sys.global" SIGNAL),
    STORE("{,.global,.shared,.local,.param}" ANY_SHAPE),
    STORE(".volatile" SHAREABLE ANY_SHAPE),
    STORE("{.relaxed,.release}" SCOPE SHAREABLE SIGNAL),
    STORE(".mmio.relaxed.sys.global" SIGNAL),

    ATOMIC(".add.{s32,u32,u64}", add),
    ATOMIC(".add.f{32,64}", add_float),
    ATOMIC(".min.s{32,64}", min_signed),
    ATOMIC(".min.u{32,64}", min_unsigned),
    ATOMIC(".max.s{32,64}", max_signed),
    ATOMIC(".max.u{32,64}", max_unsigned),
    ATOMIC(".inc.u32", increment),
    ATOMIC(".dec.u32", decrement),
    ATOMIC(".and.b{32,64}", and),
    ATOMIC(".or.b{32,64}", or),
    ATOMIC(".xor.b{32,64}", xor),
    ATOMIC(".exch.b{32,64}", exchange),
    {"atom{" RELAXED "," ORDERED "}" SHAREABLE ".cas.b{32,64}", "t=a,t,t", .execute = update,
     .combine = sim_atomic_compare_exchange},

    {"prefetch.global.L2", "=a", .execute = ignore},
    {"membar.{cta,gl,sys}", "=", .execute = fence},
    {"fence.{sc,acq_rel,acquire,release}" SCOPE, "=", .execute = fence},
    {"nanosleep.u32", "=t", .execute = give_way},
    {0},
};
