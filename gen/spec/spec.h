/* Specs: YAML in, checked parameters out. A family lists its keys in a table, and the reader does
 * the rest. docs/specs.md describes them for users. */
#ifndef KGEN_GEN_SPEC_H
#define KGEN_GEN_SPEC_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

enum {
    SPEC_VERSION = 1, /* of the format */
    SPEC_MOST_BYTES = 4 << 20,
    SPEC_MOST_DEPTH = 32,
    SPEC_MOST_NODES = 250000,
    SPEC_MOST_KEYS = 1000, /* at the top, or in a section such as `schedule` */
    SPEC_MOST_ANCHORS = 1000,
    SPEC_MOST_SEARCHED = 5000000 /* keys that dotted keys are compared with */
};

/* The document ------------------------------------------------------------------------------- */

typedef enum { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP } node_kind;

typedef struct spec_node {
    node_kind kind;
    location where;
    const char *text; /* of a scalar */
    bool quoted;
    bool implied; /* a map that only dotted keys made, so it does not say all that it holds */
    size_t part;  /* in a copy that stands for a part of a scalar: the offset of that part */
    size_t count;
    struct spec_node **keys;  /* of a map: scalars */
    struct spec_node **items; /* of a list, or a map's values */
} spec_node;

/* The resolved spec -------------------------------------------------------------------------- */

typedef struct spec_key spec_key;

typedef struct spec {
    const char *name; /* the `name` key, else the file's stem */
    const char *file; /* as messages call it */
    const struct gen_family *family;
    kgen_parameter *parameters; /* in the order of the key table */
    const spec_node **origins;  /* where each was written; NULL for a default or a bundle's */
    size_t parameter_count;
    const struct spec *bundled; /* while a bundle's settings are read: its spec without them */
} spec;

typedef enum {
    KEY_INTEGER, /* 30000, 3e4 and 30_000 alike */
    KEY_REAL,    /* finite; a fraction such as 1/6 too */
    KEY_CHOICE,  /* one of `choices`, in any letter case; stored as the table spells it */
    KEY_FORMULA, /* infix text over the names in `choices`; a number is a formula too */
    KEY_CUSTOM   /* read by `read` */
} key_type;

struct spec_key {
    const char *name; /* dotted where the spec nests it: "initial.velocity" */
    key_type type;
    size_t length;              /* 0 for one value, else the length of the list */
    const char *fallback;       /* the default, as YAML; NULL if the key is required */
    double least, most;         /* the range of a number, both ends included; 0, 0 for any */
    const char *const *choices; /* ends with NULL */
    bool compiled;
    bool specializable; /* `specialize` may list it, which makes it compiled */
    const char *help;
    /* Adds parameters that are named key->name, or that begin with it and a dot. */
    bool (*read)(job *j, spec *s, const spec_key *key, const spec_node *node);
    /* What a custom key accepts, for the JSON Schema and the reference page; NULL for anything. It
     * is YAML, made of:
     *   integer, number, formula, text, any   one value of that kind; `nothing` is an empty one
     *   none|auto|integer                     one of these; a name that is no kind is a word
     *   [X]                                   a list of any length; [X, Y] has exactly two items
     *   {wall: X, open: Y}                    a map of these keys, each optional
     *   {'*': X}                              a map whose keys the user names
     *   {or: [X, Y]}                          either shape */
    const char *shape;
};

#define ONE_OR_MORE_TEXTS "{or: [text, [text]]}" /* a list, or one by itself */

/* The keys that every family has. `math` and `specialize` become compiled parameters. */
const spec_key *spec_common_keys(size_t *count);

/* Reads a spec's text and applies each "a.b=VALUE" to it. `families` ends with NULL. */
spec *spec_read(job *j, const struct gen_family *const *families, const char *file, kgen_bytes text,
                const char *const *settings, size_t setting_count);

/* The spec that a bundle was made from, with settings applied. One that changes a compiled
 * parameter is an error. */
spec *spec_from_bundle(job *j, const struct gen_family *const *families, const char *file,
                       const kgen_manifest *manifest, const char *const *settings,
                       size_t setting_count);

/* The parameter of that name, or NULL. Those of a family's table are always there. */
const kgen_parameter *spec_parameter(const spec *s, const char *name);

/* Whether `name` is `key`, or begins with it and a dot. */
bool name_is_under(const char *name, const char *key);

/* Where the parameter was written, or just the file. */
location spec_where(const spec *s, const char *name);

/* Whether that is in a setting. */
bool is_setting(location where);

/* The file that `path`, written at `where`, names: from the folder of the spec or bundle, or from
 * the working folder in a setting. Never "-", which would be standard input. */
const char *spec_path(job *j, const spec *s, const char *path, location where);

/* For the `read` of a custom key. `what` names the value in messages. -------------------------- */

/* Copies the parameter, with its lists, into the spec. */
void spec_add(job *j, spec *s, kgen_parameter parameter, const spec_node *origin);

bool node_integer(job *j, const spec_node *node, const char *what, int64_t *value);
bool node_real(job *j, const spec_node *node, const char *what, double *value);
bool node_choice(job *j, const spec_node *node, const char *what, const char *const *choices,
                 size_t *index);

/* That the number which was read from the node lies in the range, both ends included. */
bool node_in_range(job *j, const spec_node *node, const char *what, double value, double least,
                   double most);

/* That the node is a formula over `names`, which ends with NULL. Its text is node->text. */
bool node_formula(job *j, const spec_node *node, const char *what, const char *const *names);

/* Records "WHAT must be EXPECTED, but is ...", with a remedy if the node shows a common slip, and
 * returns false. */
bool node_mismatch(job *j, const spec_node *node, const char *what, const char *expected);

/* Records that the family does not support `what`, with its scope as the remedy. Returns false. */
bool fail_unsupported(job *j, const struct gen_family *family, const spec_node *node,
                      const char *what);

/* That the node is a list of that length. */
bool node_list(job *j, const spec_node *node, const char *what, size_t length);

/* Sets values[i] to the map's entry for names[i], or NULL. Any other key is an error that suggests
 * the nearest name. `names` ends with NULL. */
bool node_fields(job *j, const spec_node *node, const char *what, const char *const *names,
                 const spec_node **values);

#endif
