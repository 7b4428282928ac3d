/* The cases of the lbm suite, and what they share. */
#ifndef KGEN_TOOLS_LBM_VERIFY_H
#define KGEN_TOOLS_LBM_VERIFY_H

#include "tools/lbm/fields.h"
#include "tools/lbm/oracle_shapes.h"
#include "tools/lbm/parameters.h"
#include "tools/verify/suite.h"

#define LBM_DROP_IN "lbm_collide_stream_simple"
#define LBM_FROM_FIELDS "lbm_from_fields"

/* The data of a case. */
typedef struct {
    uint32_t size[3];
    bool own_physics; /* keeps the spec's viscosity and wall speeds, in place of seeded ones */
    bool own_size;    /* takes the size of a specialised bundle, in place of `size` */
    size_t shapes; /* how many of oracle_shapes.h stand in the flow, if the bundle has obstacles */
    int axis;      /* along which a profile varies */
    double slides[2]; /* of the walls at either end of that axis */
} flow_case;

bool lbm_is_specialised(const kgen_bundle *bundle); /* for one size */

/* The config of a case, without obstacles. Returns false on an error, and sets t->skipped if the
 * grid has more than `most_cells`. */
bool case_config(trial *t, const flow_case *c, uint64_t most_cells, kgen_lbm_config *config);

/* What a random case draws, beside its config. */
typedef struct {
    uint32_t steps;
    size_t shapes;
    placement shares;
} drawn_flow;

/* Fails and skips as case_config() does. */
bool draw_flow(trial *t, kgen_lbm_config *config, drawn_flow *drawn);

/* Against the oracle and against each other: verify_exact.c. */
bool check_oracle(trial *t, const void *data);
bool check_loads(trial *t, const void *data);
bool check_random(trial *t, const void *data);
bool check_schedules(trial *t, const void *data);
bool check_inner_tiles(trial *t, const void *data);
bool check_resumption(trial *t, const void *data);
bool check_blow_up(trial *t, const void *data);
bool check_drop_in(trial *t, const void *data);

bool check_whole_grid(trial *t, const void *data);

#endif
