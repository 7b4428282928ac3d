/* Anomaly scores for rows of numbers, times and categories, from a bundle of the htm family whose
 * spec has `encoders`: link kgen::htm. This is what `kgen run` uses, and docs/htm.md has the rules.
 *
 * Scores and states have the same bits on every device and host, however the rows are split between
 * calls. The rounding mode must be the default. One thread at a time may use a detector. */
#ifndef KGEN_HTM_DETECTOR_H
#define KGEN_HTM_DETECTOR_H

#include <kgen/htm.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGEN_HTM_ALARM 0.5f /* the score from which a row is an alarm */

typedef struct kgen_htm_detector kgen_htm_detector;

/* A row has a double for each field. If one of them is not finite, the row is missing. */
typedef enum kgen_htm_field_kind {
    KGEN_HTM_NUMBER = 1,
    KGEN_HTM_TIME = 2,    /* seconds since 1970-01-01 00:00 UTC */
    KGEN_HTM_CATEGORY = 3 /* from kgen_htm_detector_category() */
} kgen_htm_field_kind;

typedef struct kgen_htm_field {
    const char *name; /* its key under `encoders` */
    kgen_htm_field_kind kind;
    bool wants_range; /* `resolution: whole_input`: see kgen_htm_detector_set_range() */
} kgen_htm_field;

typedef enum kgen_htm_row_status {
    KGEN_HTM_ROW_OK = 0,
    KGEN_HTM_ROW_WARMUP = 1, /* the anomaly score is 0 */
    KGEN_HTM_ROW_MISSING = 2 /* both scores are 0, and the stream is as it was */
} kgen_htm_row_status;

typedef struct kgen_htm_score {
    float anomaly, raw; /* from 0 to 1 */
    kgen_htm_row_status status;
} kgen_htm_score;

/* As kgen_htm_create(). Fails with KGEN_ERROR_BUNDLE if the spec has no encoders. */
KGEN_API kgen_status kgen_htm_detector_create(kgen_program *program, kgen_stream *queue,
                                              const kgen_htm_config *config,
                                              kgen_htm_detector **detector, kgen_error *error);

/* Accepts NULL. */
KGEN_API void kgen_htm_detector_destroy(kgen_htm_detector *detector);

/* The model inside, to describe, read or reset. Add streams only through the detector. */
KGEN_API kgen_htm *kgen_htm_detector_model(const kgen_htm_detector *detector);

/* In the order of the spec. They live as long as the detector. */
KGEN_API const kgen_htm_field *kgen_htm_detector_fields(const kgen_htm_detector *detector,
                                                        size_t *count);

/* The value that stands for this name in a field of KGEN_HTM_CATEGORY. NaN for any other field. */
KGEN_API double kgen_htm_detector_category(const kgen_htm_detector *detector, size_t field,
                                           const char *name);

/* As kgen_htm_add_streams(). */
KGEN_API kgen_status kgen_htm_detector_add_streams(kgen_htm_detector *detector, uint32_t count,
                                                   kgen_error *error);

/* Gives a field that wants_range the least and the greatest of a stream's values, before its first
 * row. Without it, or if they are equal, the field does as `resolution: auto`. Fails with
 * KGEN_ERROR_ARGUMENT for any other field, or unless both are finite and in order. */
KGEN_API kgen_status kgen_htm_detector_set_range(kgen_htm_detector *detector, uint32_t stream,
                                                 size_t field, double least, double most,
                                                 kgen_error *error);

typedef struct kgen_htm_rows {
    size_t count;
    const uint32_t *streams; /* of each row, mixed in any way; NULL if all are of stream 0 */
    const double *values;    /* [count][fields] */
    kgen_htm_score *scores;  /* [count] */
    /* NULL, or [count][(columns + 31) / 32]: the columns predicted for the stream's next row,
     * packed as for KGEN_HTM_PACKED. None after a missing row. */
    uint32_t *predicted;
} kgen_htm_rows;

/* Scores the rows and learns from them, all streams side by side, and waits for the result. After
 * KGEN_ERROR_ARGUMENT, for a stream that does not exist or too many rows, nothing has changed.
 * After any other failure the streams in the batch are unusable until they are loaded. */
KGEN_API kgen_status kgen_htm_detector_score(kgen_htm_detector *detector, kgen_htm_rows rows,
                                             kgen_error *error);

/* As kgen_htm_save() and kgen_htm_load(), with the stream's encoders and likelihood too. */
KGEN_API kgen_status kgen_htm_detector_save(kgen_htm_detector *detector, uint32_t stream,
                                            void **bytes, size_t *size, kgen_error *error);
KGEN_API kgen_status kgen_htm_detector_load(kgen_htm_detector *detector, uint32_t stream,
                                            kgen_bytes saved, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif
