#include "tools/lbm/simulation.h"

#include "gen/support/files.h"

enum { PIECE_BYTES = 32 << 20 };

uint32_t layers_per_piece(const simulation *s, size_t cell_bytes)
{
    uint64_t fit = PIECE_BYTES / (s->info->layer_cells * cell_bytes);
    return fit < 1 ? 1 : fit < s->info->layers ? (uint32_t)fit : s->info->layers;
}

bool simulation_start(job *j, const workbench *bench, const lbm_case *c, rank_group *ranks,
                      simulation *s)
{
    *s = (simulation){.bundle = bench->bundle, .c = c, .ranks = ranks};
    kgen_lbm_config config = c->config;
    kgen_lbm_ranks group = {ranks->rank, ranks->count, ranks, ranks_on_exchange, ranks_on_gather};
    config.ranks = ranks->mpi ? job_copy(j, &group, sizeof group) : NULL;
    kgen_error error;
    if (kgen_lbm_create(bench->program, bench->stream, &config, &s->flow, &error) ||
        kgen_lbm_geometry_create(bench->bundle, &c->config, &s->geometry, &error))
        return fail_runtime(j, &error);
    const kgen_lbm_info *info = s->info = kgen_lbm_describe(s->flow);
    s->piece_layers = layers_per_piece(s, (size_t)(1 + info->axes) * info->real_bytes);
    size_t cells = s->piece_layers * info->layer_cells;
    s->density = job_allocate(j, cells, info->real_bytes);
    s->velocity = job_allocate(j, cells * info->axes, info->real_bytes);
    s->bodies = JOB_NEW(j, uint16_t, info->layer_cells);
    s->slabs = JOB_NEW(j, layer_range, ranks->count);
    layer_range own = {info->first_layer, info->own_layers};
    return ranks_gather(j, ranks, &own, s->slabs, sizeof own);
}

void simulation_end(simulation *s)
{
    kgen_lbm_geometry_destroy(s->geometry);
    kgen_lbm_destroy(s->flow);
}

layer_range piece_at(uint32_t first, uint32_t most, uint32_t end)
{
    return (layer_range){first, end - first < most ? end - first : most};
}

layer_range held_by(const simulation *s, uint32_t rank, layer_range piece)
{
    layer_range slab = s->slabs[rank];
    uint32_t first = slab.first > piece.first ? slab.first : piece.first;
    uint32_t slab_end = slab.first + slab.count, piece_end = piece.first + piece.count;
    uint32_t end = slab_end < piece_end ? slab_end : piece_end;
    return first < end ? (layer_range){first, end - first} : (layer_range){piece.first, 0};
}

bool piece_pass(job *j, const simulation *s, layer_range piece, passage way, void *data,
                size_t cell_bytes)
{
    size_t layer_bytes = s->info->layer_cells * cell_bytes;
    for (uint32_t rank = 1; rank < s->ranks->count; rank++) {
        layer_range part = held_by(s, rank, piece);
        uint32_t from = way == TO_RANK_0 ? rank : 0, to = rank - from;
        char *place = (char *)data + (part.first - piece.first) * layer_bytes;
        if (part.count && !ranks_pass(j, s->ranks, from, to, place, part.count * layer_bytes))
            return false;
    }
    return true;
}

bool piece_read(job *j, const simulation *s, layer_range piece, bool with_velocity)
{
    layer_range part = held_by(s, s->ranks->rank, piece);
    size_t offset = (part.first - piece.first) * s->info->layer_cells * s->info->real_bytes;
    kgen_lbm_layers layers = {part.first, part.count, s->density + offset,
                              with_velocity ? s->velocity + offset * s->info->axes : NULL};
    kgen_error error;
    return part.count == 0 || kgen_lbm_read_layers(s->flow, &layers, &error) == KGEN_OK ||
           fail_runtime(j, &error);
}

bool solid_read(job *j, const simulation *s, layer_range layers, uint8_t *solid)
{
    kgen_error error;
    for (uint32_t layer = layers.first; layer < layers.first + layers.count; layer++) {
        if (kgen_lbm_geometry_layer(s->geometry, layer, s->bodies, &error))
            return fail_runtime(j, &error);
        for (size_t cell = 0; cell < s->info->layer_cells; cell++)
            *solid++ = s->bodies[cell] != 0;
    }
    return true;
}

derived_units units_of(const simulation *s)
{
    double length = s->c->units.length, speed = length / s->c->units.time;
    double pressure = s->c->units.density * speed * speed;
    double force = pressure * (s->info->axes == 3 ? length * length : length);
    return (derived_units){speed, force, force * length, force * length,
                           pressure * s->info->sound_speed_squared};
}

job aside_start(const job *j)
{
    return (job){.exhausted = j->exhausted, .inputs = j->inputs};
}

bool aside_finish(job *j, job *aside, bool ok)
{
    ok = ok && files_commit(aside);
    const diagnostic *e = &aside->error;
    if (!ok)
        fail_run(j, "%s%s%s", e->where.file ? e->where.file : "", e->where.file ? ": " : "",
                 e->cause);
    if (!ok && e->remedy)
        advise(j, "%s", e->remedy);
    job_finish(aside);
    return ok;
}
