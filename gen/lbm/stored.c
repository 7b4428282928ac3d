/* The types, lengths and ranges that the readers of keys give their parameters. The checks rely on
 * them, and a bundle's parameters have come by no reader. */
#include "gen/lbm/keys.h"
#include "gen/lbm/lattice.h"

#include <math.h>

#define INTEGERS(low, high) .type = KGEN_PARAMETER_INTEGERS, .least = (low), .most = (high)
#define REALS .type = KGEN_PARAMETER_REALS
#define TEXTS .type = KGEN_PARAMETER_TEXTS

typedef struct {
    const char *key, *part; /* the parameter is KEY, or KEY.PART */
    size_t count;
    kgen_parameter_type type;
    int64_t least, most;
    bool may_be_empty;
    bool optional; /* else it may be absent only with all of its key, which then has its default */
} form;

typedef struct {
    job *job;
    const spec *stored;
    const char *unsound;
} auditor;

static bool fits(const form *f, const kgen_parameter *p)
{
    bool ok = p->type == f->type && (p->count == f->count || (p->count == 0 && f->may_be_empty));
    for (size_t i = 0; ok && i < p->count; i++)
        ok = p->integers ? p->integers[i] >= f->least && p->integers[i] <= f->most
                         : !p->reals || isfinite(p->reals[i]);
    return ok;
}

static bool audit(auditor *a, const form *forms, size_t count)
{
    const spec *s = a->stored;
    for (const form *f = forms; f < forms + count; f++) {
        const char *name = f->part ? job_format(a->job, "%s.%s", f->key, f->part) : f->key;
        const kgen_parameter *p = spec_parameter(s, name);
        bool needed = false;
        for (size_t i = 0; !p && !f->optional && i < s->parameter_count; i++)
            needed |= name_is_under(s->parameters[i].name, f->key);
        if (p ? !fits(f, p) : needed) {
            a->unsound = name;
            return false;
        }
    }
    return true;
}

#define AUDIT(a, ...) audit(a, (const form[]){__VA_ARGS__}, COUNT_OF(((const form[]){__VA_ARGS__})))

/* Up to `most`, so that a longer list is found unsound. */
static size_t length(const auditor *a, const char *name, size_t most)
{
    size_t count = part_of(a->job, a->stored, name, NULL)->count;
    return count < most ? count : most;
}

static bool audit_lattice(auditor *a)
{
    if (!AUDIT(a, {"lattice", "axes", 1, INTEGERS(2, 3), .optional = true}))
        return false;
    size_t directions = length(a, "lattice.weights", 2 * MOST_DIRECTIONS) / 2;
    return AUDIT(a, {"lattice", NULL, 1, TEXTS}, {"lattice", "sound_speed_squared", 1, REALS},
                 {"lattice", "weights", 2 * directions, INTEGERS(1, INT64_MAX)},
                 {"lattice", "velocities", directions * (size_t)lbm_axes(a->stored),
                  INTEGERS(-MOST_REACH, MOST_REACH)});
}

static bool audit_face(auditor *a, int face, size_t axes)
{
    const char *key = lbm_face_keys[face];
    if (!AUDIT(a, {key, NULL, 1, TEXTS}))
        return false;
    int kind = spec_parameter(a->stored, key) ? lbm_face_kind(a->stored, face) : FACE_PERIODIC;
    bool exists = (size_t)face < 2 * axes || kind == FACE_PERIODIC;
    return AUDIT(a, {key, NULL, exists, TEXTS},
                 {key, "wall", axes, REALS, .optional = kind != FACE_WALL},
                 {key, "inlet", axes, TEXTS, .optional = kind != FACE_INLET},
                 {key, "pressure", 1, REALS, .optional = true},
                 {key, "density", 1, REALS, .optional = true});
}

static bool audit_obstacles(auditor *a)
{
    const char *key = "obstacles";
    size_t count = length(a, key, KGEN_LBM_MOST_OBSTACLES), triangles = 0;
    bool none = count == 0;
    if (!AUDIT(a, {key, NULL, count, TEXTS}, {key, "enabled", 1, INTEGERS(0, 1)},
               {key, "where", count, TEXTS, .optional = none},
               {key, "stl", count, TEXTS, .optional = none},
               {key, "placements", 9 * count, REALS, .optional = none},
               {key, "triangle_counts", count, INTEGERS(0, INT32_MAX), .optional = none}))
        return false;
    for (size_t k = 0; k < count; k++)
        triangles += (size_t)spec_parameter(a->stored, "obstacles.triangle_counts")->integers[k];
    return AUDIT(a, {key, "triangles", 9 * triangles, REALS, .optional = none});
}

/* Those that differ only in their names. */
static bool audit_key(auditor *a, const spec_key *key, size_t axes)
{
    const char *name = key->name;
    bool timed = key->read == read_interval, blank = key->fallback && !*key->fallback;
    if (!AUDIT(a, {name, "seconds", timed, REALS, .optional = true}))
        return false;
    if (timed)
        return AUDIT(
            a, {name, NULL, 1, INTEGERS(0, (int64_t)LBM_MOST_STEPS),
                .may_be_empty = blank && !part_of(a->job, a->stored, name, "seconds")->count});
    if (key->read == read_positive || key->read == read_lengths)
        return AUDIT(
            a, {name, NULL, key->read == read_lengths ? axes : 1, REALS, .may_be_empty = true});
    return key->read != read_truth || AUDIT(a, {name, NULL, 1, INTEGERS(0, 1)});
}

const char *lbm_find_unsound(job *j, const spec *stored)
{
    auditor a = {j, stored, NULL};
    if (!audit_lattice(&a) || !audit_obstacles(&a))
        return a.unsound;
    size_t axes = (size_t)lbm_axes(stored), probes = length(&a, "probes", LBM_MOST_PROBES);
    bool ok = AUDIT(
        &a, {"size", NULL, axes, INTEGERS(1, KGEN_LBM_MOST_CELLS_ACROSS)},
        {"smagorinsky", NULL, 1, REALS}, {"smagorinsky", "enabled", 1, INTEGERS(0, 1)},
        {"body_force", NULL, axes, REALS}, {"body_force", "enabled", 1, INTEGERS(0, 1)},
        {"initial.density", NULL, 1, TEXTS}, {"initial.velocity", NULL, axes, TEXTS},
        {"initial.density", "file", 1, TEXTS, .optional = true},
        {"initial.velocity", "file", 1, TEXTS, .optional = true},
        {"initial.velocity", "inlet", 1, INTEGERS(0, KGEN_LBM_FACE_COUNT - 1), .optional = true},
        {"probes", NULL, probes, TEXTS}, {"probes", "points", 3 * probes, REALS},
        {"scales", NULL, 3, REALS, .optional = true});
    for (int face = 0; ok && face < KGEN_LBM_FACE_COUNT; face++)
        ok = audit_face(&a, face, axes);
    for (size_t i = 0; ok && i < stored->family->key_count; i++)
        ok = audit_key(&a, &stored->family->keys[i], axes);
    return a.unsound;
}
