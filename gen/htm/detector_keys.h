/* The keys of an htm spec that only the anomaly detector reads. */
#ifndef KGEN_GEN_HTM_DETECTOR_KEYS_H
#define KGEN_GEN_HTM_DETECTOR_KEYS_H

/* Rows of the family's key table, each followed by a comma. The encoders give their total width as
 * the compiled integer parameter "encoders.bits". */
#define HTM_DETECTOR_KEYS

#define HTM_PRESET                          \
    "family: htm\n"                         \
    "seed: 1956\n"                          \
    "input_bits: 454\n"                     \
    "spatial_pooler:\n"                     \
    "  columns: 2048\n"                     \
    "  active_columns: 40\n"                \
    "  potential_pct: 0.8\n"                \
    "  syn_perm_connected: 0.2\n"           \
    "  syn_perm_active_inc: 0.003\n"        \
    "  syn_perm_inactive_dec: 0.0005\n"     \
    "temporal_memory:\n"                    \
    "  cells_per_column: 32\n"              \
    "  activation_threshold: 20\n"          \
    "  min_threshold: 13\n"                 \
    "  initial_permanence: 0.24\n"          \
    "  connected_permanence: 0.5\n"         \
    "  max_new_synapse_count: 31\n"         \
    "  permanence_increment: 0.04\n"        \
    "  permanence_decrement: 0.008\n"       \
    "  predicted_segment_decrement: 0.001\n"

#endif
