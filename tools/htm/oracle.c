#include "tools/htm/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ONE = KGEN_HTM_PERMANENCE_ONE, DUTY_ONE = 1 << 30 };

typedef struct {
    int potential, connected;
} tally;

struct htm_oracle {
    kgen_htm_config config;
    int inputs, columns, cells, winners, most_active, slots, most_synapses;
    bool local, by_threshold, repeat_winners;
    int radius, stimulus;
    uint32_t period;
    int64_t boost_slope, weak_share;
    /* Of the step in hand. */
    kgen_htm_state *state;
    uint32_t lesson;
    int *on, *scores, *sorted, *winners_before, *lacking, *new_on;
    int winner_count;
    tally *tallies;
    kgen_htm_column *before;
};

double htm_number(const kgen_bundle *bundle, const char *name)
{
    const kgen_parameter *real = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_REALS, 1);
    const kgen_parameter *whole = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_INTEGERS, 1);
    return real ? real->reals[0] : whole ? (double)whole->integers[0] : 0;
}

bool htm_choice_is(const kgen_bundle *bundle, const char *name, const char *choice)
{
    const kgen_parameter *p = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_TEXTS, 1);
    return p && strcmp(p->texts[0], choice) == 0;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int whole(double permanence)
{
    return (int)round(permanence * ONE);
}

static int clamped(int permanence)
{
    return permanence < 0 ? 0 : least(permanence, ONE);
}

htm_oracle *htm_oracle_create(job *j, const kgen_bundle *bundle, const kgen_htm_config *config,
                              const kgen_htm_info *sizes)
{
    htm_oracle *o = JOB_NEW(j, htm_oracle, 1);
    size_t columns = sizes->columns, cells = columns * sizes->cells_per_column;
    double boost = htm_number(bundle, "spatial_pooler.boost_strength");
    double weak = htm_number(bundle, "spatial_pooler.min_pct_overlap_duty_cycle");
    *o = (htm_oracle){
        .config = *config,
        .inputs = (int)sizes->input_bits,
        .columns = (int)columns,
        .cells = (int)sizes->cells_per_column,
        .winners = (int)sizes->active_columns,
        .most_active = (int)sizes->most_active_columns,
        .slots = (int)sizes->max_segments,
        .most_synapses = (int)sizes->max_synapses_per_segment,
        .local = htm_choice_is(bundle, "spatial_pooler.inhibition", "local"),
        .by_threshold = htm_choice_is(bundle, "spatial_pooler.inhibition", "threshold"),
        .repeat_winners = htm_choice_is(bundle, "temporal_memory.repeat_winners", "true"),
        .radius = least((int)htm_number(bundle, "spatial_pooler.inhibition_radius"),
                        (int)(columns - 1) / 2),
        .stimulus = (int)htm_number(bundle, "spatial_pooler.stimulus_threshold"),
        .period = (uint32_t)htm_number(bundle, "spatial_pooler.duty_cycle_period"),
        .boost_slope = llround(boost * M_LOG2E * 65536),
        .weak_share = llround(weak * DUTY_ONE),
        .on = JOB_NEW(j, int, sizes->input_bits),
        .scores = JOB_NEW(j, int, columns),
        .sorted = JOB_NEW(j, int, columns + sizes->input_bits),
        .winners_before = JOB_NEW(j, int, cells),
        .lacking = JOB_NEW(j, int, cells),
        .new_on = JOB_NEW(j, int, columns),
        .tallies = JOB_NEW(j, tally, sizes->max_segments),
        .before = JOB_NEW(j, kgen_htm_column, columns)};
    return o;
}

/* The spatial pooler ------------------------------------------------------------------------- */

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static uint16_t *pool_of(const htm_oracle *o, int column)
{
    return o->state->permanences + (size_t)column * (size_t)o->inputs;
}

static int around(const htm_oracle *o, int column)
{
    return (column + o->columns) % o->columns;
}

static int boosted(const htm_oracle *o, int column, int overlap)
{
    const kgen_htm_column *columns = o->state->columns;
    int64_t target = (int64_t)DUTY_ONE * o->winners / o->columns;
    if (o->local) {
        target = 0;
        for (int d = -o->radius; d <= o->radius; d++)
            target += columns[around(o, column + d)].active_duty;
        target /= 2 * o->radius + 1;
    }
    const int64_t unit = 1LL << 46;
    int64_t power = (target - columns[column].active_duty) * o->boost_slope + 15 * unit;
    power = power < 0 ? 0 : power > 30 * unit ? 30 * unit : power;
    int64_t fraction = power % unit / DUTY_ONE;
    int64_t product = overlap * (65536 + fraction * (43024 + 22512 * fraction / 65536) / 65536);
    int exponent = (int)(power / unit) - 5;
    for (; product >= 2048; product /= 2)
        exponent++;
    return exponent * 1024 + (int)product - 1024;
}

static int score_columns(htm_oracle *o, const uint8_t *input)
{
    int count = 0, connected = whole(o->config.syn_perm_connected);
    for (int i = 0; i < o->inputs; i++)
        if (input[i])
            o->on[count++] = i;
    for (int column = 0; column < o->columns; column++) {
        const uint16_t *pool = pool_of(o, column);
        int overlap = 0;
        for (int k = 0; k < count; k++)
            overlap += pool[o->on[k]] != KGEN_HTM_NOT_IN_POOL && pool[o->on[k]] >= connected;
        overlap = overlap < o->stimulus ? 0 : overlap;
        o->scores[column] = o->boost_slope && overlap ? boosted(o, column, overlap) : overlap;
    }
    return count;
}

static void inhibit_globally(htm_oracle *o, uint8_t *active)
{
    memset(active, 0, (size_t)o->columns);
    for (int k = 0; k < o->winners; k++) {
        int best = 0, highest = -1;
        for (int column = 0; column < o->columns; column++)
            if (o->scores[column] >= highest && !active[column])
                highest = o->scores[best = column];
        active[best] = 1;
    }
}

static void inhibit_locally(htm_oracle *o, uint8_t *active)
{
    int quota = (int)fmax(floor(0.5 + (double)o->winners * (2 * o->radius + 1) / o->columns), 1);
    for (int column = 0; column < o->columns; column++) {
        int beaten = 0;
        for (int d = -o->radius; d <= o->radius; d++) {
            int other = around(o, column + d), lead = o->scores[other] - o->scores[column];
            beaten += lead > 0 || (lead == 0 && other > column);
        }
        active[column] = beaten < quota;
    }
}

static void apply_thresholds(htm_oracle *o, int on_count, bool learning, uint8_t *active)
{
    const kgen_htm_config *c = &o->config;
    double density = (double)o->winners / o->columns;
    int reach = least(2 * (int)c->potential_radius + 1, o->inputs);
    int64_t chance = llround(c->potential_pct * reach / o->inputs * 32768);
    int64_t mean = on_count * chance, variance = mean * (65536 - chance) / 65536;
    int64_t deviation = (int64_t)sqrt((double)variance);
    for (int column = 0; column < o->columns; column++) {
        int32_t *change = &o->state->columns[column].threshold_change;
        int64_t threshold = llround(c->initial_threshold * 0x1p20) + *change;
        active[column] = (o->scores[column] * 65536LL - mean) * 4096 > threshold * deviation;
        double move = round(c->threshold_rate * (active[column] - density) * 0x1p20);
        if (learning)
            *change = (int32_t)fmin(fmax(*change + move, -0x1p30), 0x1p30);
    }
}

static void shift_pool(const htm_oracle *o, int column, const uint8_t *input, int if_on, int if_off)
{
    uint16_t *pool = pool_of(o, column);
    for (int i = 0; i < o->inputs; i++)
        if (pool[i] != KGEN_HTM_NOT_IN_POOL)
            pool[i] = (uint16_t)clamped(pool[i] + (input[i] ? if_on : if_off));
}

/* What connects the stimulus_threshold-th strongest synapse, or all if there are fewer. */
static int raise_needed(const htm_oracle *o, int column)
{
    const uint16_t *pool = pool_of(o, column);
    int count = 0, connected = whole(o->config.syn_perm_connected);
    for (int i = 0; i < o->inputs; i++)
        if (pool[i] != KGEN_HTM_NOT_IN_POOL)
            o->sorted[count++] = pool[i];
    qsort(o->sorted, (size_t)count, sizeof *o->sorted, descending);
    return count < o->stimulus ? connected : clamped(connected - o->sorted[o->stimulus - 1]);
}

static void teach_pooler(htm_oracle *o, const uint8_t *input, const uint8_t *active)
{
    const kgen_htm_config *c = &o->config;
    uint32_t period = o->lesson - 1 < o->period ? o->lesson : o->period, most = 0;
    for (int column = 0; column < o->columns; column++) {
        kgen_htm_column *own = &o->state->columns[column];
        int lift = 0;
        if (active[column]) {
            shift_pool(o, column, input, whole(c->syn_perm_active_inc),
                       -whole(c->syn_perm_inactive_dec));
            lift = o->stimulus ? raise_needed(o, column) : 0;
        }
        if (o->boost_slope)
            own->active_duty += active[column] * (DUTY_ONE / period) - own->active_duty / period;
        if (o->weak_share)
            own->overlap_duty +=
                (o->scores[column] > 0) * (DUTY_ONE / period) - own->overlap_duty / period;
        if (o->weak_share && own->overlap_duty < o->state->least_overlap_duty)
            lift += whole(c->syn_perm_connected) / 10;
        if (lift)
            shift_pool(o, column, input, lift, lift);
        most = own->overlap_duty > most ? own->overlap_duty : most;
    }
    if (o->weak_share && o->lesson % 50 == 0)
        o->state->least_overlap_duty = (uint32_t)(most * o->weak_share / DUTY_ONE);
}

static void choose_columns(htm_oracle *o, const uint8_t *input, bool learning, uint8_t *active)
{
    int on_count = score_columns(o, input);
    if (o->by_threshold)
        apply_thresholds(o, on_count, learning, active);
    else if (o->local)
        inhibit_locally(o, active);
    else
        inhibit_globally(o, active);
    for (int column = 0; o->stimulus && column < o->columns; column++)
        active[column] &= o->scores[column] > 0;
}

/* The temporal memory ------------------------------------------------------------------------ */

static kgen_htm_synapse *synapses_of(const htm_oracle *o, int slot)
{
    return o->state->synapses + (size_t)slot * (size_t)o->most_synapses;
}

static bool was(const htm_oracle *o, uint32_t cell, bool winner)
{
    const kgen_htm_column *column = &o->before[cell / (uint32_t)o->cells];
    return (winner ? column->winner_cells : column->active_cells) >> cell % (uint32_t)o->cells & 1;
}

static void count_synapses(htm_oracle *o)
{
    memcpy(o->before, o->state->columns, (size_t)o->columns * sizeof *o->before);
    uint32_t connected = (uint32_t)whole(o->config.connected_permanence);
    for (int slot = 0; slot < o->slots; slot++) {
        const kgen_htm_synapse *y = synapses_of(o, slot);
        tally t = {0};
        for (uint32_t k = 0; k < o->state->segments[slot].size; k++)
            if (was(o, y[k].source, false)) {
                t.potential++;
                t.connected += y[k].permanence >= connected;
            }
        o->tallies[slot] = t;
    }
}

static bool matches(const htm_oracle *o, int slot)
{
    return o->tallies[slot].potential >= (int)o->config.min_threshold;
}

static bool predicts(const htm_oracle *o, int slot)
{
    return o->tallies[slot].connected >= (int)o->config.activation_threshold;
}

static int column_of(const htm_oracle *o, int slot)
{
    return (int)o->state->segments[slot].cell / o->cells;
}

/* Returns whether the segment survives. */
static bool adapt(htm_oracle *o, int slot, int if_active, int otherwise)
{
    kgen_htm_segment *g = &o->state->segments[slot];
    kgen_htm_synapse *y = synapses_of(o, slot);
    uint32_t kept = 0;
    for (uint32_t k = 0; k < g->size; k++) {
        int moved = (int)y[k].permanence + (was(o, y[k].source, false) ? if_active : otherwise);
        if (moved > 0)
            y[kept++] = (kgen_htm_synapse){y[k].source, (uint32_t)clamped(moved)};
    }
    g->size = kept < o->config.min_threshold ? 0 : kept;
    return g->size > 0;
}

static uint32_t lowbias32(uint32_t x)
{
    x ^= x >> 16;
    x *= 0x7feb352du;
    x ^= x >> 15;
    x *= 0x846ca68bu;
    return x ^ x >> 16;
}

static bool drop_weakest(htm_oracle *o, int slot)
{
    kgen_htm_segment *g = &o->state->segments[slot];
    kgen_htm_synapse *y = synapses_of(o, slot), *weakest = NULL;
    for (uint32_t k = 0; k < g->size; k++)
        if (!was(o, y[k].source, true) && (!weakest || y[k].permanence < weakest->permanence))
            weakest = &y[k];
    if (weakest)
        memmove(weakest, weakest + 1, (size_t)(y + --g->size - weakest) * sizeof *y);
    return weakest;
}

static void grow(htm_oracle *o, int slot, int wanted)
{
    kgen_htm_segment *g = &o->state->segments[slot];
    kgen_htm_synapse *y = synapses_of(o, slot);
    int count = 0;
    for (int w = 0; w < o->winner_count; w++) {
        bool present = false;
        for (uint32_t k = 0; k < g->size; k++)
            present |= (int)y[k].source == o->winners_before[w];
        if (!present)
            o->lacking[count++] = o->winners_before[w];
    }
    wanted = least(wanted, count);
    while ((int)g->size + wanted > o->most_synapses)
        wanted -= !drop_weakest(o, slot);
    uint32_t key = lowbias32(lowbias32(o->config.seed + 0x9e3779b9u * o->lesson) + (uint32_t)slot);
    for (int k = 0; k < count; k++) {
        uint32_t left = (uint32_t)(count - k), source = (uint32_t)o->lacking[k];
        if ((int64_t)((uint64_t)lowbias32(key + left) * left >> 32) >= wanted)
            continue;
        wanted--;
        uint32_t at = g->size++;
        for (; at > 0 && y[at - 1].source > source; at--)
            y[at] = y[at - 1];
        y[at] = (kgen_htm_synapse){source, (uint32_t)whole(o->config.initial_permanence)};
    }
}

static int segments_on(const htm_oracle *o, int cell)
{
    int count = 0;
    for (int slot = 0; slot < o->slots; slot++)
        count += o->state->segments[slot].size && (int)o->state->segments[slot].cell == cell;
    return count;
}

static int unmatched_winner(const htm_oracle *o, int column)
{
    for (int i = 0; o->repeat_winners && i < o->cells; i++)
        if (o->before[column].winner_cells >> i & 1)
            return i;
    int counts[32] = {0}, found = 0;
    for (int slot = 0; slot < o->slots; slot++)
        if (o->state->segments[slot].size && column_of(o, slot) == column)
            counts[(int)o->state->segments[slot].cell % o->cells]++;
    for (int i = 1; i < o->cells; i++)
        found = counts[i] < counts[found] ? i : found;
    return found;
}

/* Sets the column's cells. Leaves a tally only on the segments that are to learn; returns whether
 * the column was predicted. */
static bool activate(htm_oracle *o, int column)
{
    const kgen_htm_segment *segments = o->state->segments;
    kgen_htm_column *own = &o->state->columns[column];
    int best = -1;
    for (int slot = 0; slot < o->slots; slot++) {
        if (!matches(o, slot) || column_of(o, slot) != column)
            continue;
        if (predicts(o, slot))
            own->active_cells |= 1u << (int)segments[slot].cell % o->cells;
        int lead = best < 0 ? 1 : o->tallies[slot].potential - o->tallies[best].potential;
        if (lead > 0 || (lead == 0 && segments[slot].cell < segments[best].cell))
            best = slot;
    }
    bool predicted = own->active_cells;
    for (int slot = 0; best >= 0 && slot < o->slots; slot++)
        if (matches(o, slot) && column_of(o, slot) == column &&
            !(predicted ? predicts(o, slot) : slot == best))
            o->tallies[slot].potential = 0;
    own->winner_cells = own->active_cells;
    if (predicted)
        return true;
    int winner = best < 0 ? unmatched_winner(o, column) : (int)segments[best].cell % o->cells;
    own->active_cells = UINT32_MAX >> (32 - o->cells);
    own->winner_cells = 1u << winner;
    if (best < 0 && o->winner_count > 0)
        o->new_on[column] = column * o->cells + winner;
    return false;
}

/* The segment that has gone unused longest, among every `stride`-th slot from `first`, on one cell
 * or (-1) on any; -1 if all have been used in this step. */
static int stalest(const htm_oracle *o, int first, int stride, int cell)
{
    int found = -1;
    uint32_t oldest = 0;
    for (int slot = first; slot < o->slots; slot += stride) {
        const kgen_htm_segment *g = &o->state->segments[slot];
        if (g->size && (cell < 0 || (int)g->cell == cell) && o->lesson - g->last_used > oldest) {
            oldest = o->lesson - g->last_used;
            found = slot;
        }
    }
    return found;
}

/* Finds a slot for the new segment of each column that has one, in the pool as the step found it.
 */
static void find_slots(htm_oracle *o, int *slots)
{
    for (int column = 0; column < o->columns; column++) {
        int cell = o->new_on[column];
        bool full = cell >= 0 && segments_on(o, cell) >= (int)o->config.max_segments_per_cell;
        slots[column] = full ? stalest(o, 0, 1, cell) : -1;
        if (slots[column] >= 0)
            o->state->segments[slots[column]].last_used = o->lesson;
    }
    int next = 0, hand = (int)(o->lesson % (uint32_t)o->most_active);
    for (int column = 0; column < o->columns; column++) {
        if (o->new_on[column] < 0 || slots[column] >= 0)
            continue;
        while (next < o->slots && o->state->segments[next].size)
            next++;
        if (next < o->slots) {
            slots[column] = next++;
        } else {
            slots[column] = stalest(o, hand, o->most_active, -1);
            o->state->counts.evicted_segments += slots[column] >= 0;
            o->state->counts.refused_segments += slots[column] < 0;
        }
        hand = (hand + 1) % o->most_active;
    }
}

static void teach_memory(htm_oracle *o, const uint8_t *active)
{
    const kgen_htm_config *c = &o->config;
    int *slots = o->sorted, punishment = whole(c->predicted_segment_decrement);
    find_slots(o, slots);
    for (int slot = 0; slot < o->slots; slot++) {
        if (!matches(o, slot))
            continue;
        if (!active[column_of(o, slot)]) {
            if (punishment)
                adapt(o, slot, -punishment, 0);
        } else if (adapt(o, slot, whole(c->permanence_increment), -whole(c->permanence_decrement)))
            grow(o, slot, (int)c->max_new_synapse_count - o->tallies[slot].potential);
    }
    for (int column = 0; column < o->columns; column++)
        if (slots[column] >= 0) {
            o->state->segments[slots[column]] =
                (kgen_htm_segment){0, (uint32_t)o->new_on[column], o->lesson};
            grow(o, slots[column], (int)c->max_new_synapse_count);
        }
    o->state->counts.segments = 0;
    for (int slot = 0; slot < o->slots; slot++)
        o->state->counts.segments += o->state->segments[slot].size > 0;
}

static float remember(htm_oracle *o, const uint8_t *active, bool learning)
{
    count_synapses(o);
    o->winner_count = 0;
    for (int column = 0; column < o->columns; column++)
        for (int i = 0; o->before[column].winner_cells && i < o->cells; i++)
            if (o->before[column].winner_cells >> i & 1)
                o->winners_before[o->winner_count++] = column * o->cells + i;
    for (int slot = 0; learning && slot < o->slots; slot++)
        if (matches(o, slot))
            o->state->segments[slot].last_used = o->lesson;
    int count = 0, surprises = 0;
    for (int column = 0; column < o->columns; column++) {
        o->state->columns[column].active_cells = o->state->columns[column].winner_cells = 0;
        o->new_on[column] = -1;
        count += active[column];
        surprises += active[column] && !activate(o, column);
    }
    if (learning)
        teach_memory(o, active);
    return count ? (float)surprises / (float)count : 0;
}

float htm_oracle_step(htm_oracle *o, kgen_htm_state *state, uint32_t flags, const uint8_t *input,
                      uint8_t *active, uint8_t *predicted)
{
    bool learning = !(flags & KGEN_HTM_NO_LEARNING), pooling = !(flags & KGEN_HTM_MEMORY_ONLY);
    bool remembering = !(flags & KGEN_HTM_POOLER_ONLY);
    o->state = state;
    o->lesson = (uint32_t)state->counts.learning_steps + 1;
    state->counts.steps++;
    state->counts.learning_steps += learning;
    if (pooling)
        choose_columns(o, input, learning, active);
    for (int column = 0, count = 0; column < o->columns; column++)
        active[column] = (pooling ? active : input)[column] && count++ < o->most_active;
    if (pooling && learning)
        teach_pooler(o, input, active);
    float score = remembering ? remember(o, active, learning) : 0;
    if (predicted) {
        memset(predicted, 0, (size_t)o->columns);
        count_synapses(o);
        for (int slot = 0; remembering && slot < o->slots; slot++)
            if (predicts(o, slot))
                predicted[column_of(o, slot)] = 1;
    }
    return score;
}
