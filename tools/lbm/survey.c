#include "tools/lbm/survey.h"

#include <math.h>
#include <pthread.h>

enum { MOST_THREADS = 8, LEAST_CELLS_A_THREAD = 1 << 16 };

/* Layers' masses are added in fixed point, where the order is of no account. */
enum { MASS_FRACTION_BITS = 52 };
static const double MOST_LAYER_MASS = 0x1p50;

typedef struct {
    __int128 excess_mass;
    digest digest;
    double top_speed_squared;
    bool has_fault;
    uint64_t faulty_cell; /* the first */
    double faulty_density, faulty_speed;
} tally;

static void add_tally(tally *sum, const tally *later)
{
    tally both = sum->has_fault ? *sum : *later;
    both.excess_mass = sum->excess_mass + later->excess_mass;
    both.digest = sum->digest + later->digest;
    both.top_speed_squared = fmax(sum->top_speed_squared, later->top_speed_squared);
    *sum = both;
}

static void digest_numbers(const simulation *s, digest *d, const char *name, uint64_t first,
                           const void *numbers, size_t count)
{
    if (s->info->real_bytes == sizeof(float))
        digest_add_f32(d, name, first, numbers, count);
    else
        digest_add_f64(d, name, first, numbers, count);
}

static tally tally_layer(const simulation *s, survey_depth depth, uint32_t layer, uint32_t place)
{
    size_t cells = s->info->layer_cells, axes = depth >= SURVEY_SPEEDS ? s->info->axes : 0;
    const char *density = s->density + place * cells * s->info->real_bytes;
    const char *velocity = s->velocity + place * cells * s->info->real_bytes * axes;
    tally t = {0};
    double excess = 0, top = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        double rho = number_at(s, density, cell), squared = 0;
        for (size_t axis = 0; axis < axes; axis++) {
            double u = number_at(s, velocity, cell * axes + axis);
            squared += u * u;
        }
        excess += rho - 1;
        top = squared > top ? squared : top;
        if (!(rho > 0 && squared < 1))
            return (tally){.has_fault = true,
                           .faulty_cell = layer * cells + cell,
                           .faulty_density = rho,
                           .faulty_speed = sqrt(squared)};
    }
    t.top_speed_squared = top;
    t.excess_mass = (__int128)ldexp(fmin(excess, MOST_LAYER_MASS), MASS_FRACTION_BITS);
    if (depth == SURVEY_DIGEST) {
        digest_numbers(s, &t.digest, "density", layer * cells, density, cells);
        digest_numbers(s, &t.digest, "velocity", layer * cells * axes, velocity, cells * axes);
    }
    return t;
}

typedef struct {
    tally found;
    const simulation *s;
    pthread_t thread;
    survey_depth depth;
    uint32_t piece_first;
    layer_range layers;
    bool has_thread;
} share;

static void *tally_share(void *argument)
{
    share *h = argument;
    for (uint32_t layer = h->layers.first; layer < h->layers.first + h->layers.count; layer++) {
        tally t = tally_layer(h->s, h->depth, layer, layer - h->piece_first);
        add_tally(&h->found, &t);
    }
    return NULL;
}

static void tally_piece(const simulation *s, survey_depth depth, layer_range piece, tally *sum)
{
    uint64_t worth = piece.count * s->info->layer_cells / LEAST_CELLS_A_THREAD + 1;
    uint32_t threads = worth < MOST_THREADS ? (uint32_t)worth : MOST_THREADS;
    uint32_t each = (piece.count + threads - 1) / threads, end = piece.first + piece.count;
    share shares[MOST_THREADS];
    size_t count = 0;
    for (uint32_t first = piece.first; first < end; first += each) {
        share *h = &shares[count++];
        *h = (share){.s = s,
                     .depth = depth,
                     .piece_first = piece.first,
                     .layers = piece_at(first, each, end)};
        h->has_thread = first + each < end && pthread_create(&h->thread, NULL, tally_share, h) == 0;
        if (!h->has_thread)
            tally_share(h);
    }
    for (share *h = shares; h < shares + count; h++) {
        if (h->has_thread)
            pthread_join(h->thread, NULL);
        add_tally(sum, &h->found);
    }
}

static bool fail_blown_up(job *j, const kgen_lbm_info *info, const tally *t)
{
    uint64_t row = t->faulty_cell / info->size[0];
    const char *z =
        info->axes == 3 ? job_format(j, ", z = %" PRIu64 ".5", row / info->size[1]) : "";
    fail_run(j,
             "the flow blew up: at step %" PRIu64 " the cell at x = %" PRIu64 ".5, y = %" PRIu64
             ".5%s has density %g and speed %g",
             info->steps, t->faulty_cell % info->size[0], row % info->size[1], z, t->faulty_density,
             t->faulty_speed);
    return advise(j, "raise the viscosity, or keep the Reynolds number with a larger grid");
}

bool survey_take(job *j, const simulation *s, survey_depth depth, survey *found)
{
    const kgen_lbm_info *info = s->info;
    tally own = {0}, sum = {0};
    uint32_t end = info->first_layer + info->own_layers;
    for (uint32_t first = info->first_layer; first < end; first += s->piece_layers) {
        layer_range piece = piece_at(first, s->piece_layers, end);
        if (!piece_read(j, s, piece, depth >= SURVEY_SPEEDS))
            return false;
        tally_piece(s, depth, piece, &own);
    }
    job aside = aside_start(j);
    tally *all = JOB_NEW(&aside, tally, s->ranks->count);
    bool ok = ranks_gather(j, s->ranks, &own, all, sizeof own);
    for (uint32_t rank = 0; rank < s->ranks->count; rank++)
        add_tally(&sum, &all[rank]);
    job_finish(&aside);
    double excess = ldexp((double)sum.excess_mass, -MASS_FRACTION_BITS);
    *found = (survey){(double)(info->cells - info->solid_cells) + excess,
                      sqrt(sum.top_speed_squared), sum.digest};
    return ok && (!sum.has_fault || fail_blown_up(j, info, &sum));
}
