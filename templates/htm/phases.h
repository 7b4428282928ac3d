/* The phases of a step: which work of the pooler and of the temporal memory each one holds. */
#include "htm/state.h"

#include "htm/pooler.h"
#include "htm/segments.h"

#include "htm/index.h"

#include "htm/dendrites.h"
#include "htm/growth.h"

#include "htm/memory.h"

#include "htm/learning.h"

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
        s->before.active_cells[rank] = 0;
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
        s->on_count = s->candidate_count = s->match_count = s->moved = 0;
        s->run_end = ~0u;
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

KGEN_INLINE void begin_step(const context *c, const batch *b, uint rows)
{
    if (is_pooling(c)) {
        take_input(c, b->inputs);
        find_run_end(c, b->inputs, rows);
    }
    if (has_memory(c))
        advance(c);
    SHARE(w, COLUMN_WORDS, c->team) {
        c->s->predicted[w] = 0;
        if (!c->repeating)
            c->s->won[w] = 0;
    }
}

/* The overlaps of the columns, and beside them the index's hits on the segments. */
KGEN_INLINE void sum_inputs(const context *c)
{
    SHARED scratch *s = c->s;
    enum { PARTS = 4 / STRANDS };
    uint column_words = is_pooling(c) ? COLUMN_WORDS : 0;
    uint segment_words = s->moved ? (s->extent + 31) / 32 : 0;
    SHARE(item, (column_words + segment_words) * PARTS, c->team) {
        bool pooler = item / PARTS < column_words;
        uint w = item / PARTS - (pooler ? 0 : column_words), sums[STRANDS][8];
        sum_rows(c, (pooler ? AT_CONNECTED : AT_INDEX) + w, pooler ? COLUMN_WORDS : SEGMENT_WORDS,
                 pooler ? s->on_bits : s->index_rows, pooler ? s->on_count : s->before.count,
                 item % PARTS * STRANDS, sums);
        ROLLED
        for (uint k = 0; k < STRANDS; k++)
            if (pooler)
                score_columns(c, w, item % PARTS * STRANDS + k, sums[k]);
            else
                list_candidates(c, w, item % PARTS * STRANDS + k, sums[k]);
    }
    if (has_memory(c) && !s->moved)
        recall_candidates(c);
    SHARE(w, (MOST_ACTIVE + 31) / 32, c->team)
        s->needy[w] = 0;
    if (is_leader(c)) {
        s->bound = ~0u;
        s->contender_count = s->match_count = s->punished_count = 0;
        s->long_task_count = s->short_task_count = 0;
        s->bursts = s->now.winner_count = 0;
    }
}

KGEN_INLINE void compete(const context *c, const batch *b)
{
    if (!is_pooling(c))
        SHARE(w, COLUMN_WORDS, c->team)
            c->s->won[w] = read_word(c, b->inputs, c->place, COLUMNS, w);
    else if (INHIBITION == GLOBAL)
        rank_contenders(c);
    else if (INHIBITION == LOCAL)
        compete_locally(c);
    else
        pass_thresholds(c);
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
    punish_segments(c);
    if (LIFTS_COLUMNS && is_pooling(c) && is_learning(c))
        lift_weak_columns(c);
    if (is_leader(c)) {
        c->s->on_count = c->s->candidate_count = c->s->moved = 0;
        c->s->run_end = ~0u;
    }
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

/* If the long tasks are few, the lanes that take them do nothing else. */
KGEN_INLINE void learn(const context *c)
{
    uint long_count = c->s->long_task_count, count = long_count + c->s->short_task_count;
    team rest = idle_lanes(c->team, long_count * SQUAD), t = squads_of(rest);
    if (rest.lane == IDLE) {
        t = squads_of(c->team);
        count = long_count;
    } else if (rest.lanes < c->team.lanes) {
        t.lane += long_count;
    }
    SHARE(k, count, t)
        carry_out(c, task_at(c, k));
    if (!LIFTS_COLUMNS && is_pooling(c) && is_learning(c))
        adapt_winners(c, rest);
    if (WEAK_SHARE && is_pooling(c) && is_learning(c) && is_leader(c))
        refresh_least_duty(c);
}

/* PoCL 5 crashes on the phases' branches, if they stand in the loop that holds a group's barrier.
 */
#if KGEN_CPU && GROUP_ITEMS > 1
#define APART_ON_CPU static __attribute__((noinline))
#else
#define APART_ON_CPU KGEN_INLINE
#endif

APART_ON_CPU void run_phase(const context *c, const batch *b, uint phase, uint rows)
{
    switch (phase) {
    case OPEN:
        open_stream(c);
        break;
    case BEGIN:
        begin_step(c, b, rows);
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
        if (c->stepping && !c->repeating)
            compete(c, b);
        break;
    case LIST:
        if (c->stepping)
            list_winners(c);
        test_segments(c);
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
}
