/* The values that instructions are tried on. Changing them means recording the fixture again. */
#ifndef KGEN_TESTS_SIM_EDGES_H
#define KGEN_TESTS_SIM_EDGES_H

#include "tools/sim/ptx/forms.h"

/* The bits of a thread's operand. The first threads take every edge value of the first operand
 * against each of the first `paired` of the second; the others take seeded random values. With
 * `paired` 0, there is one operand and more edge values. */
uint64_t edge_value(const ptx_type *type, unsigned thread, unsigned operand, unsigned paired);

#endif
