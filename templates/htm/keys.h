/* Host C, for the generator and the runtime alike: the run-time keys of the model. Each is the
 * member of kgen_htm_config of the same name.
 * X(section, member, WHOLE or REAL, default, least, most, help) */
#ifndef KGEN_HTM_KEYS_H
#define KGEN_HTM_KEYS_H

#define HTM_KEY_NAME(section, member) #section #member
#define HTM_RUN_TIME_KEYS(X)                                                                   \
    X(, seed, WHOLE, "1", 0, 4294967295.0, "of the pools, the permanences and synapse growth") \
    X(spatial_pooler., potential_radius, WHOLE, "65535", 0, 65535,                             \
      "how far from its centre, around the ring of inputs, a column draws its pool")           \
    X(spatial_pooler., potential_pct, REAL, "0.5", 0.001, 1,                                   \
      "the share of those inputs in the pool")                                                 \
    X(spatial_pooler., syn_perm_connected, REAL, "0.1", 0.001, 1,                              \
      "the permanence from which an input counts")                                             \
    X(spatial_pooler., syn_perm_active_inc, REAL, "0.05", 0, 1,                                \
      "what a winner's synapses on inputs that are on gain")                                   \
    X(spatial_pooler., syn_perm_inactive_dec, REAL, "0.008", 0, 1, "what its others lose")     \
    X(spatial_pooler., initial_threshold, REAL, "2", -100, 100,                                \
      "for `inhibition: threshold`, in standard deviations above the overlap by chance")       \
    X(spatial_pooler., threshold_rate, REAL, "0.01", 0, 1,                                     \
      "how far a column's threshold rises each time that it is passed")                        \
    X(temporal_memory., activation_threshold, WHOLE, "13", 1, 255,                             \
      "connected synapses from active cells that make a segment predict")                      \
    X(temporal_memory., min_threshold, WHOLE, "10", 1, 255,                                    \
      "synapses from active cells that make a segment match")                                  \
    X(temporal_memory., max_new_synapse_count, WHOLE, "20", 1, 255,                            \
      "a learning segment grows until it has this many from active cells")                     \
    X(temporal_memory., max_segments_per_cell, WHOLE, "255", 1, 255,                           \
      "a cell that has this many gives up the least recently used")                            \
    X(temporal_memory., initial_permanence, REAL, "0.21", 0.00002, 1, "of a new synapse")      \
    X(temporal_memory., connected_permanence, REAL, "0.5", 0.00002, 1,                         \
      "the permanence from which a synapse is connected")                                      \
    X(temporal_memory., permanence_increment, REAL, "0.1", 0, 1,                               \
      "what a learning segment's synapses from active cells gain")                             \
    X(temporal_memory., permanence_decrement, REAL, "0.1", 0, 1, "what its others lose")       \
    X(temporal_memory., predicted_segment_decrement, REAL, "0", 0, 1,                          \
      "what those from active cells lose, if a segment matches and its column stays inactive")

/* What the kernel takes of them, in the order of its arguments: `rules` in state.h. */
/* clang-format off */
#define HTM_RULES(X) \
    X(seed) \
    X(pooler_connected) \
    X(pooler_gain) \
    X(pooler_loss) \
    X(first_threshold) \
    X(threshold_rise) \
    X(threshold_fall) \
    X(chance) \
    X(activation_threshold) \
    X(min_threshold) \
    X(new_synapses) \
    X(segments_per_cell) \
    X(initial) \
    X(connected) \
    X(gain) \
    X(loss) \
    X(punishment)
/* clang-format on */

/* The kernel's flags, above those of a batch. */
enum {
    HTM_WANTS_SCORES = 1 << 16,
    HTM_WANTS_ACTIVE = 1 << 17,
    HTM_WANTS_PREDICTED = 1 << 18,
    HTM_WANTS_WINNERS = 1 << 19
};

#endif
