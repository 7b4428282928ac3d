/* Vector arithmetic. A row says what one lane computes; modifiers, packing, inactive lanes and
 * unwritten bits are handled around it, in the same way for all rows. */
#ifndef KGEN_SIM_AMDGCN_VECTOR_H
#define KGEN_SIM_AMDGCN_VECTOR_H

#include "tools/sim/amdgcn/bits.h"
#include "tools/sim/amdgcn/wave.h"

typedef struct {
    const uint32_t *word[AMD_SOURCES][2]; /* low, high */
    uint64_t seed;
    uint32_t relations; /* for which a comparison holds */
} amd_inputs;

enum { AMD_FLAG_WORD = 2, AMD_OUTPUT_WORDS };

typedef struct {
    _Alignas(64) amd_words word[AMD_OUTPUT_WORDS];
} amd_outputs;

typedef enum {
    AMD_PLAIN,
    AMD_FLAGS,       /* the row sets `flag`, which goes to a mask that follows the target, if any */
    AMD_READS_VCC,   /* the row reads `vcc`, which no operand names */
    AMD_ACCUMULATES, /* the target is also `c` */
    AMD_HALVES,      /* op_sel picks the half of each operand; a target's other half stays */
    AMD_PACKED,      /* the row runs on both halves of its operands */
    AMD_PAIRS,       /* a move from one word of each of two sources */
    AMD_SWAPS,       /* two moves */
    AMD_MIXED,       /* op_sel_hi says which float sources are halves */
    AMD_MIXED_HIGH   /* the same, into the target's upper half */
} amd_form;

typedef struct {
    const char *name;
    void (*compute)(const amd_inputs *restrict in, amd_outputs *restrict out);
    amd_form form;
    amd_type target, sources[3];
} amd_vector_row;

/* NULL if there is none. A saturating form is NAME_clamp, and a comparison v_cmp_TYPE. */
const amd_vector_row *amd_find_integer_row(const char *name);
const amd_vector_row *amd_find_float_row(const char *name);

/* What runs an instruction whose row and operands are decoded. */
amd_execute *amd_vector_executor(const amd_instruction *in);

typedef union {
    uint64_t bits;
    _Float16 half;
    float single;
    double wide;
} amd_number;

SIM_INLINE float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SIM_INLINE uint32_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define AMD_READ_NONE(word, lane) 0
#define AMD_READ_U32(word, lane) (word)[0][lane]
#define AMD_READ_I32(word, lane) ((int32_t)(word)[0][lane])
#define AMD_READ_F32(word, lane) float_of((word)[0][lane])
#define AMD_READ_MASK(word, lane) ((word)[0][lane] & 1)
#define AMD_READ_U16(word, lane) ((word)[0][lane] & 0xffff)
#define AMD_READ_B16(word, lane) AMD_READ_U16(word, lane)
#define AMD_READ_I16(word, lane) ((int32_t)(int16_t)(word)[0][lane])
#define AMD_READ_F16(word, lane) ((float)(amd_number){(word)[0][lane]}.half)
#define AMD_READ_U64(word, lane) amd_join((word)[0][lane], (word)[1][lane])
#define AMD_READ_I64(word, lane) ((int64_t)AMD_READ_U64(word, lane))
#define AMD_READ_F64(word, lane) ((amd_number){AMD_READ_U64(word, lane)}.wide)

#define AMD_BITS_NONE(value) (value)
#define AMD_BITS_U32(value) (uint32_t)(value)
#define AMD_BITS_I32(value) (uint32_t)(value)
#define AMD_BITS_F32(value) bits_of_float((float)(value))
#define AMD_BITS_U16(value) (uint16_t)(value)
#define AMD_BITS_I16(value) (uint16_t)(value)
#define AMD_BITS_F16(value) (uint16_t)(amd_number){.half = (_Float16)(value)}.bits
#define AMD_BITS_U64(value) (uint64_t)(value)
#define AMD_BITS_I64(value) (uint64_t)(value)
#define AMD_BITS_F64(value) (amd_number){.wide = (value)}.bits

/* A row is (name, form, type of the target, types of `a`, `b` and `c`, expression). Halves are read
 * as floats, in which their sums and products can be rounded twice without harm. */
#define AMD_DEFINE_ROW(name, form, D, A, B, C, expression)                                        \
    SIM_VECTORISED static void name(const amd_inputs *restrict inputs, amd_outputs *restrict out) \
    {                                                                                             \
        const amd_inputs in = *inputs;                                                            \
        _Pragma("GCC unroll 1") AMD_EACH_LANE(lane)                                               \
        {                                                                                         \
            __auto_type a = AMD_READ_##A(in.word[0], lane);                                       \
            __auto_type b = AMD_READ_##B(in.word[1], lane);                                       \
            __auto_type c = AMD_READ_##C(in.word[2], lane);                                       \
            uint32_t vcc = AMD_##form == AMD_READS_VCC ? AMD_READ_MASK(in.word[3], lane) : 0;     \
            uint32_t flag = 0;                                                                    \
            (void)b, (void)c, (void)vcc;                                                          \
            uint64_t result = AMD_BITS_##D(expression);                                           \
            if (AMD_##D != AMD_NONE)                                                              \
                out->word[0][lane] = (uint32_t)result;                                            \
            if (AMD_##D >= AMD_U64)                                                               \
                out->word[1][lane] = (uint32_t)(result >> 32);                                    \
            if (AMD_##form == AMD_FLAGS)                                                          \
                out->word[AMD_FLAG_WORD][lane] = AMD_##D == AMD_NONE ? result != 0 : flag;        \
        }                                                                                         \
    }

#define AMD_LIST_ROW(name, form, D, A, B, C, expression) \
    {#name, name, AMD_##form, AMD_##D, {AMD_##A, AMD_##B, AMD_##C}},

#define AMD_COMPARISON(X, name, T) \
    X(v_cmp_##name, FLAGS, NONE, T, T, NONE, (AMD_RELATION(a, b) & in.relations))

#endif
