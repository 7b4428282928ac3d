/* Instructions in which a warp's lanes exchange values. The last source of each names the lanes
 * that take part, and all of those that have not ended are active when it runs. */
#include "tools/sim/ptx/warp.h"

/* The lanes that each active lane exchanges with, which must be of one mind about it. */
static bool find_members(ptx_warp *warp, const ptx_instruction *in, ptx_slot members)
{
    unsigned last = in->source_count - 1U;
    const uint32_t *masks = ptx_source(warp, last);
    if (!sim_require_written(warp->wave, ptx_unwritten_source(warp, last), "a mask of lanes"))
        return false;
    PTX_EACH_LANE(lane)
        members[lane] = masks[lane] & warp->active;
    for (uint32_t left = warp->active; left;) {
        unsigned leader = sim_lowest_lane(left);
        if (!(members[leader] >> leader & 1))
            return sim_fail(warp->wave, leader, SIM_FAULT_BARRIER,
                            "divergent exchange: the mask 0x%08x lacks its own lane",
                            masks[leader]);
        SIM_FOR_EACH_LANE(lane, members[leader])
            if (masks[lane] != masks[leader])
                return sim_fail(
                    warp->wave, lane, SIM_FAULT_BARRIER,
                    "divergent exchange: the mask is 0x%08x here, but 0x%08x in lane %u",
                    masks[lane], masks[leader], leader);
        left &= ~members[leader];
    }
    return true;
}

static bool synchronise(ptx_warp *warp, const ptx_instruction *in)
{
    ptx_slot members;
    sim_wave_synchronise(warp->wave);
    return find_members(warp, in, members);
}

static bool active_mask(ptx_warp *warp, const ptx_instruction *in)
{
    (void)in;
    ptx_slot masks;
    PTX_EACH_LANE(lane)
        masks[lane] = warp->active;
    ptx_set_result(warp, 0, masks, 0);
    return true;
}

/* Shuffles ------------------------------------------------------------------------------------ */

typedef enum { UP, DOWN, BUTTERFLY, INDEXED } shuffle_mode;

/* The lane to read, or -1 if it lies outside the reader's segment. */
static int partner(shuffle_mode mode, int lane, uint32_t operand, uint32_t bounds)
{
    int distance = (int)(operand % PTX_LANES), segment = (int)(bounds / 256 % PTX_LANES);
    int limit = (lane & segment) | ((int)(bounds % PTX_LANES) & ~segment);
    if (mode == UP)
        return lane - distance >= limit ? lane - distance : -1;
    int other = mode == DOWN        ? lane + distance
                : mode == BUTTERFLY ? lane ^ distance
                                    : (lane & segment) | (distance & ~segment);
    return other <= limit ? other : -1;
}

/* A value from a lane that takes no part counts as never written. */
static bool shuffle(ptx_warp *warp, const ptx_instruction *in, shuffle_mode mode)
{
    ptx_slot members, values = {0}, in_range = {0};
    if (!find_members(warp, in, members))
        return false;
    const uint32_t *offered = ptx_source(warp, 0), *operands = ptx_source(warp, 1),
                   *bounds = ptx_source(warp, 2);
    uint32_t unsure = ptx_unwritten_source(warp, 1) | ptx_unwritten_source(warp, 2);
    uint32_t written = ~ptx_unwritten_source(warp, 0), unwritten = unsure;
    SIM_FOR_EACH_LANE(lane, warp->active) {
        int other = partner(mode, (int)lane, operands[lane], bounds[lane]);
        unsigned from = other < 0 ? (unsigned)lane : (unsigned)other;
        values[lane] = offered[from];
        in_range[lane] = other >= 0;
        unwritten |= (~(written & members[lane]) >> from & 1) << lane;
    }
    ptx_set_result(warp, 0, values, unwritten);
    if (in->result_count > 1)
        ptx_set_result(warp, 1, in_range, unsure);
    return true;
}

#define SHUFFLE(name, mode)                                     \
    static bool name(ptx_warp *warp, const ptx_instruction *in) \
    {                                                           \
        return shuffle(warp, in, mode);                         \
    }
SHUFFLE(shuffle_up, UP)
SHUFFLE(shuffle_down, DOWN)
SHUFFLE(shuffle_butterfly, BUTTERFLY)
SHUFFLE(shuffle_indexed, INDEXED)

/* Votes, matches and reductions --------------------------------------------------------------- */

/* What one lane gets from the first source of its members. */
typedef uint32_t summary(const ptx_warp *warp, uint32_t members, unsigned lane);

static bool summarise(ptx_warp *warp, const ptx_instruction *in, summary *summary_of)
{
    ptx_slot members, values = {0};
    if (!find_members(warp, in, members))
        return false;
    uint32_t unwritten = 0;
    SIM_FOR_EACH_LANE(lane, warp->active) {
        values[lane] = summary_of(warp, members[lane], lane);
        unwritten |= (uint32_t)((ptx_unwritten_source(warp, 0) & members[lane]) != 0) << lane;
    }
    ptx_set_result(warp, 0, values, unwritten);
    return true;
}

static uint32_t ballot(const ptx_warp *warp, uint32_t members)
{
    return ptx_true_lanes(ptx_source(warp, 0)) & members;
}

static uint32_t matching(const ptx_warp *warp, uint32_t members, unsigned own)
{
    const uint32_t *words = ptx_source(warp, 0);
    size_t width = warp->current->form->type->bits / 32;
    uint32_t lanes = 0;
    SIM_FOR_EACH_LANE(lane, members)
        lanes |= (uint32_t)!memcmp(words + lane * width, words + own * width, width * sizeof *words)
                 << lane;
    return lanes;
}

static uint32_t reduced(const ptx_warp *warp, uint32_t members)
{
    const uint32_t *words = ptx_source(warp, 0);
    uint32_t total = words[sim_lowest_lane(members)];
    SIM_FOR_EACH_LANE(lane, members & (members - 1))
        total = (uint32_t)warp->current->form->row->combine(total, words[lane], 0, sizeof total);
    return total;
}

#define SUMMARY(name, value)                                                               \
    static uint32_t name##_for_lane(const ptx_warp *warp, uint32_t members, unsigned lane) \
    {                                                                                      \
        (void)lane;                                                                        \
        return value;                                                                      \
    }                                                                                      \
    static bool name(ptx_warp *warp, const ptx_instruction *in)                            \
    {                                                                                      \
        return summarise(warp, in, name##_for_lane);                                       \
    }
SUMMARY(vote_ballot, ballot(warp, members))
SUMMARY(vote_any, ballot(warp, members) != 0)
SUMMARY(vote_all, ballot(warp, members) == members)
SUMMARY(vote_uniform, ballot(warp, members) == members || ballot(warp, members) == 0)
SUMMARY(match_any, matching(warp, members, lane))
SUMMARY(reduce, reduced(warp, members))

#define ROW(pattern, syntax, function) \
    {pattern, syntax, .role = PTX_COLLECTIVE, .execute = (function)}
#define SHUFFLE_ROWS(mode, function)                      \
    ROW("shfl.sync." mode ".b32", "t=t,u,u,u", function), \
        ROW("shfl.sync." mode ".b32", "t|p=t,u,u,u", function)
#define REDUCTION(operation, combination)                                         \
    {"redux.sync." operation, "t=t,u", .role = PTX_COLLECTIVE, .execute = reduce, \
     .combine = sim_atomic_##combination}

const ptx_row ptx_collective_rows[] = {
    {"activemask.b32", "t=", .execute = active_mask},
    ROW("bar.warp.sync", "=u", synchronise),
    SHUFFLE_ROWS("up", shuffle_up),
    SHUFFLE_ROWS("down", shuffle_down),
    SHUFFLE_ROWS("bfly", shuffle_butterfly),
    SHUFFLE_ROWS("idx", shuffle_indexed),
    ROW("vote.sync.ballot.b32", "t=p,u", vote_ballot),
    ROW("vote.sync.any.pred", "t=p,u", vote_any),
    ROW("vote.sync.all.pred", "t=p,u", vote_all),
    ROW("vote.sync.uni.pred", "t=p,u", vote_uniform),
    ROW("match.any.sync.b{32,64}", "u=t,u", match_any),
    REDUCTION("add.{s,u}32", add),
    REDUCTION("min.s32", min_signed),
    REDUCTION("min.u32", min_unsigned),
    REDUCTION("max.s32", max_signed),
    REDUCTION("max.u32", max_unsigned),
    REDUCTION("and.b32", and),
    REDUCTION("or.b32", or),
    REDUCTION("xor.b32", xor),
    {0},
};
