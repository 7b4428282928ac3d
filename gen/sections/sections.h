/* The generator of the sections family. */
#ifndef KGEN_GEN_SECTIONS_H
#define KGEN_GEN_SECTIONS_H

#include "gen/family.h"

extern const gen_family sections_generator;

#endif
