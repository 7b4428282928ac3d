/* The one OpenCL C text from which every artefact of a spec is made. */
#ifndef KGEN_GEN_BUILD_SOURCE_H
#define KGEN_GEN_BUILD_SOURCE_H

#include "gen/family.h"

/* The opening comment, the OpenCL prelude, the first schedule's macros as defaults, the module's
 * definitions and its template, with every include inlined. */
const char *source_assemble(job *j, const kgen_manifest *manifest, const module *m);

#endif
