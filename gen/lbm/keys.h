/* Between the files that read and check an lbm spec.
 *
 * Parameters stay in the user's units, and `scales` holds the length of a cell, the time of a step
 * and the density at rest in them. Only `size`, `steps` and intervals are converted. A key that is
 * optional and not given has a parameter with no values. */
#ifndef KGEN_GEN_LBM_KEYS_H
#define KGEN_GEN_LBM_KEYS_H

#include "gen/lbm/lbm.h"
#include "templates/lbm/layout.h"

#include <kgen/lbm.h>

enum { LBM_MOST_PROBES = 256 };
#define LBM_MOST_STEPS 1e15

typedef bool key_reader(job *j, spec *s, const spec_key *key, const spec_node *node);

/* values.c ----------------------------------------------------------------------------------- */

/* Each adds the run-time parameter KEY, or KEY.PART if `part` is not NULL. */
void add_integers(job *j, spec *s, const char *key, const char *part, const int64_t *values,
                  size_t count, const spec_node *origin);
void add_reals(job *j, spec *s, const char *key, const char *part, const double *values,
               size_t count, const spec_node *origin);
void add_texts(job *j, spec *s, const char *key, const char *part, const char *const *values,
               size_t count, const spec_node *origin);

/* Adds KEY.enabled, which is compiled. */
void add_switch(job *j, spec *s, const char *key, bool enabled, const spec_node *origin);

const kgen_parameter *part_of(job *j, const spec *s, const char *key, const char *part);
double real_or(const spec *s, const char *name, double absent);
double vector_length(const kgen_parameter *vector);
bool is_written(const spec *s, const char *name); /* in the file or a setting */
bool is_word(const spec_node *node, const char *word);
bool is_si(const spec *s);

const char *density_formula(job *j, double density); /* 1 exactly, once scaled */
const char *const *coordinate_names(const spec *s);

/* Each wants a list with an item for each axis. */
bool check_vector(job *j, const spec *s, const spec_node *node, const char *what);
bool read_vector(job *j, const spec *s, const spec_node *node, const char *what, double *values);
bool read_formulas(job *j, const spec *s, const spec_node *node, const char *what,
                   const char **texts);

/* That the node is a map of at most `most` distinct names that a CSV file can hold. */
bool check_names(job *j, const spec_node *node, const char *what, size_t most);

/* The readers of keys ------------------------------------------------------------------------ */

key_reader read_size, read_lengths, read_positive, read_truth, read_smagorinsky, read_body_force,
    read_interval, read_initial_density, read_initial_velocity, read_probes; /* case_keys.c */
key_reader read_face;                                                        /* face_keys.c */
key_reader read_obstacles;                                                   /* obstacle_keys.c */

extern const char *const lbm_face_keys[KGEN_LBM_FACE_COUNT];

/* samples.c ---------------------------------------------------------------------------------- */

/* Formulas at points spread over the box or a face, in the user's units. */
typedef struct {
    int axes, components;
    size_t count;
    float *points[3], *values[3];
} samples;

enum { WHOLE_BOX = -1 };
bool samples_take(job *j, const spec *s, const kgen_parameter *formulas, int face, samples *taken);
double samples_length(const samples *taken, size_t k);                /* of the vector */
const char *samples_describe(job *j, const samples *taken, size_t k); /* "[1, 0] at x = 0.5, ..." */

/* scales.c, checks.c and stored.c ------------------------------------------------------------ */

bool lbm_complete(job *j, spec *s);
bool lbm_check(job *j, const spec *s);
const char *lbm_find_unsound(job *j, const spec *stored);

#endif
