/* From a key's value to the spec's parameters. */
#ifndef KGEN_GEN_SPEC_KEYS_H
#define KGEN_GEN_SPEC_KEYS_H

#include "gen/spec/spec.h"

/* Adds the key's parameters. A NULL node stands for the key's default. */
bool key_read(job *j, spec *s, const spec_key *key, const spec_node *node);

/* Whether the key could have given the parameter, which comes from a bundle. */
bool key_accepts(const spec_key *key, const kgen_parameter *parameter);

/* Whether the key may be written with no value. */
bool key_may_be_empty(const spec_key *key);

bool check_version(job *j, const spec_node *node);

/* That the name is safe as the start of a file's name. */
bool check_name(job *j, const char *name, location where);

#endif
