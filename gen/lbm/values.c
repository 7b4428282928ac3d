/* Reading and finding the values of an lbm spec. */
#include "gen/lbm/keys.h"
#include "gen/spec/slips.h"
#include "gen/spec/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char *part_name(job *j, const char *key, const char *part)
{
    return part ? job_format(j, "%s.%s", key, part) : key;
}

void add_integers(job *j, spec *s, const char *key, const char *part, const int64_t *values,
                  size_t count, const spec_node *origin)
{
    const char *name = part_name(j, key, part);
    spec_add(j, s,
             (kgen_parameter){name, KGEN_PARAMETER_INTEGERS, false, count, .integers = values},
             origin);
}

void add_reals(job *j, spec *s, const char *key, const char *part, const double *values,
               size_t count, const spec_node *origin)
{
    const char *name = part_name(j, key, part);
    spec_add(j, s, (kgen_parameter){name, KGEN_PARAMETER_REALS, false, count, .reals = values},
             origin);
}

void add_texts(job *j, spec *s, const char *key, const char *part, const char *const *values,
               size_t count, const spec_node *origin)
{
    const char *name = part_name(j, key, part);
    spec_add(j, s, (kgen_parameter){name, KGEN_PARAMETER_TEXTS, false, count, .texts = values},
             origin);
}

void add_switch(job *j, spec *s, const char *key, bool enabled, const spec_node *origin)
{
    add_integers(j, s, key, "enabled", &(int64_t){enabled}, 1, origin);
    s->parameters[s->parameter_count - 1].compiled = true;
}

const kgen_parameter *part_of(job *j, const spec *s, const char *key, const char *part)
{
    static const kgen_parameter nothing = {.name = ""};
    const kgen_parameter *found = spec_parameter(s, part_name(j, key, part));
    return found ? found : &nothing;
}

double real_or(const spec *s, const char *name, double absent)
{
    const kgen_parameter *found = spec_parameter(s, name);
    return found && found->count ? found->reals[0] : absent;
}

double vector_length(const kgen_parameter *vector)
{
    double squares = 0;
    for (size_t axis = 0; axis < vector->count; axis++)
        squares += vector->reals[axis] * vector->reals[axis];
    return sqrt(squares);
}

bool is_written(const spec *s, const char *name)
{
    const kgen_parameter *found = spec_parameter(s, name);
    return found->count && s->origins[found - s->parameters];
}

bool is_word(const spec_node *node, const char *word)
{
    return node->kind == NODE_SCALAR && word_matches(node->text, word);
}

bool lbm_chooses(const spec *s, const char *key, const char *choice)
{
    return strcmp(spec_parameter(s, key)->texts[0], choice) == 0;
}

bool is_si(const spec *s)
{
    return lbm_chooses(s, "units", "si");
}

static int64_t integer_or(const spec *s, const char *name, int64_t absent)
{
    const kgen_parameter *found = spec_parameter(s, name);
    return found ? found->integers[0] : absent;
}

int lbm_axes(const spec *s)
{
    return integer_or(s, "lattice.axes", 2) == 3 ? 3 : 2;
}

bool lbm_has_obstacles(const spec *s)
{
    return integer_or(s, "obstacles.enabled", 0);
}

bool lbm_has_body_force(const spec *s)
{
    return integer_or(s, "body_force.enabled", 0);
}

bool lbm_has_smagorinsky(const spec *s)
{
    return integer_or(s, "smagorinsky.enabled", 0);
}

bool lbm_blame_key(job *j, location where)
{
    if (j->error.where.line > 0 || where.line == 0)
        return false;
    if (j->error.where.file)
        j->error.cause = job_format(j, "%s: %s", j->error.where.file, j->error.cause);
    j->error.where = where;
    return advise(j, "a path is relative to the spec, or in --set to the working folder");
}

const char *density_formula(job *j, double density)
{
    return job_format(j, "%.9g", (double)(float)density);
}

const char *const *coordinate_names(const spec *s)
{
    static const char *const plane[] = {KGEN_LBM_FORMULA_NAMES, NULL};
    static const char *const space[] = {KGEN_LBM_FORMULA_NAMES_3D, NULL};
    return lbm_axes(s) == 3 ? space : plane;
}

bool check_vector(job *j, const spec *s, const spec_node *node, const char *what)
{
    int axes = lbm_axes(s);
    if (node->kind != NODE_LIST || node->count != (axes == 2 ? 3 : 2) ||
        slip_in_list(j, node, (size_t)axes))
        return node_list(j, node, what, (size_t)axes);
    fail_input(j, node->where, "%s has %zu components, but the lattice has %d axes", what,
               node->count, axes);
    return advise(j, axes == 2 ? "leave z out, or for three dimensions write `lattice: D3Q19`"
                               : "add z, or for two dimensions write `lattice: D2Q9`");
}

bool read_vector(job *j, const spec *s, const spec_node *node, const char *what, double *values)
{
    bool ok = check_vector(j, s, node, what);
    for (size_t axis = 0; ok && axis < node->count; axis++)
        ok = node_real(j, node->items[axis], what, &values[axis]);
    return ok;
}

bool read_formulas(job *j, const spec *s, const spec_node *node, const char *what,
                   const char **texts)
{
    bool ok = check_vector(j, s, node, what);
    for (size_t axis = 0; ok && axis < node->count; axis++) {
        ok = node_formula(j, node->items[axis], what, coordinate_names(s));
        texts[axis] = node->items[axis]->text;
    }
    return ok;
}

/* Names go into CSV files, and a spreadsheet runs a cell that begins like a formula. */
static const char *name_fault(const char *name)
{
    if (!*name || strlen(name) > 100)
        return "must have from 1 to 100 bytes";
    if (strchr("=+-@ ", *name))
        return "must begin with a letter or a digit";
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        if (word_matches(name, strchr(lbm_face_keys[face], '.') + 1))
            return "is that of a face";
    for (; *name; name++)
        if (strchr(",\"", *name) || iscntrl((unsigned char)*name))
            return "may hold no comma, quotation mark or control character";
    return NULL;
}

bool check_names(job *j, const spec_node *node, const char *what, size_t most)
{
    if (node->kind != NODE_MAP)
        return node_mismatch(j, node, what, "a map from names");
    if (node->count > most) {
        fail_input(j, node->keys[most]->where, "there are more than %zu %s", most, what);
        return advise(j, "keep to %zu", most);
    }
    for (size_t i = 0; i < node->count; i++) {
        const spec_node *key = node->keys[i];
        const char *fault = name_fault(key->text);
        if (fault) {
            fail_input(j, key->where, "in %s, the name %s %s", what, word_quote(j, key->text),
                       fault);
            return advise(j, "it labels results: use a plain word");
        }
        for (size_t k = 0; k < i; k++)
            if (strcmp(node->keys[k]->text, key->text) == 0)
                return fail_repeated(j, key->text, node->keys[k]->where, key->where);
    }
    return true;
}
