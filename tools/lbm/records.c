#include "tools/lbm/records.h"

#include <math.h>
#include <string.h>

/* Convergence -------------------------------------------------------------------------------- */

/* The cells that are watched along each axis, by the number of axes. Checkpoints depend on it. */
static const uint32_t watched[4][3] = {[2] = {2048, 32, 1}, [3] = {48, 48, 32}};

static void choose_cells(job *j, const kgen_lbm_info *info, cell_sample *cells)
{
    uint64_t counts[3] = {1, 1, 1};
    for (uint32_t axis = 0; axis < info->axes; axis++) {
        uint32_t most = watched[info->axes][axis];
        counts[axis] = info->size[axis] < most ? info->size[axis] : most;
    }
    for (uint64_t k = 0; k < counts[0] * counts[1] * counts[2]; k++) {
        uint64_t cell = 0, stride = 1, rest = k;
        for (uint32_t axis = 0; axis < info->axes; axis++) {
            if (counts[axis] > 1)
                cell += rest % counts[axis] * (info->size[axis] - 1) / (counts[axis] - 1) * stride;
            rest /= counts[axis];
            stride *= info->size[axis];
        }
        cell_sample_add(j, cells, cell);
    }
}

static double relative_change(const cell_state *now, const cell_state *earlier, size_t count)
{
    double change = 0, size = 0, earlier_size = 0;
    for (size_t k = 0; k < count; k++)
        for (int axis = 0; axis < 3; axis++) {
            double u = now[k].velocity[axis], before = earlier[k].velocity[axis];
            change += (u - before) * (u - before);
            size += u * u;
            earlier_size += before * before;
        }
    return change > 0 ? sqrt(change / fmax(size, earlier_size)) : 0;
}

static bool test_convergence(job *j, const simulation *s, settling *t)
{
    if (!cell_sample_read(j, s, &t->cells))
        return false;
    bool compares = t->has_earlier && s->info->steps - t->step == s->c->converge.every;
    t->change = compares ? relative_change(t->cells.states, t->earlier, t->cells.count) : -1;
    memcpy(t->earlier, t->cells.states, t->cells.count * sizeof(cell_state));
    t->has_earlier = true;
    t->step = s->info->steps;
    return true;
}

bool records_converged(const simulation *s, const records *r)
{
    const settling *t = &r->settling;
    return t->step == s->info->steps && t->change >= 0 && t->change < s->c->converge.tolerance;
}

/* Sampling ----------------------------------------------------------------------------------- */

bool records_start(job *j, const simulation *s, records *r)
{
    *r = (records){.forces = force_log_start(j, s), .energy.width = 2, .settling.change = -1};
    if (s->c->converge.tolerance > 0)
        choose_cells(j, s->info, &r->settling.cells);
    r->settling.earlier = JOB_NEW(j, cell_state, r->settling.cells.count);
    return probe_log_start(j, s, &r->probes);
}

bool is_multiple(uint64_t step, uint64_t every)
{
    return every > 0 && step % every == 0;
}

uint64_t next_multiple(uint64_t step, uint64_t every, uint64_t limit)
{
    return every > 0 && every - step % every < limit - step ? step + every - step % every : limit;
}

static uint64_t forces_every(const simulation *s, const records *r)
{
    return r->forces.body_count > 0 || s->c->probe_count > 0 ? s->c->forces_every : 0;
}

static uint64_t tests_every(const simulation *s)
{
    return s->c->converge.tolerance > 0 ? s->c->converge.every : 0;
}

uint64_t records_next(const simulation *s, const records *r, uint64_t limit)
{
    const uint64_t intervals[] = {forces_every(s, r), s->c->energy_every, tests_every(s)};
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        limit = next_multiple(s->info->steps, intervals[i], limit);
    return limit;
}

static bool add_energy(job *j, const simulation *s, series *energy)
{
    double sum;
    kgen_error error;
    if (kgen_lbm_read_energy(s->flow, &sum, &error))
        return fail_runtime(j, &error);
    if (s->ranks->rank == 0)
        *series_add(j, energy, s->info->steps) = sum;
    return true;
}

static bool add_samples(job *j, const simulation *s, records *r, bool of_forces, bool of_energy)
{
    return (!of_forces || (force_log_add(j, s, &r->forces) && probe_log_add(j, s, &r->probes))) &&
           (!of_energy || add_energy(j, s, &r->energy));
}

bool records_add(job *j, const simulation *s, records *r)
{
    uint64_t step = s->info->steps;
    return add_samples(j, s, r, step > 0 && is_multiple(step, forces_every(s, r)),
                       step == 0 || is_multiple(step, s->c->energy_every)) &&
           (!is_multiple(step, tests_every(s)) || test_convergence(j, s, &r->settling));
}

bool records_close(job *j, const simulation *s, records *r)
{
    uint64_t step = s->info->steps;
    uint64_t taken[] = {series_ends_at(&r->forces.samples, step), series_ends_at(&r->energy, step)};
    return ranks_sum(j, s->ranks, taken, sizeof taken) &&
           add_samples(j, s, r, !taken[0], !taken[1]);
}

/* Reports ------------------------------------------------------------------------------------ */

void records_print_energy(FILE *stream, const simulation *s, const records *r)
{
    fputs("step,time,kinetic_energy\n", stream);
    for (size_t row = 0; row < r->energy.count; row++) {
        double energy = *series_values(&r->energy, row) * units_of(s).energy;
        series_print(stream, s, series_step(&r->energy, row), NULL, &energy, 1);
    }
}

static uint64_t average_from(job *j, const simulation *s, const records *r)
{
    const lbm_case *c = s->c;
    uint64_t last = s->info->steps;
    if (records_converged(s, r))
        return last - c->converge.every;
    if (c->average_from < 0)
        return c->config.obstacle_count > 0 || c->reference.area > 0 ? last / 2 : 0;
    if ((uint64_t)c->average_from <= last)
        return c->average_from;
    warn_input(j, NOWHERE, "the run ends before average_from, so each mean is of the last step");
    return last;
}

json_t *records_report(job *j, const simulation *s, const records *r)
{
    uint64_t from = average_from(j, s, r);
    double energy = *series_values(&r->energy, r->energy.count - 1) * units_of(s).energy;
    json_t *report =
        json_pack("{so sf sf}", "forces", force_log_report(j, s, &r->forces, from), "average_from",
                  (double)from * s->c->units.time, "kinetic_energy", energy);
    if (s->c->probe_count > 0)
        json_object_set_new(report, "probes", probe_log_report(s, &r->probes, from));
    if (s->c->converge.tolerance > 0)
        json_object_update_new(
            report, json_pack("{sb so?}", "converged", records_converged(s, r), "change",
                              r->settling.change < 0 ? NULL : json_real(r->settling.change)));
    return report;
}
