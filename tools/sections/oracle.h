/* Sections counted on the host, in plain integer C that shares nothing with the kernels. */
#ifndef KGEN_SECTIONS_ORACLE_H
#define KGEN_SECTIONS_ORACLE_H

#include "tools/sections/sample.h"
#include "tools/verify/digest.h"

typedef struct {
    kgen_section *sections; /* in the order in which they first appear */
    size_t distinct;
    uint64_t total;
    uint32_t *index; /* each is 0, or 1 more than a position in `sections` */
    size_t index_size;
} oracle;

oracle oracle_count(job *j, const sentences *s);

/* Fails unless the counter exports exactly these sections, each `times` as often, and adds them to
 * the digest. */
bool oracle_check(job *j, const oracle *o, uint64_t times, kgen_sections *counter, digest *d);

#endif
