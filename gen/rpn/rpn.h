/* The generator of the rpn family. */
#ifndef KGEN_GEN_RPN_H
#define KGEN_GEN_RPN_H

#include "gen/family.h"

extern const gen_family rpn_generator;

/* Where the spec's programs first use an input column, or just the file. */
location rpn_input_where(const spec *s, const char *column);

#endif
