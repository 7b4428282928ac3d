/* Writing results, and keeping track of values that were never written. */
#include "tools/sim/ptx/warp.h"

#define BIT(lane) (UINT32_C(1) << (lane))
#define EIGHT_BITS(at)                                                                  \
    BIT(at), BIT((at) + 1), BIT((at) + 2), BIT((at) + 3), BIT((at) + 4), BIT((at) + 5), \
        BIT((at) + 6), BIT((at) + 7)

/* Loops that look their bit up vectorise, where those that shift do not. */
static const uint32_t lane_bits[PTX_LANES] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16),
                                              EIGHT_BITS(24)};

PTX_LANE_LOOP static uint32_t true_lanes(const uint32_t *words)
{
    uint32_t lanes = 0;
    PTX_EACH_LANE(lane)
        lanes |= lane_bits[lane] & -(uint32_t)(words[lane] != 0);
    return lanes;
}

uint32_t ptx_true_lanes(const uint32_t *words)
{
    return true_lanes(words);
}

#define BLEND(name, word)                                                                     \
    PTX_LANE_LOOP static void name(void *restrict result, const void *values, uint32_t lanes) \
    {                                                                                         \
        PTX_EACH_LANE(lane) {                                                                 \
            const word kept = PTX_LANE(word, result),                                         \
                       chosen = -(word)((lanes & lane_bits[lane]) != 0);                      \
            ((word *)result)[lane] = kept ^ ((kept ^ PTX_LANE(word, values)) & chosen);       \
        }                                                                                     \
    }
BLEND(blend_words, uint32_t)
BLEND(blend_wide_words, uint64_t)

void ptx_set_result(ptx_warp *warp, unsigned index, const void *values, ptx_unwritten unwritten)
{
    uint32_t slot = warp->current->results[index];
    if (warp->current->wide_results >> index & 1) {
        blend_wide_words(warp->slots[slot], values, warp->active);
    } else {
        blend_words(warp->slots[slot], values, warp->active);
        unwritten = ptx_both_words((uint32_t)unwritten);
    }
    ptx_unwritten changed = ptx_both_words(warp->active);
    warp->unwritten[slot] = (warp->unwritten[slot] & ~changed) | (unwritten & changed);
}

/* The lanes in which one of the first two sources is written, and is as true as `truth`. */
static uint32_t settled_lanes(const ptx_warp *warp, bool truth)
{
    uint32_t settled = 0;
    for (unsigned i = 0; i < 2; i++) {
        uint32_t lanes = ptx_true_lanes(ptx_source(warp, i));
        settled |= (truth ? lanes : ~lanes) & ~ptx_unwritten_source(warp, i);
    }
    return settled;
}

/* Moves that join two words, or part them, keep each word's state. */
static ptx_unwritten spoiled_words(const ptx_warp *warp, const ptx_instruction *in, unsigned result)
{
    ptx_unwritten first = warp->unwritten[in->sources[0]];
    if (in->source_count == 2)
        return warp->unwritten[in->sources[1]] << PTX_LANES | (uint32_t)first;
    return result == 0 ? first : first >> PTX_LANES;
}

static ptx_unwritten spoiled(const ptx_warp *warp, const ptx_instruction *in, unsigned result,
                             uint32_t any)
{
    switch (in->form->row->spoiling) {
    case PTX_SPOILS_ITS_WORD:
        return spoiled_words(warp, in, result);
    case PTX_SPOILS_UNLESS_ZERO:
        return ptx_both_words(any & ~settled_lanes(warp, false));
    case PTX_SPOILS_UNLESS_TRUE:
        return ptx_both_words(any & ~settled_lanes(warp, true));
    case PTX_SPOILS_IF_CHOSEN: {
        ptx_unwritten first = ptx_both_words(ptx_true_lanes(ptx_source(warp, 2)));
        return (warp->unwritten[in->sources[0]] & first) |
               (warp->unwritten[in->sources[1]] & ~first) | warp->unwritten[in->sources[2]];
    }
    case PTX_SPOILS_IF_BOTH: {
        uint32_t lanes = ptx_unwritten_source(warp, 0) & ptx_unwritten_source(warp, 1);
        for (unsigned i = 2; i < in->source_count; i++)
            lanes |= ptx_unwritten_source(warp, i);
        return ptx_both_words(lanes);
    }
    default:
        return ptx_both_words(any);
    }
}

void ptx_compute_carefully(ptx_warp *warp, const ptx_instruction *in)
{
    uint32_t any = 0;
    for (unsigned i = 0; i < in->source_count; i++)
        any |= ptx_unwritten_source(warp, i);
    alignas(64) uint64_t values[2][PTX_LANES];
    in->compute(values, ptx_source(warp, 0), ptx_source(warp, 1), ptx_source(warp, 2), warp);
    for (unsigned i = 0; i < in->result_count; i++)
        ptx_set_result(warp, i, values[i], any ? spoiled(warp, in, i, any) : 0);
}

/* Special registers --------------------------------------------------------------------------- */

static uint32_t thread_id(const sim_wave *wave, unsigned lane, unsigned axis)
{
    uint32_t id[3];
    sim_thread_id(wave, lane, id);
    return id[axis];
}

#define SPECIAL(name, value)                                                 \
    static uint32_t name(const sim_wave *wave, unsigned lane, unsigned axis) \
    {                                                                        \
        (void)wave, (void)lane, (void)axis;                                  \
        return value;                                                        \
    }
SPECIAL(group_size, wave->launch->group_size[axis])
SPECIAL(group_id, wave->group_id[axis])
SPECIAL(group_count, wave->launch->groups[axis])
SPECIAL(lane_id, lane)
SPECIAL(warp_size, PTX_LANES)
SPECIAL(this_lane, BIT(lane))
SPECIAL(lower_lanes, BIT(lane) - 1)
SPECIAL(this_and_lower_lanes, 2 * BIT(lane) - 1)
SPECIAL(higher_lanes, 0 - 2 * BIT(lane))
SPECIAL(this_and_higher_lanes, 0 - BIT(lane))

#define ALONG_AXES(name, read, follows_group)                                 \
    {name ".x", read, 0, follows_group}, {name ".y", read, 1, follows_group}, \
    {                                                                         \
        name ".z", read, 2, follows_group                                     \
    }

const ptx_special ptx_specials[] = {
    ALONG_AXES("%tid", thread_id, false),
    ALONG_AXES("%ntid", group_size, false),
    ALONG_AXES("%ctaid", group_id, true),
    ALONG_AXES("%nctaid", group_count, false),
    {"%laneid", .read = lane_id},
    {"WARP_SZ", .read = warp_size},
    {"%lanemask_eq", .read = this_lane},
    {"%lanemask_lt", .read = lower_lanes},
    {"%lanemask_le", .read = this_and_lower_lanes},
    {"%lanemask_gt", .read = higher_lanes},
    {"%lanemask_ge", .read = this_and_higher_lanes},
    {0},
};
