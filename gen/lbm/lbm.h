/* The generator of lattice Boltzmann solvers. */
#ifndef KGEN_GEN_LBM_H
#define KGEN_GEN_LBM_H

#include "gen/family.h"

extern const gen_family lbm_generator;

/* Moves the standing error about a file to the key that names it. Returns false. */
bool lbm_blame_key(job *j, location where);

/* Between the files of this folder: */

bool lbm_generate(job *j, const spec *s, module *m);

bool lbm_chooses(const spec *s, const char *key, const char *choice);

/* What the spec compiles in. */
int lbm_axes(const spec *s);
int lbm_face_kind(const spec *s, int face); /* FACE_PERIODIC and so on; periodic past the axes */
bool lbm_has_obstacles(const spec *s);
bool lbm_has_body_force(const spec *s);
bool lbm_has_smagorinsky(const spec *s);

#endif
