/* The C that is generated for the host: NAME.kgen.c and NAME.kgen.h. */
#ifndef KGEN_GEN_BUILD_C_FILES_H
#define KGEN_GEN_BUILD_C_FILES_H

#include "gen/family.h"

#include <kgen/bundle.h>

#define OWNERSHIP_NOTICE "This file is yours: use it as you like, without conditions."

/* The bundle's name as C spells it. */
const char *c_identifier(job *j, const char *name);

/* One string literal, with its quotes, that holds exactly these bytes. */
void print_c_string(FILE *out, const char *bytes, size_t size);

void print_embedded_bundle(job *j, const kgen_manifest *manifest, kgen_bytes bundle, FILE *out);
bool print_header(job *j, const spec *s, const kgen_manifest *manifest, FILE *out);

#endif
