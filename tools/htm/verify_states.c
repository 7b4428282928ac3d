/* States that the suite imposes. */
#include "tools/htm/verify.h"

#include "templates/htm/shape.h"

#include <stdlib.h>

void twin_crowd_pool(twin *w, uint32_t crowd)
{
    const kgen_htm_info *sizes = w->info;
    kgen_htm_state *state = w->states[0];
    uint32_t cells = sizes->cells_per_column, total = sizes->columns * cells;
    uint32_t slots = htm_least(sizes->max_segments, total * w->config.max_segments_per_cell);
    uint32_t hosts =
        htm_least(total, (slots - 1) / w->config.max_segments_per_cell + 1 + crowd * cells);
    uint32_t connected = (uint32_t)round(w->config.connected_permanence * KGEN_HTM_PERMANENCE_ONE);
    const uint32_t permanences[] = {1,         40,        connected - (connected > 1),
                                    connected, connected, 50000};
    state->counts.steps = state->counts.learning_steps = 1000;
    for (uint32_t slot = 0; slot < slots; slot++) {
        bool near = slot % (slots / 128 + 2) == 0;
        uint32_t most = sizes->max_synapses_per_segment, span = near ? crowd * cells : total;
        uint32_t size =
            near ? most - htm_draw(1, slot, most) * (slot % 3 != 0) : htm_least(most, 3);
        size = slot % (slots / 5 + 7) == 3 ? 0 : htm_least(size, span);
        state->segments[slot] = (kgen_htm_segment){size, slot % hosts, 1 + htm_draw(2, slot, 20)};
        for (uint32_t k = 0; k < size; k++)
            state->synapses[(size_t)slot * most + k] = (kgen_htm_synapse){
                (uint32_t)((uint64_t)k * span / size) + htm_draw(slot, k, span / size),
                permanences[htm_draw(~slot, k, COUNT_OF(permanences))]};
    }
}

/* Drawn states ------------------------------------------------------------------------------- */

typedef struct {
    uint32_t *items;
    size_t count;
} cell_list;

typedef struct {
    cell_list winners, active; /* of the last step */
    cell_list coming;          /* the cells of the next step's columns */
} cast;

/* One of the first so many. */
static uint32_t draw_cell(trial *t, const cell_list *list, size_t among)
{
    return list->items[draw_whole(t, 0, (uint32_t)among - 1)];
}

static cast draw_activity(trial *t, twin *w, const uint8_t *next)
{
    const kgen_htm_info *sizes = w->info;
    uint32_t cells = sizes->cells_per_column, winner_in = 2 + draw_size(t, 2 * cells);
    uint8_t *last = JOB_NEW(t->job, uint8_t, sizes->columns);
    htm_scatter(last, sizes->columns, sizes->active_columns, draw_word(t));
    size_t most = (size_t)sizes->active_columns * cells;
    cast c = {.winners.items = JOB_NEW(t->job, uint32_t, most),
              .active.items = JOB_NEW(t->job, uint32_t, most),
              .coming.items = JOB_NEW(t->job, uint32_t, most)};
    for (uint32_t column = 0; column < sizes->columns; column++) {
        kgen_htm_column *own = &w->states[0]->columns[column];
        uint32_t sure = draw_whole(t, 0, cells - 1);
        bool bursts = draw_one_in(t, 2);
        own->active_cells = own->winner_cells = 0;
        for (uint32_t i = 0, cell = column * cells; i < cells; i++, cell++) {
            bool wins = last[column] && (i == sure || draw_one_in(t, winner_in));
            bool is_active = wins || (last[column] && bursts);
            own->winner_cells |= (uint32_t)wins << i;
            own->active_cells |= (uint32_t)is_active << i;
            if (wins)
                c.winners.items[c.winners.count++] = cell;
            if (is_active)
                c.active.items[c.active.count++] = cell;
            if (next[column])
                c.coming.items[c.coming.count++] = cell;
        }
    }
    return c;
}

static int by_source(const void *left, const void *right)
{
    uint32_t a = ((const kgen_htm_synapse *)left)->source;
    uint32_t b = ((const kgen_htm_synapse *)right)->source;
    return (a > b) - (a < b);
}

/* Permanences often tie, or lie at a limit. */
static uint32_t draw_permanence(trial *t, const twin *w)
{
    uint32_t connected = (uint32_t)round(w->config.connected_permanence * KGEN_HTM_PERMANENCE_ONE);
    const uint32_t usual[] = {1, connected - (connected > 1), connected, KGEN_HTM_PERMANENCE_ONE};
    uint64_t word = draw_word(t);
    return word % 2 ? usual[word / 2 % COUNT_OF(usual)]
                    : 1 + (uint32_t)(word / 2 % KGEN_HTM_PERMANENCE_ONE);
}

/* Returns how many, which is less than `wanted` by those that were drawn twice. */
static uint32_t draw_synapses(trial *t, const twin *w, const cast *c, uint32_t wanted,
                              kgen_htm_synapse *synapses)
{
    const cell_list *lists[] = {&c->winners, &c->active, &c->coming};
    uint32_t total = w->info->columns * w->info->cells_per_column, size = 0;
    uint32_t from_lists = draw_size(t, wanted), kinds = draw_whole(t, 1, COUNT_OF(lists));
    for (uint32_t k = 0; k < wanted; k++) {
        const cell_list *list = lists[k % kinds];
        synapses[k].source =
            k < from_lists ? draw_cell(t, list, list->count) : draw_whole(t, 0, total - 1);
    }
    qsort(synapses, wanted, sizeof *synapses, by_source);
    for (uint32_t k = 0; k < wanted; k++)
        if (size == 0 || synapses[k].source != synapses[size - 1].source)
            synapses[size++] = (kgen_htm_synapse){synapses[k].source, draw_permanence(t, w)};
    return size;
}

/* Half of the next columns have no segment, and must find a slot. */
void twin_draw_state(trial *t, twin *w, const uint8_t *next)
{
    enum { STEPS = 1000, LIGHT_SIZE = 2, MOST_HEAVY = 8192 };
    const kgen_htm_info *sizes = w->info;
    kgen_htm_state *state = w->states[0];
    uint32_t total = sizes->columns * sizes->cells_per_column,
             most = sizes->max_synapses_per_segment;
    uint32_t heavy_in = draw_size(t, 16) * (sizes->max_segments / MOST_HEAVY + 1);
    uint32_t free_in = draw_size(t, 4 * sizes->max_segments) + 3;
    uint32_t hosted_in = sizes->max_segments / heavy_in / (2 * sizes->active_columns) + 1;
    uint32_t oldest = draw_size(t, STEPS - 1);
    uint8_t *on_cell = JOB_NEW(t->job, uint8_t, total);
    const cast c = draw_activity(t, w, next);
    state->counts.steps = state->counts.learning_steps = STEPS;
    for (uint32_t slot = 0; slot < sizes->max_segments; slot++) {
        bool is_heavy = draw_one_in(t, heavy_in);
        uint32_t cell = is_heavy && draw_one_in(t, hosted_in)
                            ? draw_cell(t, &c.coming, (c.coming.count + 1) / 2)
                            : draw_whole(t, 0, total - 1);
        uint32_t wanted = is_heavy ? most + 1 - draw_size(t, most) : htm_least(most, LIGHT_SIZE);
        kgen_htm_segment *g = &state->segments[slot];
        *g = (kgen_htm_segment){0, cell, STEPS - draw_whole(t, 0, oldest)};
        if (draw_one_in(t, free_in) || on_cell[cell] == w->config.max_segments_per_cell)
            continue;
        on_cell[cell]++;
        g->size = draw_synapses(t, w, &c, wanted, state->synapses + (size_t)slot * most);
    }
}
