/* Vector addition, from a bundle of the vecadd family. Link kgen::vecadd. */
#ifndef KGEN_VECADD_H
#define KGEN_VECADD_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the stream the work sum[i] = a[i] + b[i] for the first `count` floats, which may be none.
 * `sum` may be `a` or `b`, but may not overlap them otherwise. Adopted buffers need only be aligned
 * to 4 bytes; aligned to 16, they are added faster. A NULL schedule is the one that suits the
 * device.
 *
 * Fails with KGEN_ERROR_BUNDLE if the program is of another family, and with KGEN_ERROR_ARGUMENT if
 * a buffer is too small. */
KGEN_API kgen_status kgen_vecadd(kgen_stream *stream, kgen_program *program,
                                 const kgen_schedule *schedule, const kgen_buffer *a,
                                 const kgen_buffer *b, kgen_buffer *sum, size_t count,
                                 kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif
