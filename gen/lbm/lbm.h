/* The generator of lattice Boltzmann solvers. */
#ifndef KGEN_GEN_LBM_H
#define KGEN_GEN_LBM_H

#include "gen/family.h"

extern const gen_family lbm_generator;

/* Between the files of this folder: */

bool lbm_generate(job *j, const spec *s, module *m);

/* Sets the module's schedules and kernels. */
void lbm_describe_kernels(job *j, const spec *s, bool has_drop_in, module *m);

bool lbm_has_walls(const spec *s, int axis);

/* That the node is a list with an item for each axis. */
bool lbm_check_vector(job *j, const spec_node *node, const char *what);

enum { LBM_FIELD_ITEMS = 128 };

#endif
