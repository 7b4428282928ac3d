/* The keys that depend on the lattice's axes or on the units, or that may be left out. */
#include "gen/lbm/keys.h"
#include "gen/spec/words.h"

#include <string.h>
#include <strings.h>

/* An empty value is a default's, which has no line, or else a slip. */
static bool check_not_blank(job *j, const spec_key *key, const spec_node *node)
{
    if (node->kind != NODE_NULL || !node->where.line_text || !*node->where.line_text)
        return true;
    fail_input(j, node->where, "%s has no value", key->name);
    return advise(j, "give it one, or remove the key");
}

/* Zeros stand for a size that lbm_complete() has yet to find, so that `specialize` can mark it. */
bool read_size(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    int64_t size[3] = {0};
    if (!check_not_blank(j, key, node) ||
        (node->kind != NODE_NULL && !check_vector(j, s, node, key->name)))
        return false;
    for (size_t axis = 0; axis < node->count; axis++)
        if (!node_integer(j, node->items[axis], key->name, &size[axis]) ||
            !node_in_range(j, node->items[axis], key->name, (double)size[axis], key->least,
                           key->most))
            return false;
    add_integers(j, s, key->name, NULL, size, (size_t)lbm_axes(s), node);
    return true;
}

bool read_lengths(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    double extent[3] = {0};
    if (!check_not_blank(j, key, node) ||
        (node->kind != NODE_NULL && !read_vector(j, s, node, key->name, extent)))
        return false;
    for (size_t axis = 0; axis < node->count; axis++)
        if (!node_in_range(j, node->items[axis], key->name, extent[axis], key->least, key->most))
            return false;
    add_reals(j, s, key->name, NULL, extent, node->count, node);
    return true;
}

bool read_positive(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    double value = 0;
    bool given = node->kind != NODE_NULL;
    if (!check_not_blank(j, key, node) ||
        (given && (!node_real(j, node, key->name, &value) ||
                   !node_in_range(j, node, key->name, value, key->least, key->most))))
        return false;
    add_reals(j, s, key->name, NULL, &value, given, node);
    return true;
}

bool read_truth(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    static const char *const truths[] = {"false", "true", NULL};
    size_t index;
    if (!node_choice(j, node, key->name, truths, &index))
        return false;
    add_integers(j, s, key->name, NULL, &(int64_t){(int64_t)index}, 1, node);
    s->parameters[s->parameter_count - 1].compiled = key->compiled;
    return true;
}

bool read_smagorinsky(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    double constant = 0;
    if (!is_word(node, "none") &&
        (!node_real(j, node, key->name, &constant) ||
         !node_in_range(j, node, key->name, constant, key->least, key->most)))
        return false;
    add_reals(j, s, key->name, NULL, &constant, 1, node);
    add_switch(j, s, key->name, !is_word(node, "none"), node);
    return true;
}

bool read_body_force(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    double force[3] = {0};
    if (!is_word(node, "none") && !read_vector(j, s, node, key->name, force))
        return false;
    add_reals(j, s, key->name, NULL, force, (size_t)lbm_axes(s), node);
    add_switch(j, s, key->name, !is_word(node, "none"), node);
    return true;
}

/* Takes the ending off a scalar that has it, in any letter case. */
static bool strip_ending(job *j, spec_node *node, const char *ending)
{
    size_t length = node->kind == NODE_SCALAR ? strlen(node->text) : 0;
    if (length <= strlen(ending) || strcasecmp(node->text + length - strlen(ending), ending) != 0)
        return false;
    node->text = job_copy(j, node->text, length - strlen(ending));
    return true;
}

/* Steps, or in SI units seconds, which lbm_complete() turns into steps. */
bool read_interval(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    spec_node number = *node;
    bool given = node->kind != NODE_NULL;
    bool in_steps = strip_ending(j, &number, "steps") || strip_ending(j, &number, "step");
    int64_t steps = 0;
    double seconds = 0;
    bool timed = given && !in_steps && is_si(s), ok = check_not_blank(j, key, node);
    if (timed) {
        strip_ending(j, &number, "s");
        ok = node_real(j, &number, key->name, &seconds) &&
             node_in_range(j, node, key->name, seconds, key->least ? 1e-30 : 0, 1e30);
    } else if (given)
        ok = node_integer(j, &number, key->name, &steps) &&
             node_in_range(j, node, key->name, (double)steps, key->least, LBM_MOST_STEPS);
    add_integers(j, s, key->name, NULL, &steps, given, node);
    if (timed)
        add_reals(j, s, key->name, "seconds", &seconds, 1, node);
    return ok;
}

static bool names_array(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    spec_node stem = *node;
    if (!strip_ending(j, &stem, ".npy"))
        return false;
    add_texts(j, s, key->name, "file", &node->text, 1, node);
    return true;
}

bool read_initial_density(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    bool is_formula = !is_word(node, "rest") && !names_array(j, s, key, node);
    if (is_formula && !node_formula(j, node, key->name, coordinate_names(s)))
        return false;
    const char *text =
        is_formula ? node->text : density_formula(j, is_si(s) ? real_or(s, "density", 1) : 1);
    add_texts(j, s, key->name, NULL, &text, 1, node);
    return true;
}

/* The only inlet, if it faces an outlet; else -1. */
static int channel_inlet(const spec *s)
{
    int inlet = -1, count = 0;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        if (lbm_face_kind(s, face) == FACE_INLET) {
            int opposite = lbm_face_kind(s, face ^ 1);
            inlet = opposite == FACE_PRESSURE_OUTLET || opposite == FACE_OPEN_OUTLET ? face : -1;
            count++;
        }
    return count == 1 ? inlet : -1;
}

/* A channel that starts at rest rings like an organ pipe, for longer than most runs. So `auto`
 * names its inlet, whose formulas lbm_complete() then copies. */
bool read_initial_velocity(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    const char *texts[3] = {"0", "0", "0"};
    int64_t inlet = is_word(node, "auto") ? channel_inlet(s) : -1;
    if (!is_word(node, "auto") && !is_word(node, "rest") && !names_array(j, s, key, node) &&
        !read_formulas(j, s, node, key->name, texts))
        return false;
    add_texts(j, s, key->name, NULL, texts, (size_t)lbm_axes(s), node);
    if (inlet >= 0)
        add_integers(j, s, key->name, "inlet", &inlet, 1, node);
    return true;
}

/* A dotted setting changes or adds one probe of a bundle, and leaves the others. */
bool read_probes(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    const char *names[2 * LBM_MOST_PROBES];
    double points[2 * LBM_MOST_PROBES][3] = {{0}};
    size_t count = 0;
    if (!check_names(j, node, key->name, LBM_MOST_PROBES))
        return false;
    if (s->bundled && node->implied) {
        const kgen_parameter *kept = spec_parameter(s->bundled, key->name);
        const kgen_parameter *places = part_of(j, s->bundled, key->name, "points");
        for (; count < kept->count && count < LBM_MOST_PROBES; count++) {
            names[count] = kept->texts[count];
            memcpy(points[count], &places->reals[3 * count], sizeof *points);
        }
    }
    for (size_t i = 0; i < node->count; i++) {
        size_t k = 0;
        while (k < count && strcmp(names[k], node->keys[i]->text) != 0)
            k++;
        count += k == count;
        names[k] = node->keys[i]->text;
        if (!read_vector(j, s, node->items[i], job_format(j, "probes.%s", names[k]), points[k]))
            return false;
    }
    if (count > LBM_MOST_PROBES)
        return fail_input(j, node->where, "there are more than %d probes", LBM_MOST_PROBES);
    add_texts(j, s, key->name, NULL, names, count, node);
    add_reals(j, s, key->name, "points", *points, 3 * count, node);
    return true;
}
