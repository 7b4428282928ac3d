/* Vector instructions on integers and bits. */
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/vector.h"

SIM_INLINE uint64_t unsigned_24(uint32_t value)
{
    return value & 0xffffff;
}

SIM_INLINE int64_t signed_24(uint32_t value)
{
    return (int32_t)(value << 8) >> 8;
}

SIM_INLINE uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

/* The sum of the distances between the fields of `width` bits. */
SIM_INLINE uint32_t distances(uint32_t a, uint32_t b, unsigned width)
{
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += distance(a >> shift & low_bits(width), b >> shift & low_bits(width));
    return sum;
}

SIM_INLINE uint32_t dot(uint32_t a, uint32_t b, unsigned width, bool is_signed)
{
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += is_signed
                   ? (uint32_t)(sign_extend(a >> shift, width) * sign_extend(b >> shift, width))
                   : (uint32_t)((a >> shift & low_bits(width)) * (b >> shift & low_bits(width)));
    return sum;
}

/* Selectors 0 to 7 take a byte, 8 to 11 the sign of an odd byte, 12 zeros, and the others ones. */
SIM_INLINE uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t selector = selectors >> shift & 0xff;
        uint32_t byte = selector < 8    ? bytes >> 8 * selector
                        : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                        : -(uint64_t)(selector > 12);
        result |= (byte & 0xff) << shift;
    }
    return result;
}

SIM_INLINE uint64_t add_wide(uint64_t a, uint64_t b, uint32_t *carry)
{
    *carry = a + b < a;
    return a + b;
}

/* The flag is bit 64 of the exact sum. */
SIM_INLINE uint64_t add_signed_wide(int64_t a, int64_t b, uint32_t *sign)
{
    *sign = (a >> 1) + (b >> 1) + (a & b & 1) < 0;
    return (uint64_t)a + (uint64_t)b;
}

SIM_INLINE uint32_t pack(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

#define SATURATE_16(x) AMD_CLAMP(x, INT16_MIN, INT16_MAX)
#define SATURATE_32(x) AMD_CLAMP(x, INT32_MIN, INT32_MAX)

#define ORDER_ROWS(X, name, T, form)                      \
    AMD_COMPARISON(X, name, T)                            \
    X(v_min_##name, PLAIN, T, T, T, NONE, MIN(a, b))      \
    X(v_max_##name, PLAIN, T, T, T, NONE, MAX(a, b))      \
    X(v_min3_##name, form, T, T, T, T, MIN(MIN(a, b), c)) \
    X(v_max3_##name, form, T, T, T, T, MAX(MAX(a, b), c)) \
    X(v_med3_##name, form, T, T, T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)))

#define INTEGER_ROWS(X)                                                                           \
    X(v_mov_b32, PLAIN, U32, U32, NONE, NONE, a)                                                  \
    X(v_mov_b64, PLAIN, U64, U64, NONE, NONE, a)                                                  \
    X(v_cndmask_b32, PLAIN, U32, U32, U32, MASK, c ? b : a)                                       \
    X(v_add_u32, PLAIN, U32, U32, U32, NONE, a + b)                                               \
    X(v_sub_u32, PLAIN, U32, U32, U32, NONE, a - b)                                               \
    X(v_subrev_u32, PLAIN, U32, U32, U32, NONE, b - a)                                            \
    X(v_add3_u32, PLAIN, U32, U32, U32, U32, a + b + c)                                           \
    X(v_add_co_u32, FLAGS, U32, U32, U32, NONE, carrying((uint64_t)a + b, &flag))                 \
    X(v_sub_co_u32, FLAGS, U32, U32, U32, NONE, carrying((uint64_t)a - b, &flag))                 \
    X(v_subrev_co_u32, FLAGS, U32, U32, U32, NONE, carrying((uint64_t)b - a, &flag))              \
    X(v_addc_co_u32, FLAGS, U32, U32, U32, MASK, carrying((uint64_t)a + b + c, &flag))            \
    X(v_subb_co_u32, FLAGS, U32, U32, U32, MASK, carrying((uint64_t)a - b - c, &flag))            \
    X(v_subbrev_co_u32, FLAGS, U32, U32, U32, MASK, carrying((uint64_t)b - a - c, &flag))         \
    X(v_lshl_add_u32, PLAIN, U32, U32, U32, U32, (a << (b & 31)) + c)                             \
    X(v_lshl_add_u64, PLAIN, U64, U64, U32, U64, (a << (b & 7)) + c)                              \
    X(v_add_lshl_u32, PLAIN, U32, U32, U32, U32, (a + b) << (c & 31))                             \
    X(v_xad_u32, PLAIN, U32, U32, U32, U32, (a ^ b) + c)                                          \
    X(v_mul_lo_u32, PLAIN, U32, U32, U32, NONE, (a * b))                                          \
    X(v_mul_hi_u32, PLAIN, U32, U32, U32, NONE, ((uint64_t)a * b) >> 32)                          \
    X(v_mul_hi_i32, PLAIN, I32, I32, I32, NONE, ((int64_t)a * b) >> 32)                           \
    X(v_mul_u32_u24, PLAIN, U32, U32, U32, NONE, unsigned_24(a) * unsigned_24(b))                 \
    X(v_mul_i32_i24, PLAIN, I32, U32, U32, NONE, signed_24(a) * signed_24(b))                     \
    X(v_mul_hi_u32_u24, PLAIN, U32, U32, U32, NONE, unsigned_24(a) * unsigned_24(b) >> 32)        \
    X(v_mul_hi_i32_i24, PLAIN, I32, U32, U32, NONE, signed_24(a) * signed_24(b) >> 32)            \
    X(v_mad_u32_u24, PLAIN, U32, U32, U32, U32, unsigned_24(a) * unsigned_24(b) + c)              \
    X(v_mad_i32_i24, PLAIN, I32, U32, U32, I32, signed_24(a) * signed_24(b) + c)                  \
    X(v_mad_u64_u32, FLAGS, U64, U32, U32, U64, add_wide(((uint64_t)a * b), c, &flag))            \
    X(v_mad_i64_i32, FLAGS, I64, I32, I32, I64, add_signed_wide(((int64_t)a * b), c, &flag))      \
    X(v_and_b32, PLAIN, U32, U32, U32, NONE, (a & b))                                             \
    X(v_or_b32, PLAIN, U32, U32, U32, NONE, a | b)                                                \
    X(v_xor_b32, PLAIN, U32, U32, U32, NONE, a ^ b)                                               \
    X(v_xnor_b32, PLAIN, U32, U32, U32, NONE, ~(a ^ b))                                           \
    X(v_not_b32, PLAIN, U32, U32, NONE, NONE, ~a)                                                 \
    X(v_or3_b32, PLAIN, U32, U32, U32, U32, a | b | c)                                            \
    X(v_and_or_b32, PLAIN, U32, U32, U32, U32, (a & b) | c)                                       \
    X(v_lshl_or_b32, PLAIN, U32, U32, U32, U32, a << (b & 31) | c)                                \
    X(v_lshlrev_b32, PLAIN, U32, U32, U32, NONE, b << (a & 31))                                   \
    X(v_lshrrev_b32, PLAIN, U32, U32, U32, NONE, b >> (a & 31))                                   \
    X(v_ashrrev_i32, PLAIN, I32, U32, I32, NONE, b >> (a & 31))                                   \
    X(v_lshlrev_b64, PLAIN, U64, U32, U64, NONE, b << (a & 63))                                   \
    X(v_lshrrev_b64, PLAIN, U64, U32, U64, NONE, b >> (a & 63))                                   \
    X(v_ashrrev_i64, PLAIN, I64, U32, I64, NONE, b >> (a & 63))                                   \
    ORDER_ROWS(X, u32, U32, PLAIN)                                                                \
    ORDER_ROWS(X, i32, I32, PLAIN)                                                                \
    AMD_COMPARISON(X, u64, U64)                                                                   \
    AMD_COMPARISON(X, i64, I64)                                                                   \
    X(v_bfe_u32, PLAIN, U32, U32, U32, U32, a >> (b & 31) & ((1u << (c & 31)) - 1))               \
    X(v_bfe_i32, PLAIN, I32, I32, U32, U32, sign_extend(a >> (b & 31), c & 31))                   \
    X(v_bfi_b32, PLAIN, U32, U32, U32, U32, (a & b) | (~a & c))                                   \
    X(v_bfm_b32, PLAIN, U32, U32, U32, NONE, ((1u << (a & 31)) - 1) << (b & 31))                  \
    X(v_bfrev_b32, PLAIN, U32, U32, NONE, NONE, reverse_bits(a) >> 32)                            \
    X(v_alignbit_b32, PLAIN, U32, U32, U32, U32, amd_join(b, a) >> (c & 31))                      \
    X(v_alignbyte_b32, PLAIN, U32, U32, U32, U32, amd_join(b, a) >> 8 * (c & 3))                  \
    X(v_perm_b32, PLAIN, U32, U32, U32, U32, permute_bytes(amd_join(b, a), c))                    \
    X(v_ffbl_b32, PLAIN, I32, U32, NONE, NONE, lowest_one(a))                                     \
    X(v_ffbh_u32, PLAIN, I32, U32, NONE, NONE, leading_zeros(a, 32))                              \
    X(v_ffbh_i32, PLAIN, I32, I32, NONE, NONE, leading_signs(a, 32))                              \
    X(v_bcnt_u32_b32, PLAIN, U32, U32, U32, NONE, count_ones(a) + b)                              \
    X(v_mbcnt_lo_u32_b32, PLAIN, U32, U32, U32, NONE, count_ones(low_bits(lane) & a) + b)         \
    X(v_mbcnt_hi_u32_b32, PLAIN, U32, U32, U32, NONE, count_ones(low_bits(lane) >> 32 & a) + b)   \
    X(v_add_u32_clamp, PLAIN, U32, U32, U32, NONE, a + MIN(b, ~a))                                \
    X(v_sub_u32_clamp, PLAIN, U32, U32, U32, NONE, a - MIN(a, b))                                 \
    X(v_subrev_u32_clamp, PLAIN, U32, U32, U32, NONE, b - MIN(a, b))                              \
    X(v_add_i32_clamp, PLAIN, I32, I32, I32, NONE, SATURATE_32((int64_t)a + b))                   \
    X(v_sub_i32_clamp, PLAIN, I32, I32, I32, NONE, SATURATE_32((int64_t)a - b))                   \
    X(v_sad_u8, PLAIN, U32, U32, U32, U32, distances(a, b, 8) + c)                                \
    X(v_sad_u16, PLAIN, U32, U32, U32, U32, distances(a, b, 16) + c)                              \
    X(v_sad_u32, PLAIN, U32, U32, U32, U32, distance(a, b) + c)                                   \
    X(v_dot2_u32_u16, PLAIN, U32, U32, U32, U32, dot(a, b, 16, false) + c)                        \
    X(v_dot2_i32_i16, PLAIN, U32, U32, U32, U32, dot(a, b, 16, true) + c)                         \
    X(v_dot4_u32_u8, PLAIN, U32, U32, U32, U32, dot(a, b, 8, false) + c)                          \
    X(v_dot4_i32_i8, PLAIN, U32, U32, U32, U32, dot(a, b, 8, true) + c)                           \
    X(v_dot8_u32_u4, PLAIN, U32, U32, U32, U32, dot(a, b, 4, false) + c)                          \
    X(v_dot8_i32_i4, PLAIN, U32, U32, U32, U32, dot(a, b, 4, true) + c)                           \
    X(v_add_u16, PLAIN, U16, U16, U16, NONE, a + b)                                               \
    X(v_sub_u16, PLAIN, U16, U16, U16, NONE, a - b)                                               \
    X(v_subrev_u16, PLAIN, U16, U16, U16, NONE, b - a)                                            \
    X(v_add_u16_clamp, PLAIN, U16, U16, U16, NONE, MIN(a + b, UINT16_MAX))                        \
    X(v_sub_u16_clamp, PLAIN, U16, U16, U16, NONE, a - MIN(a, b))                                 \
    X(v_subrev_u16_clamp, PLAIN, U16, U16, U16, NONE, b - MIN(a, b))                              \
    X(v_add_i16, HALVES, I16, I16, I16, NONE, a + b)                                              \
    X(v_sub_i16, HALVES, I16, I16, I16, NONE, a - b)                                              \
    X(v_add_i16_clamp, HALVES, I16, I16, I16, NONE, SATURATE_16(a + b))                           \
    X(v_sub_i16_clamp, HALVES, I16, I16, I16, NONE, SATURATE_16(a - b))                           \
    X(v_mul_lo_u16, PLAIN, U16, U16, U16, NONE, (a * b))                                          \
    X(v_mad_u16, HALVES, U16, U16, U16, U16, (a * b) + c)                                         \
    X(v_mad_u32_u16, HALVES, U32, U16, U16, U32, (a * b) + c)                                     \
    X(v_mad_i32_i16, HALVES, U32, I16, I16, U32, (a * b) + c)                                     \
    X(v_lshlrev_b16, PLAIN, U16, U16, U16, NONE, b << (a & 15))                                   \
    X(v_lshrrev_b16, PLAIN, U16, U16, U16, NONE, b >> (a & 15))                                   \
    X(v_ashrrev_i16, PLAIN, I16, U16, I16, NONE, b >> (a & 15))                                   \
    ORDER_ROWS(X, u16, U16, HALVES)                                                               \
    ORDER_ROWS(X, i16, I16, HALVES)                                                               \
    X(v_pack_b32_f16, HALVES, U32, B16, B16, NONE, pack(a, b))                                    \
    X(v_cvt_pk_u16_u32, PLAIN, U32, U32, U32, NONE, pack(MIN(a, UINT16_MAX), MIN(b, UINT16_MAX))) \
    X(v_cvt_pk_i16_i32, PLAIN, U32, I32, I32, NONE, pack(SATURATE_16(a), SATURATE_16(b)))         \
    X(v_sat_pk_u8_i16, PLAIN, U16, I32, NONE, NONE,                                               \
      AMD_CLAMP((int16_t)a, 0, 255) | AMD_CLAMP(a >> 16, 0, 255) << 8)

INTEGER_ROWS(AMD_DEFINE_ROW)

const amd_vector_row *amd_find_integer_row(const char *name)
{
    static const amd_vector_row rows[] = {INTEGER_ROWS(AMD_LIST_ROW)};
    return AMD_FIND_ROW(rows, name);
}
