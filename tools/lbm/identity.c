/* Stored states are compared with this list, so it changes only with their version. It leaves out
 * what a resumed run may change: how long it runs, what it samples and when, and its schedule. */
#include "tools/lbm/checkpoint.h"

#include "tools/lbm/parameters.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    job *j;
    FILE *out;
    const char *remark; /* on numbers that are not in the spec's units */
} listing;

static void list_text(const listing *l, const char *key, const char *value)
{
    fprintf(l->out, "%s%c%s%c", key, '\0', value ? value : "0", '\0');
}

static const char *exact_text(job *j, double value)
{
    const char *brief = job_format(j, "%.15g", value + 0.0);
    return strtod(brief, NULL) == value ? brief : job_format(j, "%.17g", value);
}

static void list_numbers(const listing *l, const char *key, const double *values, size_t count,
                         const char *remark)
{
    const char *text = exact_text(l->j, values[0]);
    for (size_t i = 1; i < count; i++)
        text = job_format(l->j, "%s, %s", text, exact_text(l->j, values[i]));
    list_text(l, key, job_format(l->j, count > 1 ? "[%s]%s" : "%s%s", text, remark));
}

static void list_formulas(const listing *l, const char *key, const char *const *texts, size_t count)
{
    for (size_t axis = 0; axis < count; axis++)
        list_text(l, job_format(l->j, "%s[%zu]", key, axis), texts[axis]);
}

__attribute__((nonnull)) static void list_hash(const listing *l, const char *key, const void *bytes,
                                               size_t size)
{
    list_text(l, key, job_format(l->j, "those with the hash %016" PRIx64, XXH64(bytes, size, 0)));
}

static void list_method(const listing *l, const simulation *s)
{
    static const char *const words[] = {"lattice", "collision", "storage"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        list_text(l, words[i], lbm_text(s->bundle, words[i]));
    const kgen_manifest *manifest = kgen_bundle_manifest(s->bundle);
    for (size_t i = 0; i < manifest->parameter_count; i++) {
        const kgen_parameter *p = &manifest->parameters[i];
        if (strcmp(p->name, "lattice.velocities") == 0 || strcmp(p->name, "lattice.weights") == 0)
            list_hash(l, p->name, p->integers, p->count * sizeof *p->integers);
    }
}

static void list_fluid(const listing *l, const simulation *s)
{
    const kgen_lbm_config *config = &s->c->config;
    const double size[] = {config->size[0], config->size[1], config->size[2]};
    list_text(l, "units", s->c->units.si ? "si" : "lattice");
    list_numbers(l, "cell_size", &s->c->units.length, 1, "");
    list_numbers(l, "size", size, s->info->axes == 3 ? 3 : 2, "");
    list_numbers(l, "time_step", &s->c->units.time, 1, "");
    list_numbers(l, "density", &s->c->units.density, 1, "");
    list_numbers(l, "viscosity", &config->viscosity, 1, l->remark);
    list_numbers(l, "bulk_viscosity", &config->bulk_viscosity, 1, l->remark);
    list_numbers(l, "trt_magic", &config->trt_magic, 1, "");
    list_numbers(l, "smagorinsky", &config->smagorinsky, 1, "");
    list_numbers(l, "body_force", config->body_force, s->info->axes, l->remark);
    list_text(l, "initial.density", config->initial_density);
    list_formulas(l, "initial.velocity", config->initial_velocity, s->info->axes);
}

static void list_face(const listing *l, const simulation *s, size_t face)
{
    const kgen_lbm_config *config = &s->c->config;
    const char *key = job_format(l->j, "boundaries.%s", lbm_face_names[face]);
    int kind = s->c->faces[face];
    list_text(l, key, lbm_text(s->bundle, key));
    if (kind == FACE_WALL)
        list_numbers(l, job_format(l->j, "%s.wall", key), config->wall_velocity[face],
                     s->info->axes, l->remark);
    else if (kind == FACE_INLET)
        list_formulas(l, job_format(l->j, "%s.inlet", key), config->inlet_velocity[face],
                      s->info->axes);
    else if (kind == FACE_PRESSURE_OUTLET || kind == FACE_OPEN_OUTLET)
        list_numbers(l, job_format(l->j, "the density at %s", key), &config->outlet_density[face],
                     1, l->remark);
}

static void list_obstacles(const listing *l, const kgen_lbm_config *config)
{
    list_text(l, "the number of obstacles", job_format(l->j, "%zu", config->obstacle_count));
    for (size_t k = 0; k < config->obstacle_count; k++) {
        const kgen_lbm_obstacle *o = &config->obstacles[k];
        list_text(l, job_format(l->j, "the name of obstacle %zu", k + 1), o->name);
        list_text(l, job_format(l->j, "obstacles.%s", o->name), o->where ? o->where : "a mesh");
        if (!o->where)
            list_hash(l, job_format(l->j, "the triangles of obstacles.%s", o->name), o->triangles,
                      o->triangle_count * sizeof(double[3][3]));
    }
}

static void list_probes(const listing *l, const simulation *s)
{
    list_text(l, "the number of probes", job_format(l->j, "%zu", s->c->probe_count));
    for (size_t k = 0; k < s->c->probe_count; k++) {
        const lbm_probe *p = &s->c->probes[k];
        list_text(l, job_format(l->j, "the name of probe %zu", k + 1), p->name);
        list_numbers(l, job_format(l->j, "probes.%s", p->name), p->point, s->info->axes, l->remark);
    }
}

kgen_bytes identity_of(job *j, const simulation *s)
{
    text_stream text;
    listing l = {j, text_open(j, &text), s->c->units.si ? " in lattice units" : ""};
    list_method(&l, s);
    list_fluid(&l, s);
    for (size_t face = 0; face < 2 * (size_t)s->info->axes; face++)
        list_face(&l, s, face);
    list_obstacles(&l, &s->c->config);
    list_probes(&l, s);
    const char *bytes = text_close(j, &text);
    return (kgen_bytes){bytes, text.size};
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

bool identity_check(job *j, const simulation *s, const char *path, kgen_bytes saved)
{
    kgen_bytes own = identity_of(j, s);
    if (own.size == saved.size && memcmp(own.data, saved.data, own.size) == 0)
        return true;
    const char *start = own.data, *theirs = job_copy(j, saved.data, saved.size), *difference = "";
    for (const char *key = start; key < start + own.size && !*difference; key = after(after(key))) {
        size_t at = after(key) - start;
        if (at >= saved.size || strcmp(key, theirs + (key - start)) != 0)
            break;
        if (strcmp(theirs + at, after(key)) != 0)
            difference =
                job_format(j, ": %s is %s there, but %s here", key, theirs + at, after(key));
    }
    fail_input(j, (location){.file = path}, "the state is of another case%s", difference);
    return advise(j, "run the case that saved it, or give --state a new path to start afresh");
}
