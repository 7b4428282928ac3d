/* Hierarchical temporal memory: a spatial pooler that feeds a temporal memory.
 *
 * A step is a fixed list of phases. A launch is a sequence of ticks: one to open the stream, one
 * for each phase of each row, those that finish the last row, and one to close it. The schedules
 * differ only in the team: one work-item, one group, or (FUSED) all groups. */
#include "htm/state.h"

#include "htm/pooler.h"
#include "htm/segments.h"

#include "htm/growth.h"

#include "htm/memory.h"

enum { BEGIN, SUM, BOUND, COLLECT, COMPETE, LIST, MATCH, ACTIVATE, ALLOCATE, LEARN, OPEN, CLOSE };

typedef struct {
    const __global uint *inputs;
    __global float *scores;
    __global uint *active, *predicted, *winners;
} batch;

KGEN_INLINE void open_stream(const context *c)
{
    SHARED scratch *s = c->s;
    const __global header *h = (const __global header *)c->stream;
    SHARE(column, COLUMNS, c->team)
        s->cells_before[column] = 0;
    SHARE(k, INPUT_BITS + IN_FLIGHT, c->team)
        s->on_bits[k] = INPUT_BITS;
    SHARE(k, IN_FLIGHT, c->team)
        s->index_rows[MOST_ACTIVE + k] = INDEX_ROWS;
    SHARE(heat, HEATS, c->team)
        s->heat_winners[heat] = 0;
    SHARE(w, SEGMENT_WORDS, c->team)
        s->live[w] = ARRAY(c, LIVE)[w];
    SHARE(rank, MOST_ACTIVE, c->team) {
        s->before.columns[rank] = NO_COLUMN;
        s->now.columns[rank] = ARRAY(c, LAST_COLUMNS)[rank];
        s->now.active_cells[rank] = ARRAY(c, LAST_ACTIVE)[rank];
        s->now.winner_cells[rank] = ARRAY(c, LAST_WINNERS)[rank];
    }
    if (is_leader(c)) {
        s->first_lesson = (uint)h->learning_steps + 1;
        s->extent = h->extent;
        s->least_overlap_duty = h->least_overlap_duty;
        s->now.count = h->active_count;
        s->now.winner_count = h->winner_count;
        s->on_count = s->candidate_count = s->changed_count = 0;
        s->most_overlap_duty = s->evicted = s->refused = 0;
    }
}

KGEN_INLINE void close_stream(const context *c, uint rows)
{
    const SHARED scratch *s = c->s;
    __global header *h = (__global header *)c->stream;
    if (is_leader(c)) {
        h->steps += rows;
        h->learning_steps += c->flags & NO_LEARNING ? 0 : rows;
        h->evicted_segments += s->evicted;
        h->refused_segments += s->refused;
        h->extent = s->extent;
        h->least_overlap_duty = s->least_overlap_duty;
    }
    if (!has_memory(c))
        return;
    SHARE(w, SEGMENT_WORDS, c->team)
        ARRAY(c, LIVE)[w] = s->live[w];
    SHARE(rank, MOST_ACTIVE, c->team) {
        ARRAY(c, LAST_COLUMNS)[rank] = s->before.columns[rank];
        ARRAY(c, LAST_ACTIVE)[rank] = s->before.active_cells[rank];
        ARRAY(c, LAST_WINNERS)[rank] = s->before.winner_cells[rank];
    }
    if (is_leader(c)) {
        h->active_count = s->before.count;
        h->winner_count = s->before.winner_count;
    }
}

KGEN_INLINE void begin_step(const context *c, const batch *b)
{
    if (is_pooling(c))
        take_input(c, b->inputs);
    if (has_memory(c)) {
        advance(c);
        index_changes(c);
    }
    SHARE(w, COLUMN_WORDS, c->team)
        c->s->won[w] = c->s->predicted[w] = 0;
}

/* The overlaps of the columns, and beside them the index's hits on the segments. */
KGEN_INLINE void sum_inputs(const context *c)
{
    SHARED scratch *s = c->s;
    enum { PARTS = 4 / STRANDS };
    uint column_words = is_pooling(c) ? COLUMN_WORDS : 0;
    uint segment_words = has_memory(c) ? (s->extent + 31) / 32 : 0;
    SHARE(item, (column_words + segment_words) * PARTS, c->team) {
        bool pooler = item / PARTS < column_words;
        uint w = item / PARTS - (pooler ? 0 : column_words), sums[STRANDS][8];
        sum_rows(c, (pooler ? AT_CONNECTED : AT_INDEX) + w, pooler ? COLUMN_WORDS : SEGMENT_WORDS,
                 pooler ? s->on_bits : s->index_rows, pooler ? s->on_count : s->before.count,
                 item % PARTS, sums);
        ROLLED
        for (uint k = 0; k < STRANDS; k++)
            if (pooler)
                score_columns(c, w, item % PARTS + k, sums[k]);
            else
                list_candidates(c, w, item % PARTS + k, sums[k]);
    }
    SHARE(w, (MOST_ACTIVE + 31) / 32, c->team)
        s->needy[w] = 0;
    if (is_leader(c)) {
        s->bound = ~0u;
        s->contender_count = s->match_count = s->task_count = s->punished_count = 0;
        s->changed_count = s->bursts = s->now.winner_count = 0;
    }
}

KGEN_INLINE void compete(const context *c, const batch *b)
{
    if (!is_pooling(c))
        SHARE(w, COLUMN_WORDS, c->team)
            c->s->won[w] = read_word(c, b->inputs, COLUMNS, w);
    else if (INHIBITION == GLOBAL)
        rank_contenders(c);
    else if (INHIBITION == LOCAL)
        compete_locally(c);
    else
        pass_thresholds(c);
}

/* Several phases have work for only the first few lanes. A large team's others meanwhile go through
 * a list of segments: a round of it in each phase, and the rest in the last. */
KGEN_INLINE team spare_squads(const context *c, uint turn, bool last, uint *count)
{
    team t = squads_of(idle_lanes(c->team, EAGER ? 128 : 0));
    *count = last ? *count : min(*count, (turn + 1) * t.lanes);
    t.lane += turn * t.lanes;
    return t;
}

KGEN_INLINE void test_candidates(const context *c, uint phase)
{
    uint count = c->s->candidate_count;
    team t = spare_squads(c, phase - BOUND, phase == LIST, &count);
    SHARE(k, count, t)
        test_segment(c, candidate(c, k));
}

KGEN_INLINE void punish_segments(const context *c, uint phase)
{
    uint count = c->s->punished_count;
    team t = spare_squads(c, phase - ACTIVATE, phase == ALLOCATE, &count);
    SHARE(k, count, t)
        punish(c, candidate(c, k));
}

/* The pooler learns beside the segments, unless something must follow it within the step. */
#define LIFTS_COLUMNS (STIMULUS_THRESHOLD || WEAK_SHARE)

KGEN_INLINE void report_matches(const context *c)
{
    SHARE(k, c->s->on_count, turned(c->team, 64))
        c->s->on_bits[k] = INPUT_BITS;
    uint count = c->s->match_count;
    SHARE(k, count, c->team)
        report_match(c, ARRAY(c, MATCHES)[k]);
    if (LIFTS_COLUMNS && is_pooling(c) && is_learning(c))
        adapt_winners(c, c->team);
    if (BOOST_SLOPE + WEAK_SHARE > 0 && is_pooling(c) && is_learning(c))
        update_duties(c);
}

KGEN_INLINE void activate(const context *c, const batch *b)
{
    if (c->flags & WANTS_PREDICTED && c->row > 0)
        write_columns(c, b->predicted, c->place - 1, c->s->predicted);
    if (c->stepping && has_memory(c))
        activate_cells(c);
    if (LIFTS_COLUMNS && is_pooling(c) && is_learning(c))
        lift_weak_columns(c);
    if (is_leader(c))
        c->s->on_count = c->s->candidate_count = 0;
}

KGEN_INLINE void report(const context *c, const batch *b)
{
    const SHARED activity *now = &c->s->now;
    if (c->flags & WANTS_SCORES && c->team.lane == c->team.lanes - 1)
        b->scores[c->place] = (float)c->s->bursts / (float)max(now->count, 1u);
    if (c->flags & WANTS_ACTIVE)
        write_columns(c, b->active, c->place, c->s->chosen);
    if (c->flags & WANTS_WINNERS)
        SHARE(rank, MOST_ACTIVE, c->team)
            b->winners[c->place * MOST_ACTIVE + rank] =
                rank < now->count ? now->columns[rank] : NO_COLUMN;
}

KGEN_INLINE void learn(const context *c)
{
    uint count = c->s->task_count;
    SHARE(k, count, squads_of(c->team))
        carry_out(c, ARRAY(c, TASKS)[k]);
    if (!LIFTS_COLUMNS && is_pooling(c) && is_learning(c))
        adapt_winners(c, idle_lanes(c->team, count * SQUAD));
    if (WEAK_SHARE && is_pooling(c) && is_learning(c) && is_leader(c))
        refresh_least_duty(c);
}

KGEN_INLINE void run_phase(const context *c, const batch *b, uint phase, uint rows)
{
    switch (phase) {
    case OPEN:
        open_stream(c);
        break;
    case BEGIN:
        begin_step(c, b);
        break;
    case SUM:
        sum_inputs(c);
        break;
    case BOUND:
        if (INHIBITION == GLOBAL && is_pooling(c))
            find_bound(c);
        break;
    case COLLECT:
        if (INHIBITION == GLOBAL && is_pooling(c))
            collect_contenders(c);
        break;
    case COMPETE:
        if (c->stepping)
            compete(c, b);
        break;
    case LIST:
        if (c->stepping)
            list_winners(c);
        break;
    case MATCH:
        report_matches(c);
        break;
    case ACTIVATE:
        activate(c, b);
        break;
    case ALLOCATE:
        allocate_slots(c);
        report(c, b);
        break;
    case LEARN:
        learn(c);
        break;
    default:
        close_stream(c, rows);
    }
    if (phase >= BOUND && phase <= LIST)
        test_candidates(c, phase);
    if (phase == ACTIVATE || phase == ALLOCATE)
        punish_segments(c, phase);
}

/* All groups must be resident. The first adds what makes the sum of all flip the top bit, so the
 * word needs no reset. OpenCL promises neither, and takes a launch for each tick instead. */
KGEN_INLINE void meet_across_groups(__global uint *arrivals)
{
#if FUSED && defined(KGEN_HAS_DEVICE_FENCE)
    if (get_local_id(0) == 0) {
        kgen_device_fence();
        uint old = atomic_add(arrivals, get_group_id(0) ? 1 : (1u << 31) + 1 - get_num_groups(0));
        while (!((old ^ atomic_or(arrivals, 0u)) >> 31))
            ;
        kgen_device_fence();
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
}

/* Each span is three words: the stream among `streams`, its first row in the arrays, and its rows.
 */
__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void
htm_steps(__global uint *streams, const __global uint *spans, const __global uint *inputs,
          __global float *scores, __global uint *active, __global uint *predicted,
          __global uint *winners, uint first_span, uint first_tick, uint flags, uint seed,
          uint pooler_connected, uint pooler_gain, uint pooler_loss, uint first_threshold,
          uint threshold_rise, uint threshold_fall, uint chance, uint activation_threshold,
          uint min_threshold, uint new_synapses, uint segments_per_cell, uint initial,
          uint connected, uint gain, uint loss, uint punishment)
{
    const __global uint *span = spans + 3 * (first_span + (FUSED ? 0 : get_group_id(0)));
    uint first_place = span[1], rows = span[2];
    const batch b = {inputs, scores, active, predicted, winners};
    context c = {.stream = streams + (ulong)span[0] * STREAM_WORDS,
                 .rules = {seed, pooler_connected, pooler_gain, pooler_loss, first_threshold,
                           threshold_rise, threshold_fall, chance, activation_threshold,
                           min_threshold, new_synapses, segments_per_cell, initial, connected, gain,
                           loss, punishment},
                 .flags = flags};
    c.team.lane = FUSED ? get_global_id(0) : GROUP_ITEMS == 1 ? 0 : get_local_id(0);
    c.team.lanes = FUSED ? get_global_size(0) : GROUP_ITEMS;
#if LOCAL_SCRATCH
    __local scratch own;
    c.s = &own;
#else
    c.s = (__global scratch *)ARRAY(&c, SCRATCH);
#endif

    uint last_phase = flags & WANTS_PREDICTED ? ACTIVATE : BEGIN;
    uint last_tick = 1 + rows * PHASES + last_phase + 1;
    uint phase = first_tick == 0           ? OPEN
                 : first_tick == last_tick ? CLOSE
                                           : (first_tick - 1) % PHASES;
    c.row = first_tick == 0 ? 0 : (first_tick - 1) / PHASES;
    for (uint tick = first_tick; tick <= last_tick; tick++) {
        c.place = first_place + c.row;
        c.stepping = c.row < rows;
        run_phase(&c, &b, phase, rows);
#if FUSED && !defined(KGEN_HAS_DEVICE_FENCE)
        break;
#elif GROUP_ITEMS > 1
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        meet_across_groups(&((__global header *)c.stream)->arrivals);
#endif
        c.row += phase == LEARN;
        phase = tick + 1 == last_tick ? CLOSE : phase >= LEARN ? BEGIN : phase + 1;
    }
}
