#include "tests/sim/ptx/edges.h"

#include "tools/sim/core/approximate.h"
#include "tools/sim/ptx/warp.h"

#include <math.h>

static const uint64_t integers[] = {
    0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 0x101, 0x7FFF, 0x8000,
    0xFFFF, 0x10000, 0x800000, 0x1000001, INT32_MAX, 0x80000000, UINT32_MAX, 0x100000000,
    0x20000000000001, INT64_MAX, 0x8000000000000000, UINT64_MAX, -2ULL, -7ULL, -0x80000000ULL,
    0x123456789ABCDEF0, 0xFEDCBA9876543210, 0x8000FFFF7FFF8001,
    /* Ties, and their neighbours, in conversions to floating point. */
    2049, 2051, 65504, 65519, 65520, -65520ULL, 0x1000003, -0x1000001ULL, 0xFFFFFF80,
    0x20000000000003, 0x8000008000000000, 0x8000008000000001, 0x8000000000000400,
    0xFFFFFFFFFFFFFC00};

/* Ties and limits of conversions, after some ordinary values. */
static const double reals[] = {-1,
                               2,
                               3,
                               0.5,
                               -0.5,
                               1.5,
                               -1.5,
                               2.5,
                               0.1,
                               -0.3,
                               0.75,
                               M_PI,
                               10,
                               -100,
                               1000,
                               0x1p-12,
                               0x1p-24,
                               0x1p-53,
                               0x1p127,
                               0x1p-100,
                               1e10,
                               -2.5,
                               126.5,
                               127.5,
                               -126.5,
                               -128.5,
                               -140,
                               255.5,
                               256,
                               32767.5,
                               -32768.5,
                               65504,
                               65519,
                               65520,
                               -65520,
                               65535.5,
                               0x1p31,
                               -0x1p31,
                               0x1p31 - 0.5,
                               -0x1p31 - 1,
                               0x1p32 - 0.5,
                               0x1p32,
                               0x1p63,
                               -0x1p63,
                               0x1p64,
                               0x1p-14,
                               0x1.ffcp-15,
                               0x1p-25,
                               -0x1.8p-24,
                               0x1.000002p-25,
                               1 + 0x1p-11,
                               1 + 0x3p-11,
                               1 + 0x1p-11 + 0x1p-40,
                               1 + 0x1p-24,
                               1 + 0x3p-24,
                               0x1.ffffffp127,
                               0x1.ffffffp-127,
                               0x1.fffffep-127,
                               0x1p-149,
                               0x1p-150,
                               -0x1.8p-149};

/* Values that depend on the format. */
enum { FORMAT_EDGES = 18 };

static uint64_t real_edge(unsigned bits, unsigned index)
{
    const unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    const uint64_t sign = UINT64_C(1) << (bits - 1), normal = UINT64_C(1) << fraction_bits;
    const uint64_t infinity = sign - normal, one = (infinity >> 1) & infinity, quiet = normal / 2;
    const uint64_t edges[FORMAT_EDGES] = {0,
                                          sign,
                                          one,
                                          infinity,
                                          sign | infinity,
                                          infinity | quiet | 5,
                                          1,
                                          sign | (normal - 1),
                                          normal,
                                          infinity - 1,
                                          one + 1,
                                          one - 1,
                                          sign | infinity | 3,
                                          sign | 1,
                                          normal - 1,
                                          normal + 1,
                                          sign | (infinity - 1),
                                          one - 2};
    if (index < FORMAT_EDGES)
        return edges[index];
    double value = reals[index - FORMAT_EDGES];
    return bits == 16   ? ptx_round_to_half(value, 0)
           : bits == 32 ? ptx_float_bits((float)value)
                        : ptx_double_bits(value);
}

/* Half of the reals lie between 2^-8 and 2^8, so that operands often meet. */
static uint64_t random_value(const ptx_type *type, unsigned bits, uint64_t key)
{
    uint64_t random = sim_hash(key), choice = sim_hash(random);
    if (type->kind != PTX_REAL)
        return (random >> choice % 64) ^ (choice & 64 ? UINT64_MAX : 0);
    if (choice & 1)
        return random;
    uint64_t one = real_edge(bits, 2), normal = real_edge(bits, 8), sign = real_edge(bits, 1);
    return (one - 8 * normal + random % (16 * normal)) | (choice & 2 ? sign : 0);
}

static uint64_t scalar(const ptx_type *type, unsigned bits, unsigned thread, unsigned operand,
                       unsigned paired)
{
    bool real = type->kind == PTX_REAL;
    unsigned count = paired ? paired : real ? FORMAT_EDGES + COUNT_OF(reals) : COUNT_OF(integers);
    uint64_t key = (uint64_t)thread << 8 | operand;
    if (thread >= (paired ? count * count : count))
        return random_value(type, bits, key);
    unsigned index = (operand == 0   ? thread
                      : operand == 1 ? thread / count
                                     : (unsigned)sim_hash(key)) %
                     count;
    return real ? real_edge(bits, index) : integers[index];
}

uint64_t edge_value(const ptx_type *type, unsigned thread, unsigned operand, unsigned paired)
{
    if (type->kind == PTX_PREDICATE)
        return sim_hash((uint64_t)thread << 8 | operand) & 1;
    if (!type->paired)
        return scalar(type, type->bits, thread, operand, paired);
    return (uint16_t)scalar(type, 16, thread, operand, paired) |
           scalar(type, 16, thread ^ 0x155, operand, paired) << 16;
}
