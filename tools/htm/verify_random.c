/* The cases that draw their rules, states and rows. */
#include "tools/htm/verify.h"

#include "templates/htm/shape.h"

static double draw_step(trial *t)
{
    return draw_one_in(t, 8) ? 0 : draw_size(t, 1000) / 1000.0;
}

/* Every run-time key, within its range. */
static void draw_rules(trial *t, const kgen_htm_info *sizes, kgen_htm_config *c)
{
    c->seed = (uint32_t)draw_word(t);
    c->potential_radius = draw_one_in(t, 2) ? 65535 : draw_size(t, sizes->input_bits) - 1;
    c->potential_pct = draw_real(t, 0.001, 1);
    c->syn_perm_connected = draw_size(t, 1000) / 1000.0;
    c->syn_perm_active_inc = draw_step(t);
    c->syn_perm_inactive_dec = draw_step(t);
    c->initial_threshold = draw_real(t, -1, 3);
    c->threshold_rate = draw_step(t);
    c->max_new_synapse_count = draw_whole(t, 1, htm_least(2 * sizes->active_columns, 255));
    uint32_t reachable = htm_least(sizes->active_columns, sizes->max_synapses_per_segment);
    c->activation_threshold = draw_size(t, htm_least(reachable, c->max_new_synapse_count));
    c->min_threshold = draw_whole(t, 1, c->activation_threshold);
    c->max_segments_per_cell = draw_size(t, 255);
    c->initial_permanence = draw_real(t, 0.00002, 1);
    c->connected_permanence = draw_real(t, 0.00002, 1);
    c->permanence_increment = draw_step(t);
    c->permanence_decrement = draw_step(t);
    c->predicted_segment_decrement = draw_step(t);
}

/* Rows go round a few patterns, which are the same in every batch of the case. */
static bool random_batch(trial *t, twin *w)
{
    static const uint32_t parts[] = {0, 0, KGEN_HTM_MEMORY_ONLY, KGEN_HTM_POOLER_ONLY};
    uint32_t flags = parts[draw_whole(t, 0, COUNT_OF(parts) - 1)], rows = 0;
    flags |= draw_one_in(t, 2) ? KGEN_HTM_PACKED : 0;
    flags |= draw_one_in(t, 6) ? KGEN_HTM_NO_LEARNING : 0;
    kgen_htm_span spans[TWIN_MOST_STREAMS];
    uint32_t count = draw_whole(t, 1, w->info->streams), first = draw_whole(t, 0, count);
    for (uint32_t k = 0; k < count; k++) {
        spans[k] = (kgen_htm_span){(first + k) % w->info->streams, draw_whole(t, k == 0, 8)};
        rows += spans[k].rows;
    }
    bool are_columns = flags & KGEN_HTM_MEMORY_ONLY;
    uint32_t bits = are_columns ? w->info->columns : w->info->input_bits;
    uint32_t on =
        are_columns ? draw_whole(t, 1, w->info->most_active_columns + 1) : draw_size(t, bits);
    uint32_t period = draw_size(t, 6), noise = draw_size(t, 7) - 1;
    uint8_t *inputs = JOB_NEW(w->job, uint8_t, (size_t)rows *bits);
    for (uint32_t row = 0; row < rows; row++) {
        htm_scatter(inputs + (size_t)row * bits, bits, on, t->seed + row % period);
        htm_scatter(inputs + (size_t)row * bits, bits, noise, draw_word(t));
    }
    return twin_step(w, (kgen_htm_batch){spans, count, flags}, inputs);
}

bool htm_check_random(trial *t, twin *w)
{
    const workbench *bench = w->bench;
    kgen_htm_config config = w->config;
    draw_rules(t, w->info, &config);
    config.schedule = draw_schedule(t);
    config.software_barrier = draw_one_in(t, 2);
    twin_close(w);
    bool ok = twin_open(w, t->job, bench, &config);
    if (ok && draw_one_in(t, 2)) {
        twin_crowd_pool(w, draw_size(t, htm_least(2 * w->info->active_columns, w->info->columns)));
        ok = twin_impose(w, 0);
    }
    for (uint32_t left = draw_whole(t, 2, 4); ok && left > 0; left--)
        ok = (w->info->streams == TWIN_MOST_STREAMS || !draw_one_in(t, 4) || twin_add_stream(w)) &&
             (!draw_one_in(t, 8) || twin_reset(w, 0)) && random_batch(t, w);
    return ok;
}

/* A drawn state meets its next columns three times, then others. Whole steps follow, on rows of any
 * density that come in runs. */
static bool drawn_steps(trial *t, twin *w)
{
    enum { ROWS = 5, SAME_ROWS = 3 };
    size_t columns = w->info->columns, bits = w->info->input_bits;
    uint8_t *active = JOB_NEW(t->job, uint8_t, ROWS *columns);
    uint8_t *inputs = JOB_NEW(t->job, uint8_t, ROWS *bits);
    uint64_t seed = draw_word(t);
    uint32_t on = draw_size(t, w->info->input_bits), run = draw_whole(t, 1, ROWS);
    for (uint32_t row = 0; row < ROWS; row++) {
        htm_scatter(active + row * columns, w->info->columns, w->info->active_columns,
                    seed + (row < SAME_ROWS ? 0 : row));
        htm_scatter(inputs + row * bits, w->info->input_bits, on, ~seed);
        htm_scatter(inputs + row * bits, w->info->input_bits, row / run > 0, seed + row / run);
    }
    uint32_t form = draw_one_in(t, 2) ? KGEN_HTM_PACKED : 0;
    twin_draw_state(t, w, active);
    return twin_impose(w, 0) && twin_step_first(w, ROWS, KGEN_HTM_MEMORY_ONLY | form, active) &&
           twin_step_first(w, ROWS, form, inputs);
}

static bool drawn_rounds(trial *t, twin *w, const kgen_schedule *schedule)
{
    enum { ROUNDS = 6 };
    digest sum = 0;
    t->draws = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        kgen_htm_config config = w->config;
        draw_rules(t, w->info, &config);
        config.schedule = schedule;
        config.software_barrier = round % 2;
        /* Segments that lack this many must drop some to grow. */
        config.max_new_synapse_count = htm_least(config.max_new_synapse_count << round % 3, 255);
        /* Permanences are punished in pairs, and a step of over a half uses their top bits. */
        config.predicted_segment_decrement = round == 1 ? 0.6 : config.predicted_segment_decrement;
        twin_close(w);
        if (!twin_open(w, t->job, t->bench, &config) || !drawn_steps(t, w) ||
            !twin_compare_states(w))
            return false;
        sum += w->digest;
    }
    w->digest = sum;
    return true;
}

bool htm_check_drawn_states(trial *t, twin *w)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *s = &manifest->schedules[k];
        if (workbench_suits(t->bench, s) && !drawn_rounds(t, w, s))
            return false;
    }
    return true;
}
