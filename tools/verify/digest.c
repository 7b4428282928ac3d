#include "tools/verify/digest.h"

#include <math.h>
#include <string.h>

enum { CANONICAL_NAN = 0x7fc00000 };
static const uint64_t CANONICAL_F64_NAN = 0x7ff8000000000000;

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants. */
static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static uint64_t random_word(uint64_t key, uint64_t position)
{
    return mix(key + (position + 1) * 0x9e3779b97f4a7c15);
}

static uint64_t key_of(const char *output)
{
    uint64_t key = 0;
    for (; *output; output++)
        key = random_word(key, (unsigned char)*output);
    return key;
}

void digest_add_bytes(digest *d, const char *output, uint64_t first, const void *bytes, size_t size)
{
    uint64_t key = key_of(output);
    digest sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += mix(random_word(key, first + i) ^ ((const unsigned char *)bytes)[i]);
    *d += sum;
}

void digest_add_f32(digest *d, const char *output, uint64_t first, const float *values,
                    size_t count)
{
    uint64_t key = key_of(output);
    digest sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        sum += mix(random_word(key, first + i) ^ (isnan(values[i]) ? CANONICAL_NAN : bits));
    }
    *d += sum;
}

void digest_add_f64(digest *d, const char *output, uint64_t first, const double *values,
                    size_t count)
{
    uint64_t key = key_of(output);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = CANONICAL_F64_NAN;
        if (!isnan(values[i]))
            memcpy(&bits, &values[i], sizeof bits);
        *d += mix(random_word(key, first + i) ^ bits);
    }
}

uint64_t seeded_word(uint64_t seed, uint64_t position)
{
    return random_word(mix(seed), position);
}

float seeded_uniform(uint64_t seed, uint64_t position)
{
    return (float)(seeded_word(seed, position) >> 40) * 0x1p-23f - 1;
}
