#include "tools/lbm/cells.h"

#include <stdlib.h>
#include <string.h>

void cell_sample_add(job *j, cell_sample *sample, uint64_t cell)
{
    cell_choice choice = {cell, sample->count};
    JOB_APPEND(j, sample->choices, sample->count, choice);
}

static int by_cell(const void *a, const void *b)
{
    uint64_t one = ((const cell_choice *)a)->cell, other = ((const cell_choice *)b)->cell;
    return (one > other) - (one < other);
}

/* The layers from that of the first choice, for as long as each has one. */
static layer_range run_of_layers(const simulation *s, const cell_choice *from,
                                 const cell_choice *end)
{
    layer_range run = {(uint32_t)(from->cell / s->info->layer_cells), 1};
    for (; from < end && run.count < s->piece_layers; from++) {
        uint64_t layer = from->cell / s->info->layer_cells;
        if (layer > run.first + run.count)
            break;
        run.count = (uint32_t)layer - run.first + 1;
    }
    return run;
}

bool cell_sample_read(job *j, const simulation *s, cell_sample *sample)
{
    if (!sample->states) {
        qsort(sample->choices, sample->count, sizeof(cell_choice), by_cell);
        sample->states = JOB_NEW(j, cell_state, sample->count);
    }
    memset(sample->states, 0, sample->count * sizeof(cell_state));
    const kgen_lbm_info *info = s->info;
    const cell_choice *end = sample->choices + sample->count;
    for (const cell_choice *c = sample->choices; c < end;) {
        layer_range run = run_of_layers(s, c, end);
        if (!piece_read(j, s, run, true))
            return false;
        for (; c < end && c->cell / info->layer_cells < run.first + run.count; c++) {
            if (c->cell / info->layer_cells - info->first_layer >= info->own_layers)
                continue;
            size_t index = c->cell - run.first * info->layer_cells;
            cell_state *state = &sample->states[c->place];
            state->density = number_at(s, s->density, index);
            for (size_t axis = 0; axis < info->axes; axis++)
                state->velocity[axis] = number_at(s, s->velocity, index * info->axes + axis);
        }
    }
    return ranks_sum(j, s->ranks, sample->states, sample->count * sizeof(cell_state));
}
