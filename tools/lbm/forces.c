#include "tools/lbm/forces.h"

#include <math.h>
#include <string.h>

enum { TORQUE = 3, LOAD_VALUES = 6 };
enum { LEAST_PERIODS = 2, MOST_SUMMARISED = 8 };

/* Lift that swings by less than this part of the mean force is taken as steady. */
static const double LEAST_SWING = 1e-3;

force_log force_log_start(job *j, const simulation *s)
{
    const kgen_lbm_config *config = &s->c->config;
    force_log log = {.loads =
                         JOB_NEW(j, kgen_lbm_load, KGEN_LBM_FACE_COUNT + config->obstacle_count)};
    for (size_t face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        if (s->c->faces[face] == FACE_WALL)
            JOB_APPEND(j, log.bodies, log.body_count, (body){lbm_face_names[face], face});
    for (size_t k = 0; k < config->obstacle_count; k++)
        JOB_APPEND(j, log.bodies, log.body_count,
                   (body){config->obstacles[k].name, KGEN_LBM_FACE_COUNT + k});
    log.samples.width = 1 + LOAD_VALUES * log.body_count;
    return log;
}

bool force_log_add(job *j, const simulation *s, force_log *log)
{
    kgen_error error;
    if (log->body_count > 0 && kgen_lbm_read_loads(s->flow, log->loads, &error))
        return fail_runtime(j, &error);
    if (s->ranks->rank > 0)
        return true;
    double *values = series_add(j, &log->samples, s->info->steps);
    for (size_t b = 0; b < log->body_count; b++, values += LOAD_VALUES) {
        const kgen_lbm_load *load = &log->loads[log->bodies[b].load];
        memcpy(values, load->force, sizeof load->force);
        memcpy(values + TORQUE, load->torque, sizeof load->torque);
    }
    return true;
}

/* In the spec's units, and about the reference point. Samples are about the origin, so that a
 * resumed run may move that point. */
static void convert_load(const simulation *s, const double *stored, double shown[LOAD_VALUES])
{
    derived_units units = units_of(s);
    const double *point = s->c->reference.point;
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        double shift = point[next] * stored[last] - point[last] * stored[next];
        shown[axis] = stored[axis] * units.force;
        shown[TORQUE + axis] = (stored[TORQUE + axis] - shift) * units.torque;
    }
}

void force_log_print(FILE *stream, const simulation *s, const force_log *log)
{
    fputs("step,time,name,fx,fy,fz,tx,ty,tz\n", stream);
    for (size_t row = 0; row < log->samples.count; row++)
        for (size_t b = 0; b < log->body_count; b++) {
            double values[LOAD_VALUES];
            convert_load(s, series_values(&log->samples, row) + b * LOAD_VALUES, values);
            series_print(stream, s, series_step(&log->samples, row), log->bodies[b].name, values,
                         LOAD_VALUES);
        }
}

/* Coefficients ------------------------------------------------------------------------------- */

/* One component of one body's force over the window, times a factor. */
typedef struct {
    const series *samples;
    size_t first, column;
    double factor;
} trace;

typedef struct {
    double mean, least, most, deviation;
} spread;

static double trace_at(const trace *g, size_t row)
{
    return series_values(g->samples, row)[g->column] * g->factor;
}

static spread spread_of(const trace *g)
{
    spread d = {series_mean(g->samples, g->first, g->column) * g->factor, INFINITY, -INFINITY, 0};
    for (size_t row = g->first; row < g->samples->count; row++) {
        double value = trace_at(g, row);
        d.least = fmin(d.least, value);
        d.most = fmax(d.most, value);
        d.deviation += (value - d.mean) * (value - d.mean);
    }
    d.deviation = sqrt(d.deviation / (double)(g->samples->count - g->first));
    return d;
}

/* In steps, between rises through the mean; 0 if there are too few. A rise counts only after a
 * fall of half a deviation, so that a ripple of sound adds none. */
static double period_of(const trace *g, spread d)
{
    double first = 0, last = 0;
    size_t rises = 0;
    bool is_low = false;
    for (size_t row = g->first; row < g->samples->count; row++) {
        double now = trace_at(g, row) - d.mean;
        if (is_low && now >= 0) {
            double before = trace_at(g, row - 1) - d.mean, step = series_step(g->samples, row);
            last = step - (step - series_step(g->samples, row - 1)) * now / (now - before);
            first = rises++ ? first : last;
        }
        is_low = now < -d.deviation / 2 || (is_low && now < 0);
    }
    return rises > LEAST_PERIODS ? (last - first) / (double)(rises - 1) : 0;
}

static void add_spread(json_t *report, const char *name, spread d)
{
    const char *const endings[] = {"", "_min", "_max", "_rms"};
    const double values[] = {d.mean, d.least, d.most, d.deviation};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char key[16];
        snprintf(key, sizeof key, "%s%s", name, endings[i]);
        json_object_set_new(report, key, json_real(values[i]));
    }
}

static json_t *vector_of(const double *values, double unit)
{
    return json_pack("[fff]", values[0] / unit, values[1] / unit, values[2] / unit);
}

static void add_coefficients(job *j, json_t *report, const simulation *s, const force_log *log,
                             size_t first, size_t b, const double *mean_torque)
{
    const lbm_case *c = s->c;
    const series *samples = &log->samples;
    size_t column = b * LOAD_VALUES;
    double factor = 2 / (c->reference.area * c->reference.speed * c->reference.speed);
    size_t face = case_upstream_face(c), along = face / 2;
    trace drag = {samples, first, column + along, face % 2 ? -factor : factor};
    trace lift = {samples, first, column + (along == 0), factor};
    trace side = {samples, first, column + (along == 2 ? 1 : 2), factor};
    spread drags = spread_of(&drag), lifts = spread_of(&lift), sides = spread_of(&side);
    add_spread(report, "cd", drags);
    add_spread(report, "cl", lifts);
    if (s->info->axes == 3)
        add_spread(report, "cs", sides);
    json_object_set_new(report, "cm",
                        vector_of(mean_torque, units_of(s).torque * c->reference.length / factor));

    /* Samples further apart than this could show a false frequency below a Strouhal number of 1. */
    double passing_steps = c->reference.length / c->reference.speed;
    bool is_resolved = (double)c->forces_every <= passing_steps / 2;
    bool sideways = sides.deviation > lifts.deviation;
    spread swing = sideways ? sides : lifts;
    bool swings = swing.deviation > LEAST_SWING * (fabs(drags.mean) + fabs(swing.mean));
    double period = is_resolved && swings ? period_of(sideways ? &side : &lift, swing) : 0;
    json_object_set_new(report, "strouhal",
                        period > 0 ? json_real(passing_steps / period) : json_null());
    if (swings && !is_resolved && log->bodies[b].load >= KGEN_LBM_FACE_COUNT)
        warn_input(j, NOWHERE,
                   "the lift on %s varies, and its samples are too far apart to follow it: for "
                   "true means and a Strouhal number, set forces_every to `%.0f steps` or fewer",
                   log->bodies[b].name, ceil(passing_steps / 10));
}

/* Reports ------------------------------------------------------------------------------------ */

static json_t *last_and_mean(const double *last, const double *mean)
{
    return json_pack("{so so}", "last", vector_of(last, 1), "mean", vector_of(mean, 1));
}

json_t *force_log_report(job *j, const simulation *s, const force_log *log, uint64_t average_from)
{
    const series *samples = &log->samples;
    size_t first = series_window(samples, average_from);
    json_t *report = json_object();
    for (size_t b = 0; b < log->body_count; b++) {
        double stored_mean[LOAD_VALUES], mean[LOAD_VALUES], last[LOAD_VALUES];
        for (size_t i = 0; i < LOAD_VALUES; i++)
            stored_mean[i] = series_mean(samples, first, b * LOAD_VALUES + i);
        convert_load(s, stored_mean, mean);
        convert_load(s, series_values(samples, samples->count - 1) + b * LOAD_VALUES, last);
        json_t *entry = last_and_mean(last, mean);
        json_object_set_new(entry, "torque", last_and_mean(last + TORQUE, mean + TORQUE));
        if (s->c->reference.area > 0)
            add_coefficients(j, entry, s, log, first, b, mean + TORQUE);
        json_object_set_new(report, log->bodies[b].name, entry);
    }
    return report;
}

void force_log_summarise(FILE *stream, const simulation *s, const json_t *report)
{
    static const char *const figures[] = {"cd", "cl", "cs", "strouhal"};
    const kgen_lbm_config *config = &s->c->config;
    for (size_t k = 0; k < config->obstacle_count && k < MOST_SUMMARISED; k++) {
        const json_t *entry = json_object_get(report, config->obstacles[k].name);
        fprintf(stream, "%s: mean force", config->obstacles[k].name);
        for (size_t axis = 0; axis < s->info->axes; axis++)
            fprintf(stream, " %.5g",
                    json_real_value(json_array_get(json_object_get(entry, "mean"), axis)));
        if (s->c->units.si)
            fputs(s->info->axes == 3 ? " N" : " N/m", stream);
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            if (json_is_real(json_object_get(entry, figures[i])))
                fprintf(stream, ", %s %.5g", figures[i],
                        json_real_value(json_object_get(entry, figures[i])));
        fputc('\n', stream);
    }
    if (config->obstacle_count > MOST_SUMMARISED)
        fprintf(stream, "and %zu more obstacles, which --json lists\n",
                config->obstacle_count - MOST_SUMMARISED);
}
