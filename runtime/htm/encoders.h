/* From a row's values to the bits of the spatial pooler's input. */
#ifndef KGEN_RUNTIME_HTM_ENCODERS_H
#define KGEN_RUNTIME_HTM_ENCODERS_H

#include <kgen/htm_detector.h>

enum { MOST_ENCODERS = 64 };

/* What one encoder knows of one stream. It starts as zeros, and is saved as it lies. */
typedef struct {
    uint64_t rows;
    double least, most; /* of the values so far */
    double origin;      /* the middle of bucket 0: the first value */
    double resolution;  /* 0 while all values have been equal */
    uint64_t auto_rows; /* that have counted towards the resolution */
} encoder_state;

typedef struct encoder {
    const struct encoder_kind *kind;
    size_t field;
    uint32_t first_bit, size, active_bits;
    uint64_t key; /* of its hashes */
    double minimum, maximum, offset_seconds;
    double resolution; /* 0 if a stream's range decides it */
    double buckets, auto_rows;
    bool periodic, wants_range, under_range_rule;
    const kgen_parameter *names; /* of the categories, or NULL */
} encoder;

typedef struct {
    encoder items[MOST_ENCODERS];
    kgen_htm_field fields[MOST_ENCODERS];
    size_t count, field_count;
    uint32_t bits;
} encoder_set;

/* The set points into the bundle. */
kgen_status encoders_read(const kgen_bundle *bundle, uint32_t seed, encoder_set *set,
                          kgen_error *error);

/* Sets the bits of a row of finite values, and takes it into `states`, one for each encoder.
 * Returns whether a number lies far outside the range of those before it. */
bool encoders_encode(const encoder_set *set, encoder_state *states, const double *values,
                     uint32_t *bits);

void encoder_fix_range(const encoder *e, encoder_state *state, double least, double most);
double encoder_category(const encoder *e, const char *name);
bool encoder_state_is_sound(const encoder_state *state);

#endif
