/* The generator of hierarchical temporal memories. */
#ifndef KGEN_GEN_HTM_H
#define KGEN_GEN_HTM_H

#include "gen/family.h"

extern const gen_family htm_generator;

/* Between the files of this folder: */

bool htm_generate(job *j, const spec *s, module *m);

#endif
