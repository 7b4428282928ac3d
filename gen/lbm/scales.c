/* From the user's units to the lattice's: the size in cells, the time step, and times in steps. */
#include "gen/lbm/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CELLS_A_STEP 0.05         /* at the top speed: Mach 0.09, so densities vary by under 1% */
#define MOST_CHOSEN_VISCOSITY 0.5 /* a relaxation time of 2; walls blur beyond it */

/* A spec's lists are its own copies, in the arena. */
static int64_t *integers_of(const spec *s, const char *name)
{
    return (int64_t *)spec_parameter(s, name)->integers;
}

static bool fail_missing(job *j, const spec *s, const char *name)
{
    fail_input(j, (location){.file = s->file}, "the key '%s' is missing", name);
    for (size_t i = 0; i < s->family->key_count; i++)
        if (strcmp(s->family->keys[i].name, name) == 0)
            advise(j, "add '%s': %s", name, s->family->keys[i].help);
    return false;
}

static bool check_lattice_units(job *j, const spec *s)
{
    static const char *const keys[][2] = {{"domain", "give `size` in cells"},
                                          {"cell_size", "give `size` in cells"},
                                          {"density", "leave it at 1"},
                                          {"time_step", "leave it at 1"},
                                          {"duration", "give `steps`"}};
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        if (is_written(s, keys[k][0])) {
            fail_input(j, spec_where(s, keys[k][0]), "%s has no meaning in lattice units",
                       keys[k][0]);
            return advise(j, "add `units: si`, or remove it and %s", keys[k][1]);
        }
    return integers_of(s, "size")[0] > 0 || fail_missing(j, s, "size");
}

static bool derive_size(job *j, const spec *s)
{
    if (is_written(s, "size")) {
        fail_input(j, spec_where(s, "size"), "in SI units, size follows from domain and cell_size");
        return advise(j, "remove it, and give those two in metres");
    }
    static const char *const required[] = {"domain", "cell_size", "density"};
    for (size_t k = 0; k < COUNT_OF(required); k++)
        if (spec_parameter(s, required[k])->count == 0)
            return fail_missing(j, s, required[k]);
    double cell = real_or(s, "cell_size", 0);
    int64_t *size = integers_of(s, "size");
    for (int axis = 0; axis < lbm_axes(s); axis++) {
        double extent = spec_parameter(s, "domain")->reals[axis], cells = round(extent / cell);
        location where = spec_where(s, "cell_size");
        if (cells < 1 || cells > KGEN_LBM_MOST_CELLS_ACROSS) {
            fail_input(j, where,
                       "with a cell_size of %g m, the domain's %g m along %c are %.3g cells", cell,
                       extent, "xyz"[axis], extent / cell);
            return advise(j, "there must be from 1 to %d; both keys are in metres",
                          KGEN_LBM_MOST_CELLS_ACROSS);
        }
        if (spec_parameter(s, "size")->compiled && size[axis] && size[axis] != (int64_t)cells) {
            fail_input(j, where, "size is compiled into %s, so a setting cannot change it",
                       s->file);
            return advise(j, "generate it without `specialize` to run other sizes");
        }
        if (fabs(cells - extent / cell) > 0.01)
            warn_input(j, where, "the domain's %g m along %c are %.2f cells, so it becomes %g m",
                       extent, "xyz"[axis], extent / cell, cells * cell);
        size[axis] = (int64_t)cells;
    }
    return true;
}

/* Passes over what is not finite, which the checks then name. */
static bool raise_to_formulas(job *j, const spec *s, const kgen_parameter *formulas, int face,
                              double *top)
{
    samples taken;
    if (!samples_take(j, s, formulas, face, &taken))
        return false;
    for (size_t k = 0; k < taken.count; k++)
        if (isfinite(samples_length(&taken, k)))
            *top = fmax(*top, samples_length(&taken, k));
    return true;
}

static bool find_top_speed(job *j, const spec *s, double *top)
{
    *top = real_or(s, "reference.speed", 0);
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        *top = fmax(*top, vector_length(part_of(j, s, lbm_face_keys[face], "wall")));
        if (!raise_to_formulas(j, s, part_of(j, s, lbm_face_keys[face], "inlet"), face, top))
            return false;
    }
    return raise_to_formulas(j, s, spec_parameter(s, "initial.velocity"), WHOLE_BOX, top);
}

/* Of two digits, so that times in the outputs are round numbers. */
static bool choose_time_step(job *j, const spec *s, double top_speed, double *seconds)
{
    *seconds = real_or(s, "time_step", 0);
    if (*seconds > 0)
        return true;
    if (top_speed == 0) {
        fail_input(j, spec_where(s, "units"),
                   "no inlet, wall or initial formula gives a speed to choose the time step from");
        return advise(j, "add the top speed that you expect, as `reference: {speed: M/S}`, or give "
                         "time_step in seconds");
    }
    double cell = real_or(s, "cell_size", 0), viscosity = real_or(s, "viscosity", 0);
    double longest = CELLS_A_STEP * cell / top_speed;
    if (viscosity > 0)
        longest = fmin(longest, MOST_CHOSEN_VISCOSITY * cell * cell / viscosity);
    *seconds = strtod(job_format(j, "%.1e", longest), NULL);
    return true;
}

static bool convert_time(job *j, const spec *s, const char *from, const char *to, double time_step)
{
    double seconds = real_or(s, from, 0), steps = round(seconds / time_step);
    if (!(steps <= LBM_MOST_STEPS)) {
        fail_input(j, spec_where(s, from), "%g s are %.3g steps of %g s, which is more than %g",
                   seconds, steps, time_step, LBM_MOST_STEPS);
        return advise(j, "times are in seconds");
    }
    *integers_of(s, to) = seconds > 0 && steps < 1 ? 1 : (int64_t)steps;
    return true;
}

/* A setting of either key overrides the other. */
static bool derive_steps(job *j, spec *s, double time_step)
{
    kgen_parameter *duration = &s->parameters[spec_parameter(s, "duration") - s->parameters];
    if (duration->count == 0)
        return true;
    bool steps_set = is_setting(spec_where(s, "steps"));
    bool duration_set = is_setting(spec_where(s, "duration"));
    if (is_written(s, "steps") && steps_set == duration_set) {
        fail_input(j, spec_where(s, "steps"), "both steps and duration say how long to run");
        return advise(j, "remove one");
    }
    if (!steps_set)
        return convert_time(j, s, "duration", "steps", time_step);
    duration->count = 0;
    return true;
}

static bool derive_intervals(job *j, const spec *s, double time_step)
{
    for (const spec_key *key = s->family->keys; key < s->family->keys + s->family->key_count;
         key++) {
        const kgen_parameter *seconds = part_of(j, s, key->name, "seconds");
        if (seconds->count && !convert_time(j, s, seconds->name, key->name, time_step))
            return false;
    }
    return true;
}

/* Replaces the values that a bundle brought. */
static void put_reals(job *j, spec *s, const char *name, const double *values, size_t count)
{
    const kgen_parameter *old = spec_parameter(s, name);
    size_t place = old ? (size_t)(old - s->parameters) : s->parameter_count;
    add_reals(j, s, name, NULL, values, count, NULL);
    if (old)
        s->parameters[place] = s->parameters[--s->parameter_count];
}

/* A bundle whose fluid starts at the density at rest still does after a setting changes that. */
static void keep_at_rest(job *j, const spec *s, double density)
{
    const kgen_parameter *bundled = spec_parameter(s, "scales");
    const char **formula = (const char **)spec_parameter(s, "initial.density")->texts;
    if (!is_written(s, "initial.density") &&
        strcmp(*formula, density_formula(j, bundled ? bundled->reals[2] : 1)) == 0)
        *formula = density_formula(j, density);
}

/* Unless a formula names the coordinate across the face, and so means something else inside. */
static void follow_inlet(job *j, const spec *s)
{
    const kgen_parameter *followed = spec_parameter(s, "initial.velocity.inlet");
    if (!followed)
        return;
    int face = (int)((uint64_t)followed->integers[0] % KGEN_LBM_FACE_COUNT), axes = lbm_axes(s);
    const kgen_parameter *inlet = part_of(j, s, lbm_face_keys[face], "inlet");
    const char **names = job_copy(j, coordinate_names(s), (2 * (size_t)axes + 1) * sizeof *names);
    names[face / 2] = "nx";
    job aside = {.exhausted = j->exhausted};
    bool is_profile = true;
    for (size_t k = 0; k < inlet->count; k++) {
        const spec_node formula = {NODE_SCALAR, .where.line_text = "", .text = inlet->texts[k]};
        is_profile = is_profile && node_formula(&aside, &formula, inlet->name, names);
    }
    job_finish(&aside);
    const char **texts = (const char **)spec_parameter(s, "initial.velocity")->texts;
    for (size_t k = 0; k < inlet->count; k++)
        texts[k] = is_profile ? inlet->texts[k] : "0";
}

bool lbm_complete(job *j, spec *s)
{
    double scales[] = {1, 1, 1}, top_speed;
    follow_inlet(j, s);
    if (!(is_si(s) ? derive_size(j, s) : check_lattice_units(j, s)) ||
        !find_top_speed(j, s, &top_speed))
        return false;
    if (is_si(s)) {
        scales[0] = real_or(s, "cell_size", 0);
        scales[2] = real_or(s, "density", 0);
        if (!choose_time_step(j, s, top_speed, &scales[1]) || !derive_steps(j, s, scales[1]) ||
            !derive_intervals(j, s, scales[1]))
            return false;
    }
    keep_at_rest(j, s, scales[2]);
    put_reals(j, s, "scales", scales, COUNT_OF(scales));
    put_reals(j, s, "top_speed", &top_speed, 1);
    return true;
}
