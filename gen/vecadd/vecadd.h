/* The generator of the vecadd family. */
#ifndef KGEN_GEN_VECADD_H
#define KGEN_GEN_VECADD_H

#include "gen/family.h"

extern const gen_family vecadd_generator;

#endif
