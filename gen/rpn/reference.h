/* A spec's opcode table, for programmers: as C and as a page to read. */
#ifndef KGEN_GEN_RPN_REFERENCE_H
#define KGEN_GEN_RPN_REFERENCE_H

#include "gen/spec/spec.h"

bool rpn_declare(job *j, const spec *s, const char *prefix, FILE *out);
bool rpn_document(job *j, const spec *s, FILE *out);

#endif
