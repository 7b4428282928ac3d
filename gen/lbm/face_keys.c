/* The faces of the box. A face's kind is compiled, and its numbers and formulas are not. */
#include "gen/lbm/keys.h"
#include "gen/spec/words.h"

#include <string.h>

const char *const lbm_face_keys[KGEN_LBM_FACE_COUNT] = {"boundaries.x-", "boundaries.x+",
                                                        "boundaries.y-", "boundaries.y+",
                                                        "boundaries.z-", "boundaries.z+"};

static const char *const kinds[] = {LBM_FACE_NAMES, NULL};

int lbm_face_kind(const spec *s, int face)
{
    size_t kind = FACE_PERIODIC;
    word_find(spec_parameter(s, lbm_face_keys[face])->texts[0], kinds, &kind);
    return (int)kind;
}

/* Each reads what follows the kind, which may be nothing. */
typedef bool detail_reader(job *j, spec *s, const char *face, const spec_node *node);

static bool read_nothing(job *j, spec *s, const char *face, const spec_node *node)
{
    if (node->kind == NODE_NULL)
        return true;
    const char *kind = spec_parameter(s, face)->texts[0];
    fail_input(j, node->where, "a %s face takes no value", kind);
    return advise(j, "write `%s: %s`", strchr(face, '.') + 1, kind);
}

static bool read_wall(job *j, spec *s, const char *face, const spec_node *node)
{
    double velocity[3] = {0};
    if (node->kind != NODE_NULL && !read_vector(j, s, node, "a wall's velocity", velocity))
        return false;
    add_reals(j, s, face, "wall", velocity, (size_t)lbm_axes(s), node);
    return true;
}

/* Saved digests know a periodic face by its wall velocity of 0 too. */
static bool read_periodic(job *j, spec *s, const char *face, const spec_node *node)
{
    return read_nothing(j, s, face, node) && read_wall(j, s, face, node);
}

static bool read_inlet(job *j, spec *s, const char *face, const spec_node *node)
{
    const char *texts[3];
    if (node->kind == NODE_NULL) {
        fail_input(j, node->where, "the inlet %s has no velocity", face);
        return advise(j, "write `{inlet: [ux, uy%s]}`, with numbers or formulas",
                      lbm_axes(s) == 3 ? ", uz" : "");
    }
    if (!read_formulas(j, s, node, "an inlet's velocity", texts))
        return false;
    add_texts(j, s, face, "inlet", texts, (size_t)lbm_axes(s), node);
    return true;
}

static bool read_outlet(job *j, spec *s, const char *face, const spec_node *node)
{
    static const char *const names[] = {"pressure", "density", NULL};
    const spec_node *fields[2] = {NULL, NULL};
    if (node->kind != NODE_NULL && !node_fields(j, node, "an outlet's value", names, fields))
        return false;
    if (fields[0] && fields[1]) {
        fail_input(j, fields[1]->where, "%s has both a pressure and a density", face);
        return advise(j, "one follows from the other: remove either");
    }
    for (int k = 0; k < 2; k++) {
        double value;
        if (!fields[k])
            continue;
        if (!node_real(j, fields[k], job_format(j, "an outlet's %s", names[k]), &value))
            return false;
        add_reals(j, s, face, names[k], &value, 1, fields[k]);
    }
    return true;
}

static detail_reader *const detail_readers[] = {
    [FACE_PERIODIC] = read_periodic,  [FACE_WALL] = read_wall,
    [FACE_INLET] = read_inlet,        [FACE_PRESSURE_OUTLET] = read_outlet,
    [FACE_OPEN_OUTLET] = read_outlet, [FACE_SLIP] = read_nothing};

bool read_face(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    spec_node *nothing = JOB_NEW(j, spec_node, 1);
    nothing->where = node->where;
    bool is_map = node->kind == NODE_MAP;
    if (is_map && node->count > 1) {
        fail_input(j, node->keys[1]->where, "%s names both %s and %s", key->name,
                   word_quote(j, node->keys[0]->text), word_quote(j, node->keys[1]->text));
        return advise(j,
                      "a face has one kind; to replace it, set the whole face: "
                      "--set '%s={KIND: VALUE}'",
                      key->name);
    }
    size_t kind = FACE_WALL; /* which is what {} means */
    const spec_node *word = !is_map ? node : node->count ? node->keys[0] : NULL;
    if (word && is_word(word, "outlet")) {
        fail_input(j, word->where, "%s must say which kind of outlet it is", key->name);
        return advise(j, "write pressure_outlet, or open_outlet to let sound out");
    }
    const spec_node *fields[COUNT_OF(kinds)];
    if (is_map && !node_fields(j, node, key->name, kinds, fields))
        return false;
    if (word && !node_choice(j, word, key->name, kinds, &kind))
        return false;
    if (kind != FACE_PERIODIC && strchr(key->name, 'z') && lbm_axes(s) == 2) {
        fail_input(j, node->where, "there is no %s, since the lattice has two axes", key->name);
        return advise(j, "remove it, or for three dimensions write `lattice: D3Q19`");
    }
    spec_add(j, s,
             (kgen_parameter){key->name, KGEN_PARAMETER_TEXTS, true, 1, .texts = &kinds[kind]},
             node);
    return detail_readers[kind](j, s, key->name, is_map && word ? node->items[0] : nothing);
}
