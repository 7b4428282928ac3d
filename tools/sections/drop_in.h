/* The drop-in kernels, driven as their hosts drive them. */
#ifndef KGEN_SECTIONS_DROP_IN_H
#define KGEN_SECTIONS_DROP_IN_H

#include "tools/sections/oracle.h"
#include "tools/verify/suite.h"

/* Bits of *total_sections. */
#define DROP_IN_COUNTS_LOST 0x80000000u
#define DROP_IN_LINKS_IGNORED 0x40000000u

uint64_t drop_in_disjunct(const kgen_section *section);

/* Extracts the sentences `times` over, and reads the pool through read_sections. It must hold the
 * oracle's sections, or as many of them as fit and DROP_IN_COUNTS_LOST. No other bit but `flags`
 * may be set. */
bool drop_in_check(trial *t, const sentences *s, const oracle *o, uint32_t times, uint32_t flags);

#endif
