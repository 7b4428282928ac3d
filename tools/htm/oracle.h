/* The rules of docs/htm-model.md in plain integer C, on a plain state: no index, no phases. */
#ifndef KGEN_TOOLS_HTM_ORACLE_H
#define KGEN_TOOLS_HTM_ORACLE_H

#include "gen/support/job.h"

#include <kgen/htm.h>

typedef struct htm_oracle htm_oracle;

htm_oracle *htm_oracle_create(job *j, const kgen_bundle *bundle, const kgen_htm_config *config,
                              const kgen_htm_info *sizes);

/* Vectors are a byte a bit. Returns the raw anomaly; `predicted` may be NULL. */
float htm_oracle_step(htm_oracle *o, kgen_htm_state *state, uint32_t flags, const uint8_t *input,
                      uint8_t *active, uint8_t *predicted);

/* The first value of a numeric parameter that every htm bundle has. */
double htm_number(const kgen_bundle *bundle, const char *name);
bool htm_choice_is(const kgen_bundle *bundle, const char *name, const char *choice);

#endif
