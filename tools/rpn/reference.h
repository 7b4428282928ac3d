/* A bundle's compiled programs on the host, with the bits that a strict device gives. */
#ifndef KGEN_TOOLS_RPN_REFERENCE_H
#define KGEN_TOOLS_RPN_REFERENCE_H

#include "gen/spec/spec.h"

#include <kgen/rpn.h>

/* The bundle's parameters, as the generator takes them. */
const spec *rpn_spec_of(job *j, const kgen_bundle *bundle);

/* Columns are laid out as for kgen_rpn_evaluate(), with `rows` for both strides. */
bool rpn_evaluate_on_host(job *j, const kgen_bundle *bundle, const float *inputs, float *outputs,
                          size_t rows);

#endif
