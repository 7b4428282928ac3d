#include "tools/lbm/checkpoint.h"

#include "tools/formats/state.h"

#include <string.h>

static const state_kind kind = {"lbm", 1};

typedef struct {
    uint64_t steps;
    uint64_t piece_layers; /* in each piece of the grid but the last */
    double first_mass;
    uint64_t tested_step;
    double change;
    uint64_t tested_cells;
} milestone;

static size_t layer_bytes(const simulation *s)
{
    return s->info->layer_cells * s->info->cell_bytes;
}

/* Saving ------------------------------------------------------------------------------------- */

static void save_records(job *j, const simulation *s, const records *r, uint32_t piece_layers,
                         state_writer *w)
{
    const settling *t = &r->settling;
    kgen_bytes identity = identity_of(j, s);
    milestone m = {s->info->steps, piece_layers, r->first_mass,
                   t->step,        t->change,    t->has_earlier ? t->cells.count : 0};
    state_add(w, identity.data, identity.size);
    state_add(w, &m, sizeof m);
    const series *logs[] = {&r->forces.samples, &r->probes.samples, &r->energy};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        state_add(w, logs[i]->rows, logs[i]->count * logs[i]->width * sizeof(double));
    state_add(w, t->earlier, m.tested_cells * sizeof(cell_state));
}

static bool save(job *j, const simulation *s, const char *path, const records *r)
{
    uint32_t most = layers_per_piece(s, s->info->cell_bytes);
    char *data = job_allocate(j, most, layer_bytes(s));
    bool writes = s->ranks->rank == 0;
    state_writer w;
    if (writes && !state_start(j, path, kind, &w))
        return false;
    if (writes)
        save_records(j, s, r, most, &w);
    for (uint32_t first = 0; first < s->info->layers; first += most) {
        layer_range piece = piece_at(first, most, s->info->layers);
        layer_range own = held_by(s, s->ranks->rank, piece);
        kgen_error error;
        if (own.count && kgen_lbm_read_state(s->flow, own.first, own.count,
                                             data + (own.first - first) * layer_bytes(s), &error))
            return fail_runtime(j, &error);
        if (!piece_pass(j, s, piece, TO_RANK_0, data, s->info->cell_bytes))
            return false;
        if (writes)
            state_add(&w, data, piece.count * layer_bytes(s));
    }
    if (writes)
        state_finish(&w);
    return true;
}

bool checkpoint_save(job *j, const simulation *s, const char *path, const records *r)
{
    job aside = aside_start(j);
    return aside_finish(j, &aside, save(&aside, s, path, r)) && ranks_meet(j, s->ranks);
}

/* Loading ------------------------------------------------------------------------------------ */

static bool next_piece(job *j, state_reader *file, size_t unit, kgen_bytes *piece)
{
    return state_next(j, file, piece) &&
           ((piece->data && piece->size % unit == 0) || state_fail_damaged(j, file));
}

static bool read_piece(job *j, state_reader *file, void *target, size_t size)
{
    kgen_bytes piece;
    if (!next_piece(j, file, 1, &piece))
        return false;
    if (piece.size != size)
        return state_fail_damaged(j, file);
    memcpy(target, piece.data, size);
    return true;
}

static bool load_series(job *j, state_reader *file, series *log)
{
    kgen_bytes piece;
    size_t row_bytes = log->width * sizeof(double);
    if (!next_piece(j, file, row_bytes, &piece))
        return false;
    for (size_t done = 0; done < piece.size; done += row_bytes)
        memcpy(series_add(j, log, 0) - 1, (const char *)piece.data + done, row_bytes);
    return true;
}

/* On rank 0. */
static bool load_records(job *j, const simulation *s, state_reader *file, records *r, milestone *m)
{
    kgen_bytes piece;
    if (!next_piece(j, file, 1, &piece) || !identity_check(j, s, file->path, piece) ||
        !read_piece(j, file, m, sizeof *m))
        return false;
    if (m->piece_layers < 1 || m->piece_layers > s->info->layers)
        return state_fail_damaged(j, file);
    if (m->steps > s->c->steps) {
        fail_input(j, (location){.file = file->path},
                   "the state is at step %" PRIu64 ", past the %" PRIu64 " that are asked for",
                   m->steps, s->c->steps);
        return advise(j, "a run goes on to that many steps in all: ask for more, or give --state "
                         "a new path");
    }
    if (!load_series(j, file, &r->forces.samples) || !load_series(j, file, &r->probes.samples) ||
        !load_series(j, file, &r->energy) || !next_piece(j, file, sizeof(cell_state), &piece))
        return false;
    if (piece.size / sizeof(cell_state) != m->tested_cells)
        return state_fail_damaged(j, file);
    if (m->tested_cells == r->settling.cells.count)
        memcpy(r->settling.earlier, piece.data, piece.size);
    return true;
}

static bool load_layers(job *j, const simulation *s, state_reader *file, uint32_t most, char *data)
{
    bool reads = s->ranks->rank == 0;
    for (uint32_t first = 0; first < s->info->layers; first += most) {
        layer_range piece = piece_at(first, most, s->info->layers);
        layer_range own = held_by(s, s->ranks->rank, piece);
        if ((reads && !read_piece(j, file, data, piece.count * layer_bytes(s))) ||
            !piece_pass(j, s, piece, FROM_RANK_0, data, s->info->cell_bytes))
            return false;
        kgen_error error;
        if (own.count && kgen_lbm_write_state(s->flow, own.first, own.count,
                                              data + (own.first - first) * layer_bytes(s), &error))
            return fail_runtime(j, &error);
    }
    kgen_bytes end;
    return !reads || (state_next(j, file, &end) && (!end.data || state_fail_damaged(j, file)));
}

static bool restore(job *j, const simulation *s, state_reader *file, records *r, const milestone *m)
{
    settling *t = &r->settling;
    r->first_mass = m->first_mass;
    t->has_earlier = m->tested_cells > 0 && m->tested_cells == t->cells.count;
    t->step = t->has_earlier ? m->tested_step : 0;
    t->change = t->has_earlier ? m->change : -1;
    job aside = aside_start(j);
    kgen_error error;
    bool ok = ranks_sum(j, s->ranks, t->earlier, t->cells.count * sizeof(cell_state)) &&
              load_layers(j, s, file, (uint32_t)m->piece_layers,
                          job_allocate(&aside, m->piece_layers, layer_bytes(s))) &&
              (kgen_lbm_restart(s->flow, m->steps, &error) == KGEN_OK || fail_runtime(j, &error));
    job_finish(&aside);
    return ok;
}

bool checkpoint_load(job *j, const simulation *s, const char *path, records *r, bool *found)
{
    state_reader file = {0};
    milestone m = {0};
    bool ok = s->ranks->rank > 0 || (state_open(j, path, kind, &file) &&
                                     (!file.stream || load_records(j, s, &file, r, &m)));
    ok = ok && ranks_sum(j, s->ranks, &m, sizeof m);
    *found = m.piece_layers > 0;
    ok = ok && (!*found || restore(j, s, &file, r, &m));
    state_close(&file);
    return ok;
}
