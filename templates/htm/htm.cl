/* Hierarchical temporal memory: a spatial pooler that feeds a temporal memory.
 *
 * A step is a fixed list of phases. A launch is a sequence of ticks: one to open the stream, one
 * for each phase of each row, those that finish the last row, and one to close it. The schedules
 * differ only in the team: one work-item, one group, or (FUSED) all groups. */
#include "htm/phases.h"

#if FUSED && !defined(KGEN_HAS_DEVICE_FENCE)
#define LAUNCH_A_TICK 1
#else
#define LAUNCH_A_TICK 0
#endif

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

KGEN_INLINE void start_row(context *c, uint row, uint first_place, uint rows)
{
    c->row = row;
    c->place = first_place + row;
    c->stepping = row < rows;
    c->repeating = ROWS_AHEAD && row < c->run_end;
}

/* Left to itself, LLVM computes all that follows from the lane before the first row, and spills it.
 */
KGEN_INLINE void tick(context *c, const batch *b, uint phase, uint rows)
{
    c->team.lane = FUSED              ? get_global_id(0)
                   : GROUP_ITEMS == 1 ? 0
                                      : kgen_pinned(get_local_id(0)) % GROUP_ITEMS;
    if (ROWS_AHEAD && phase == SUM && is_pooling(c))
        c->run_end = min(c->s->run_end, min(c->row + 1 + ROWS_AHEAD, rows));
    run_phase(c, b, phase, rows);
#if GROUP_ITEMS > 1 && !LAUNCH_A_TICK
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    meet_across_groups(&((__global header *)c->stream)->arrivals);
#endif
}

/* One loop with one barrier, which can start at any tick, and which PoCL compiles correctly. */
KGEN_INLINE void run_ticks(context *c, const batch *b, uint first_tick, uint first_place, uint rows)
{
    uint last_phase = c->flags & WANTS_PREDICTED ? ACTIVATE : BEGIN;
    uint last_tick = 1 + rows * PHASES + last_phase + 1;
    uint phase = first_tick == 0           ? OPEN
                 : first_tick == last_tick ? CLOSE
                                           : (first_tick - 1) % PHASES;
    start_row(c, first_tick == 0 ? 0 : (first_tick - 1) / PHASES, first_place, rows);
    for (uint number = first_tick; number <= last_tick; number++) {
        tick(c, b, phase, rows);
        if (LAUNCH_A_TICK)
            break;
        if (phase == LEARN)
            start_row(c, c->row + 1, first_place, rows);
        phase = number + 1 == last_tick ? CLOSE : phase >= LEARN ? BEGIN : phase + 1;
    }
}

/* The same ticks in line, which spares a GPU a hundred instructions between each two. */
KGEN_INLINE void run_rows(context *c, const batch *b, uint first_place, uint rows)
{
    tick(c, b, OPEN, rows);
    ROLLED
    for (uint row = 0;; row++) {
        start_row(c, row, first_place, rows);
        tick(c, b, BEGIN, rows);
        if (!c->stepping && !(c->flags & WANTS_PREDICTED))
            break;
        tick(c, b, SUM, rows);
        if (!c->repeating) {
            tick(c, b, BOUND, rows);
            tick(c, b, COLLECT, rows);
            tick(c, b, COMPETE, rows);
        }
        tick(c, b, LIST, rows);
        tick(c, b, MATCH, rows);
        tick(c, b, ACTIVATE, rows);
        if (!c->stepping)
            break;
        tick(c, b, ALLOCATE, rows);
        tick(c, b, LEARN, rows);
    }
    tick(c, b, CLOSE, rows);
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
    c.team.lanes = FUSED ? get_global_size(0) : GROUP_ITEMS;
#if LOCAL_SCRATCH
    __local scratch own;
    c.s = &own;
#else
    c.s = (__global scratch *)ARRAY(&c, SCRATCH);
#endif
#if FUSED || KGEN_CPU || GROUP_ITEMS == 1
    run_ticks(&c, &b, first_tick, first_place, rows);
#else
    run_rows(&c, &b, first_place, rows);
#endif
}
