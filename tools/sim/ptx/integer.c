/* Integer arithmetic, logic, comparisons and moves. */
#include "tools/sim/core/bits.h"
#include "tools/sim/ptx/warp.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

/* These define NAME_32 and NAME_64, where signs and the upper bits of a word make no difference,
 * and NAME_s16 to NAME_u64, where they do. */
#define EACH_WIDTH(name, expression)                                 \
    PTX_COMPUTE(name##_32, uint32_t, uint32_t, uint32_t, expression) \
    PTX_COMPUTE(name##_64, uint64_t, uint64_t, uint64_t, expression)

#define EACH_TYPE(define, name, ...)                                           \
    define(name##_s16, uint32_t, int16_t, int32_t, __VA_ARGS__)                \
        define(name##_u16, uint32_t, uint16_t, uint32_t, __VA_ARGS__)          \
            define(name##_s32, uint32_t, int32_t, int64_t, __VA_ARGS__)        \
                define(name##_u32, uint32_t, uint32_t, uint64_t, __VA_ARGS__)  \
                    define(name##_s64, uint64_t, int64_t, int128, __VA_ARGS__) \
                        define(name##_u64, uint64_t, uint64_t, uint128, __VA_ARGS__)

#define TYPED_ROWS(mnemonic, syntax, name)                \
    {mnemonic ".s16", syntax, .compute = name##_s16},     \
        {mnemonic ".u16", syntax, .compute = name##_u16}, \
        {mnemonic ".s32", syntax, .compute = name##_s32}, \
        {mnemonic ".u32", syntax, .compute = name##_u32}, \
        {mnemonic ".s64", syntax, .compute = name##_s64}, \
    {                                                     \
        mnemonic ".u64", syntax, .compute = name##_u64    \
    }

#define ARITHMETIC(name, word, value, wide, expression) \
    PTX_COMPUTE(name, word, word, value, expression)
#define COMPARISON(name, word, value, wide, operator) \
    PTX_COMPUTE(name, uint32_t, word, value, a operator b)
#define BITS_OF(value) (8 * sizeof(value))

/* Arithmetic ---------------------------------------------------------------------------------- */

EACH_WIDTH(add, a + b)
EACH_WIDTH(subtract, a - b)
EACH_WIDTH(negate, 0 - a)
EACH_WIDTH(multiply, (a * b))
EACH_WIDTH(multiply_add, (a * b) + c)
EACH_TYPE(ARITHMETIC, least, a < b ? a : b)
EACH_TYPE(ARITHMETIC, greatest, a > b ? a : b)
PTX_COMPUTE(magnitude_16, uint32_t, uint32_t, int16_t, a < 0 ? -a : a)
PTX_COMPUTE(magnitude_32, uint32_t, uint32_t, int32_t, a < 0 ? 0 - (uint32_t)a : (uint32_t)a)
PTX_COMPUTE(magnitude_64, uint64_t, uint64_t, int64_t, a < 0 ? 0 - (uint64_t)a : (uint64_t)a)

#define HIGH_PRODUCT(name, word, value, wide, unused) \
    PTX_COMPUTE(name, word, word, value, (wide)a *(wide)b >> BITS_OF(value))
EACH_TYPE(HIGH_PRODUCT, multiply_high, 0)

#define WIDE_PRODUCTS(suffix, result_word, value, wide)                                 \
    PTX_COMPUTE(multiply_wide_##suffix, result_word, uint32_t, value, (wide)a *(wide)b) \
    PTX_COMPUTE(multiply_add_wide_##suffix, result_word, uint32_t, value,               \
                (result_word)((wide)a * (wide)b) + PTX_LANE(result_word, third))
WIDE_PRODUCTS(s16, uint32_t, int16_t, int32_t)
WIDE_PRODUCTS(u16, uint32_t, uint16_t, uint32_t)
WIDE_PRODUCTS(s32, uint64_t, int32_t, int64_t)
WIDE_PRODUCTS(u32, uint64_t, uint32_t, uint64_t)

/* PTX leaves division by zero to the machine: these are an H100's results. The host would trap on
 * the least value over -1. */
#define BY_MINUS_ONE(value) ((value)~0 < 1 && b == (value)~0)
#define QUOTIENT(name, word, value, wide, unused)   \
    PTX_COMPUTE(name, word, word, value,            \
                b == 0                ? ~(word)0    \
                : BY_MINUS_ONE(value) ? 0 - (word)a \
                                      : (word)(a / b))
#define REMAINDER(name, word, value, wide, unused) \
    PTX_COMPUTE(name, word, word, value,           \
                b == 0                ? ~(word)0   \
                : BY_MINUS_ONE(value) ? 0          \
                                      : (word)(a % b))
EACH_TYPE(QUOTIENT, divide, 0)
EACH_TYPE(REMAINDER, remainder, 0)

#define PAIRED(name, value, operation)                    \
    PTX_COMPUTE(name, uint32_t, uint32_t, uint32_t,       \
                (uint16_t)operation((value)a, (value)b) | \
                    (uint32_t)operation((value)(a >> 16), (value)(b >> 16)) << 16)
#define SUM(a, b) ((a) + (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define LESSER_OR_ZERO(a, b) GREATER(LESSER(a, b), 0)
#define GREATER_OR_ZERO(a, b) GREATER(GREATER(a, b), 0)
PTX_COMPUTE(least_or_zero, uint32_t, uint32_t, int32_t, LESSER_OR_ZERO(a, b))
PTX_COMPUTE(greatest_or_zero, uint32_t, uint32_t, int32_t, GREATER_OR_ZERO(a, b))
PAIRED(least_pairs_or_zero, int16_t, LESSER_OR_ZERO)
PAIRED(greatest_pairs_or_zero, int16_t, GREATER_OR_ZERO)
PAIRED(add_pairs, uint16_t, SUM)
PAIRED(least_signed_pairs, int16_t, LESSER)
PAIRED(least_unsigned_pairs, uint16_t, LESSER)
PAIRED(greatest_signed_pairs, int16_t, GREATER)
PAIRED(greatest_unsigned_pairs, uint16_t, GREATER)

/* The second result is the carry, or the borrow. An absent third source is zero. */
#define CARRYING(name, word, wide, operator)                                 \
    PTX_COMPUTATION(name)                                                    \
    {                                                                        \
        uint32_t *carries = (uint32_t *)((char *)result + PTX_RESULT_BYTES); \
        PTX_EACH_LANE(lane) {                                                \
            wide total = (wide)PTX_LANE(word, first) operator PTX_LANE(      \
                word, second) operator PTX_LANE(uint32_t, third);            \
            ((word *)result)[lane] = (word)total;                            \
            if (warp->current->result_count > 1)                             \
                carries[lane] = total >> BITS_OF(word) & 1;                  \
        }                                                                    \
    }
CARRYING(add_carrying_32, uint32_t, uint64_t, +)
CARRYING(add_carrying_64, uint64_t, uint128, +)
CARRYING(subtract_borrowing_32, uint32_t, uint64_t, -)
CARRYING(subtract_borrowing_64, uint64_t, uint128, -)

#define CARRYING_ROWS(mnemonic, bits, name)                              \
    {mnemonic ".cc.{s,u}" #bits, "tc=t,t", .compute = name##_##bits},    \
        {mnemonic "c.{s,u}" #bits, "t=t,tc", .compute = name##_##bits},  \
    {                                                                    \
        mnemonic "c.cc.{s,u}" #bits, "tc=t,tc", .compute = name##_##bits \
    }

/* Bits ---------------------------------------------------------------------------------------- */

EACH_WIDTH(and, (a & b))
EACH_WIDTH(or, a | b)
EACH_WIDTH(xor, a ^ b)
EACH_WIDTH(not, ~a)
PTX_COMPUTE(not_predicate, uint32_t, uint32_t, uint32_t, a ^ 1)

/* The distance has 32 bits whatever the type, and is not taken modulo the width. */
#define DISTANCE PTX_LANE(uint32_t, second)
#define SHIFT_RIGHT(name, word, value, wide, unused)                       \
    PTX_COMPUTE(name, word, word, value,                                   \
                DISTANCE < BITS_OF(value) ? a >> DISTANCE % BITS_OF(value) \
                                          : a >> (BITS_OF(value) - 1) >> 1)
EACH_WIDTH(shift_left, DISTANCE < BITS_OF(a) ? a << DISTANCE % BITS_OF(a) : 0)
EACH_TYPE(SHIFT_RIGHT, shift_right, 0)

#define WORDS(name, expression) PTX_COMPUTE(name, uint32_t, uint32_t, uint32_t, expression)
#define FUNNEL ((uint64_t)b << 32 | a)
WORDS(funnel_left_wrapped, FUNNEL << c % 32 >> 32)
WORDS(funnel_left_clamped, FUNNEL << LESSER(c, 32) >> 32)
WORDS(funnel_right_wrapped, FUNNEL >> c % 32)
WORDS(funnel_right_clamped, FUNNEL >> LESSER(c, 32))

SIM_INLINE unsigned significant_bits(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

EACH_WIDTH(reverse, reverse_bits(a) >> (64 - BITS_OF(a)))
WORDS(count_ones_32, __builtin_popcount(a))
WORDS(leading_zeros_32, 32 - significant_bits(a))
PTX_COMPUTE(count_ones_64, uint32_t, uint64_t, uint64_t, __builtin_popcountll(a))
PTX_COMPUTE(leading_zeros_64, uint32_t, uint64_t, uint64_t, 64 - significant_bits(a))

SIM_INLINE uint64_t field(uint64_t value, unsigned bits, bool is_signed, uint32_t start,
                          uint32_t length)
{
    unsigned end = (unsigned)LESSER((uint64_t)start + length, bits);
    uint64_t kept = start < bits ? low_bits(end - start) : 0;
    bool negative = is_signed && length > 0 && (value >> (end - 1) & 1);
    return (value >> start % bits & kept) | (negative ? ~kept : 0);
}

SIM_INLINE uint64_t with_field(uint64_t inserted, uint64_t value, uint32_t start, uint32_t length)
{
    uint64_t replaced = start < 64 ? low_bits(length) << start : 0;
    return (value & ~replaced) | (inserted << start % 64 & replaced);
}

/* The manual takes only the low byte of a start or a length. An H100 does so for 32 bits alone. */
#define PLACE(word) (BITS_OF(a) == 32 ? (uint8_t)(word) : (word))
#define THIRD PTX_LANE(uint32_t, third)
EACH_WIDTH(extract_unsigned, field(a, BITS_OF(a), false, PLACE(DISTANCE), PLACE(THIRD)))
EACH_WIDTH(extract_signed, field(a, BITS_OF(a), true, PLACE(DISTANCE), PLACE(THIRD)))
EACH_WIDTH(insert, with_field(a, b, PLACE(THIRD), PLACE(PTX_LANE(uint32_t, ptx_source(warp, 3)))))
WORDS(extend_unsigned, field(a, 32, false, 0, LESSER(b, 32)))
WORDS(extend_signed, field(a, 32, true, 0, LESSER(b, 32)))
WORDS(mask_of_field, with_field(UINT32_MAX, 0, LESSER(a, 32), LESSER(b, 32)))
WORDS(multiply_24_unsigned, field(a, 32, false, 0, 24) * field(b, 32, false, 0, 24))
WORDS(multiply_24_signed, field(a, 32, true, 0, 24) * field(b, 32, true, 0, 24))

/* Each nibble of the selector picks a byte, or with its top bit that byte's sign. */
SIM_INLINE uint32_t permuted(uint64_t bytes, uint32_t selector)
{
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint32_t byte = bytes >> 8 * (selector & 7) & UINT8_MAX;
        word |= (selector & 8 ? (byte >> 7) * UINT8_MAX : byte) << 8 * i;
    }
    return word;
}
WORDS(permute, permuted(FUNNEL, c))

/* Comparisons and moves ----------------------------------------------------------------------- */

EACH_TYPE(COMPARISON, less, <)
EACH_TYPE(COMPARISON, at_most, <=)
EACH_TYPE(COMPARISON, greater, >)
EACH_TYPE(COMPARISON, at_least, >=)

#define EQUALITY(name, operator)                                       \
    PTX_COMPUTE(name##_16, uint32_t, uint32_t, uint16_t, a operator b) \
    PTX_COMPUTE(name##_32, uint32_t, uint32_t, uint32_t, a operator b) \
    PTX_COMPUTE(name##_64, uint32_t, uint64_t, uint64_t, a operator b)
EQUALITY(equal, ==)
EQUALITY(unequal, !=)

#define ORDER_ROWS(name, either, unsigned_only)                         \
    TYPED_ROWS("setp." either, "p=t,t", name),                          \
        {"setp." unsigned_only ".u16", "p=t,t", .compute = name##_u16}, \
        {"setp." unsigned_only ".u32", "p=t,t", .compute = name##_u32}, \
    {                                                                   \
        "setp." unsigned_only ".u64", "p=t,t", .compute = name##_u64    \
    }

EACH_WIDTH(move, a)
EACH_WIDTH(select, THIRD ? a : b)
WORDS(join_halves, b << 16 | (uint16_t)a)
PTX_COMPUTE(join_words, uint64_t, uint32_t, uint32_t, FUNNEL)

#define SPLIT(name, word)                                                        \
    PTX_LANE_LOOP PTX_COMPUTATION(name)                                          \
    {                                                                            \
        uint32_t *low = result, *high = low + PTX_RESULT_BYTES / sizeof *low;    \
        PTX_EACH_LANE(lane) {                                                    \
            low[lane] = (uint32_t)PTX_LANE(word, first);                         \
            high[lane] = (uint32_t)(PTX_LANE(word, first) >> BITS_OF(word) / 2); \
        }                                                                        \
    }
SPLIT(split_into_halves, uint32_t)
SPLIT(split_into_words, uint64_t)

const ptx_row ptx_integer_rows[] = {
    {"add.{s,u}{16,32}", "t=t,t", .compute = add_32},
    {"add.{s,u}64", "t=t,t", .compute = add_64},
    {"sub.{s,u}{16,32}", "t=t,t", .compute = subtract_32},
    {"sub.{s,u}64", "t=t,t", .compute = subtract_64},
    {"neg.s{16,32}", "t=t", .compute = negate_32},
    {"neg.s64", "t=t", .compute = negate_64},
    {"abs.s16", "t=t", .compute = magnitude_16},
    {"abs.s32", "t=t", .compute = magnitude_32},
    {"abs.s64", "t=t", .compute = magnitude_64},
    {"mul.lo.{s,u}{16,32}", "t=t,t", .compute = multiply_32},
    {"mul.lo.{s,u}64", "t=t,t", .compute = multiply_64},
    {"mad.lo.{s,u}{16,32}", "t=t,t,t", .compute = multiply_add_32},
    {"mad.lo.{s,u}64", "t=t,t,t", .compute = multiply_add_64},
    {"mul.wide.s16", "x=t,t", .compute = multiply_wide_s16},
    {"mul.wide.u16", "x=t,t", .compute = multiply_wide_u16},
    {"mul.wide.s32", "x=t,t", .compute = multiply_wide_s32},
    {"mul.wide.u32", "x=t,t", .compute = multiply_wide_u32},
    {"mad.wide.s16", "x=t,t,x", .compute = multiply_add_wide_s16},
    {"mad.wide.u16", "x=t,t,x", .compute = multiply_add_wide_u16},
    {"mad.wide.s32", "x=t,t,x", .compute = multiply_add_wide_s32},
    {"mad.wide.u32", "x=t,t,x", .compute = multiply_add_wide_u32},
    {"mul24.lo.s32", "t=t,t", .compute = multiply_24_signed},
    {"mul24.lo.u32", "t=t,t", .compute = multiply_24_unsigned},
    TYPED_ROWS("mul.hi", "t=t,t", multiply_high),
    TYPED_ROWS("div", "t=t,t", divide),
    TYPED_ROWS("rem", "t=t,t", remainder),
    TYPED_ROWS("min", "t=t,t", least),
    TYPED_ROWS("max", "t=t,t", greatest),
    {"add.{s,u}16x2", "t=t,t", .compute = add_pairs},
    {"min.s16x2", "t=t,t", .compute = least_signed_pairs},
    {"min.u16x2", "t=t,t", .compute = least_unsigned_pairs},
    {"max.s16x2", "t=t,t", .compute = greatest_signed_pairs},
    {"max.u16x2", "t=t,t", .compute = greatest_unsigned_pairs},
    {"min.relu.s32", "t=t,t", .compute = least_or_zero},
    {"max.relu.s32", "t=t,t", .compute = greatest_or_zero},
    {"min.relu.s16x2", "t=t,t", .compute = least_pairs_or_zero},
    {"max.relu.s16x2", "t=t,t", .compute = greatest_pairs_or_zero},
    CARRYING_ROWS("add", 32, add_carrying),
    CARRYING_ROWS("add", 64, add_carrying),
    CARRYING_ROWS("sub", 32, subtract_borrowing),
    CARRYING_ROWS("sub", 64, subtract_borrowing),

    {"and.{pred,b16,b32}", "t=t,t", .compute = and_32, .spoiling = PTX_SPOILS_UNLESS_ZERO},
    {"and.b64", "t=t,t", .compute = and_64},
    {"or.pred", "t=t,t", .compute = or_32, .spoiling = PTX_SPOILS_UNLESS_TRUE},
    {"or.b{16,32}", "t=t,t", .compute = or_32},
    {"or.b64", "t=t,t", .compute = or_64},
    {"xor.{pred,b16,b32}", "t=t,t", .compute = xor_32},
    {"xor.b64", "t=t,t", .compute = xor_64},
    {"not.pred", "t=t", .compute = not_predicate},
    {"not.b{16,32}", "t=t", .compute = not_32},
    {"not.b64", "t=t", .compute = not_64},
    {"shl.b{16,32}", "t=t,u", .compute = shift_left_32},
    {"shl.b64", "t=t,u", .compute = shift_left_64},
    TYPED_ROWS("shr", "t=t,u", shift_right),
    {"shr.b16", "t=t,u", .compute = shift_right_u16},
    {"shr.b32", "t=t,u", .compute = shift_right_u32},
    {"shr.b64", "t=t,u", .compute = shift_right_u64},
    {"shf.l.wrap.b32", "t=t,t,u", .compute = funnel_left_wrapped},
    {"shf.l.clamp.b32", "t=t,t,u", .compute = funnel_left_clamped},
    {"shf.r.wrap.b32", "t=t,t,u", .compute = funnel_right_wrapped},
    {"shf.r.clamp.b32", "t=t,t,u", .compute = funnel_right_clamped},
    {"brev.b32", "t=t", .compute = reverse_32},
    {"brev.b64", "t=t", .compute = reverse_64},
    {"popc.b32", "u=t", .compute = count_ones_32},
    {"popc.b64", "u=t", .compute = count_ones_64},
    {"clz.b32", "u=t", .compute = leading_zeros_32},
    {"clz.b64", "u=t", .compute = leading_zeros_64},
    {"bfe.u32", "t=t,u,u", .compute = extract_unsigned_32},
    {"bfe.u64", "t=t,u,u", .compute = extract_unsigned_64},
    {"bfe.s32", "t=t,u,u", .compute = extract_signed_32},
    {"bfe.s64", "t=t,u,u", .compute = extract_signed_64},
    {"bfi.b32", "t=t,t,u,u", .compute = insert_32, .spoiling = PTX_SPOILS_IF_BOTH},
    {"bfi.b64", "t=t,t,u,u", .compute = insert_64},
    {"szext.clamp.u32", "t=t,u", .compute = extend_unsigned},
    {"szext.clamp.s32", "t=t,u", .compute = extend_signed},
    {"bmsk.clamp.b32", "t=u,u", .compute = mask_of_field},
    {"prmt.b32", "t=t,t,t", .compute = permute, .spoiling = PTX_SPOILS_IF_BOTH},

    {"setp.eq.{b,s,u}16", "p=t,t", .compute = equal_16},
    {"setp.eq.{b,s,u}32", "p=t,t", .compute = equal_32},
    {"setp.eq.{b,s,u}64", "p=t,t", .compute = equal_64},
    {"setp.ne.{b,s,u}16", "p=t,t", .compute = unequal_16},
    {"setp.ne.{b,s,u}32", "p=t,t", .compute = unequal_32},
    {"setp.ne.{b,s,u}64", "p=t,t", .compute = unequal_64},
    ORDER_ROWS(less, "lt", "lo"),
    ORDER_ROWS(at_most, "le", "ls"),
    ORDER_ROWS(greater, "gt", "hi"),
    ORDER_ROWS(at_least, "ge", "hs"),
    {"selp.{{b,s,u}{16,32},f32}", "t=t,t,p", .compute = select_32,
     .spoiling = PTX_SPOILS_IF_CHOSEN},
    {"selp.{b,s,u,f}64", "t=t,t,p", .compute = select_64, .spoiling = PTX_SPOILS_IF_CHOSEN},
    {"mov.{pred,{b,s,u}{16,32},f32}", "t=t", .compute = move_32},
    {"mov.{b,s,u,f}64", "t=t", .compute = move_64, .spoiling = PTX_SPOILS_ITS_WORD},
    {"mov.b32", "t={h,h}", .compute = join_halves, .spoiling = PTX_SPOILS_IF_BOTH},
    {"mov.b32", "{h,h}=t", .compute = split_into_halves},
    {"mov.b64", "t={h,h}", .compute = join_words, .spoiling = PTX_SPOILS_ITS_WORD},
    {"mov.b64", "{h,h}=t", .compute = split_into_words, .spoiling = PTX_SPOILS_ITS_WORD},
    {"cvta.{global,shared,local,const}.u64", "t=tw", .compute = add_64},
    {"cvta.to.{global,shared,local,const}.u64", "t=tw", .compute = subtract_64},
    {0},
};
