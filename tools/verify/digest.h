/* A fingerprint of results: the wrapping sum of a hash of (output, logical position, bits) over all
 * values, so it does not depend on the order in which they are added. All NaNs count as one.
 * Users keep digests, so the definition never changes. */
#ifndef KGEN_VERIFY_DIGEST_H
#define KGEN_VERIFY_DIGEST_H

#include <inttypes.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t digest; /* starts at 0; shown as 16 hexadecimal digits */
#define DIGEST_FORMAT "%016" PRIx64

/* Adds values[0..count), which stand at positions first, first + 1, ... of the named output. */
void digest_add_f32(digest *d, const char *output, uint64_t first, const float *values,
                    size_t count);
void digest_add_f64(digest *d, const char *output, uint64_t first, const double *values,
                    size_t count);
void digest_add_bytes(digest *d, const char *output, uint64_t first, const void *bytes,
                      size_t size);

/* Counter-based random numbers for inputs: uniform in [-1, 1), the same on every host. */
float seeded_uniform(uint64_t seed, uint64_t position);
uint64_t seeded_word(uint64_t seed, uint64_t position);

#endif
