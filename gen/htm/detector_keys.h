/* The keys of an htm spec that only the anomaly detector reads. docs/htm.md gives their meaning. */
#ifndef KGEN_GEN_HTM_DETECTOR_KEYS_H
#define KGEN_GEN_HTM_DETECTOR_KEYS_H

#include "gen/spec/spec.h"
#include "templates/htm/anomaly_keys.h"

enum { HTM_DEFAULT_BUCKETS = 93, HTM_DEFAULT_AUTO_ROWS = 750 };

/* Gives the encoders' total width as the compiled integer parameter "encoders.bits". */
bool htm_read_encoders(job *j, spec *s, const spec_key *key, const spec_node *node);

/* The table `kinds` in detector_keys.c, as a shape. */
/* clang-format off */
#define HTM_ENCODER(kind, keys) kind ": {or: [{active_bits: integer, " keys "}, nothing]}, "
#define HTM_ENCODERS_SHAPE \
    "{'*': {" \
    HTM_ENCODER("rdse", "size: integer, resolution: auto|whole_input|number, " \
                        "buckets: integer, auto_rows: integer") \
    HTM_ENCODER("scalar", "size: integer, resolution: number, radius: number, " \
                          "minimum: number, maximum: number, periodic: false|true") \
    HTM_ENCODER("time_of_day", "radius: number, utc_offset: number") \
    HTM_ENCODER("day_of_week", "radius: number, utc_offset: number") \
    HTM_ENCODER("weekend", "utc_offset: number") \
    HTM_ENCODER("category", "size: integer, values: [text]") "}}"
/* clang-format on */

#define HTM_ANOMALY_KEY(member, value, low, high, text)      \
    {"anomaly." #member, KEY_INTEGER,    .fallback = #value, \
     .least = (low),     .most = (high), .help = (text)},

/* Rows of the family's key table, each followed by a comma. */
#define HTM_DETECTOR_KEYS                                                                     \
    {"encoders",                                                                              \
     KEY_CUSTOM,                                                                              \
     .fallback = "{}",                                                                        \
     .read = htm_read_encoders,                                                               \
     .shape = HTM_ENCODERS_SHAPE,                                                             \
     .help = "for each column: rdse, scalar, time_of_day, day_of_week, weekend or category"}, \
        {"anomaly.range_rule", KEY_CHOICE, .fallback = "true",                                \
         .choices = (const char *const[]){"false", "true", NULL},                             \
         .help = "also flag values more than 5% outside the range seen so far"},              \
        HTM_ANOMALY_KEYS(HTM_ANOMALY_KEY)

#define HTM_PRESET                                                      \
    "family: htm\n"                                                     \
    "seed: 1956\n"                                                      \
    "encoders:\n"                                                       \
    "  value: {rdse: {size: 400, active_bits: 21, resolution: auto}}\n" \
    "  timestamp: {time_of_day: {active_bits: 21, radius: 9.49}}\n"     \
    "spatial_pooler:\n"                                                 \
    "  columns: 2048\n"                                                 \
    "  active_columns: 40\n"                                            \
    "  potential_pct: 0.8\n"                                            \
    "  syn_perm_connected: 0.2\n"                                       \
    "  syn_perm_active_inc: 0.003\n"                                    \
    "  syn_perm_inactive_dec: 0.0005\n"                                 \
    "temporal_memory:\n"                                                \
    "  cells_per_column: 32\n"                                          \
    "  activation_threshold: 20\n"                                      \
    "  min_threshold: 13\n"                                             \
    "  initial_permanence: 0.24\n"                                      \
    "  connected_permanence: 0.5\n"                                     \
    "  max_new_synapse_count: 31\n"                                     \
    "  permanence_increment: 0.04\n"                                    \
    "  permanence_decrement: 0.008\n"                                   \
    "  predicted_segment_decrement: 0.001\n"                            \
    "anomaly:\n"                                                        \
    "  range_rule: true\n"

#endif
