/* What random kernels are written in: C that means the same as OpenCL C and on the host. No NaN's
 * payload, and no zero's sign out of a minimum or maximum, reaches a result. */
typedef unsigned char u8 __attribute__((may_alias));
typedef signed char i8 __attribute__((may_alias));
typedef unsigned short u16 __attribute__((may_alias));
typedef short i16 __attribute__((may_alias));
typedef unsigned u32 __attribute__((may_alias));
typedef int i32 __attribute__((may_alias));
typedef unsigned long u64 __attribute__((may_alias));
typedef long i64 __attribute__((may_alias));
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

#ifdef __OPENCL_C_VERSION__
#pragma clang diagnostic ignored "-Weverything"
#define GLOBAL __global
#define LOCAL __local
#define CONSTANT __constant
#define ATOMIC(operation, at, value) \
    __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define ATOMIC_MIN(at, value) ATOMIC(fetch_min, at, value)
#define ATOMIC_MAX(at, value) ATOMIC(fetch_max, at, value)
#define ATOMIC_REPLACE(at, old, value)                                                        \
    __scoped_atomic_compare_exchange_n(at, old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
                                       __MEMORY_SCOPE_DEVICE)
/* LLVM would fuse a product with its conversion to half, and lose the sign of a zero. */
#define SEPARATE(x) __asm__("" : "+v"(x))
#else
#define GLOBAL
#define LOCAL
#define CONSTANT static const
#define ATOMIC(operation, at, value) __atomic_##operation(at, value, __ATOMIC_RELAXED)
#define ATOMIC_MIN(at, value) (*(at) = MIN(*(at), value))
#define ATOMIC_MAX(at, value) (*(at) = MAX(*(at), value))
#define ATOMIC_REPLACE(at, old, value) \
    __atomic_compare_exchange_n(at, old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define SEPARATE(x)
#endif

#define MIN(a, b)                      \
    ({                                 \
        __auto_type min_a = (a);       \
        __auto_type min_b = (b);       \
        min_a < min_b ? min_a : min_b; \
    })
#define MAX(a, b)                      \
    ({                                 \
        __auto_type max_a = (a);       \
        __auto_type max_b = (b);       \
        max_a > max_b ? max_a : max_b; \
    })

#define PAIR(type) typedef type type##x2 __attribute__((vector_size(2 * sizeof(type))));
PAIR(u8)
PAIR(u16)
PAIR(i16)
PAIR(u32)
PAIR(f16)
PAIR(f32)
PAIR(f64)

#define FLOAT_HELPERS(type, bits)                                                \
    INLINE bits bits_of_##type(type x)                                           \
    {                                                                            \
        union {                                                                  \
            type value;                                                          \
            bits raw;                                                            \
        } both = {x};                                                            \
        return x != x ? 1 : both.raw;                                            \
    }                                                                            \
    INLINE type type##_of_bits(bits raw)                                         \
    {                                                                            \
        union {                                                                  \
            bits raw;                                                            \
            type value;                                                          \
        } both = {raw};                                                          \
        return both.value != both.value ? (type)__builtin_nanf("") : both.value; \
    }
FLOAT_HELPERS(f16, u16)
FLOAT_HELPERS(f32, u32) FLOAT_HELPERS(f64, u64)

    INLINE f16 to_half(f32 x)
{
    SEPARATE(x);
    return (f16)x;
}

/* `wide` is the unsigned type that C computes in. */
#define INTEGER_HELPERS(type, wide, least, most)                                      \
    INLINE type divide_##type(type a, type b)                                         \
    {                                                                                 \
        return b == 0 || ((least) < 0 && b == (type) - 1) ? a : a / b;                \
    }                                                                                 \
    INLINE type remainder_##type(type a, type b)                                      \
    {                                                                                 \
        return b == 0 || ((least) < 0 && b == (type) - 1) ? a : a % b;                \
    }                                                                                 \
    INLINE type add_saturating_##type(type a, type b)                                 \
    {                                                                                 \
        type sum;                                                                     \
        return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? (least) : (most)) : sum; \
    }                                                                                 \
    INLINE type subtract_saturating_##type(type a, type b)                            \
    {                                                                                 \
        type difference;                                                              \
        return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? (most) : (least)) \
                                                         : difference;                \
    }                                                                                 \
    INLINE type rotate_##type(type a, u32 count)                                      \
    {                                                                                 \
        u32 bits = 8 * sizeof a;                                                      \
        wide own = (wide)a & (wide) - 1 >> (8 * sizeof(wide) - bits);                 \
        return (type)(own << (count & (bits - 1)) | own >> (-count & (bits - 1)));    \
    }
INTEGER_HELPERS(u8, u32, 0, 0xff)
INTEGER_HELPERS(i8, u32, -0x80, 0x7f)
INTEGER_HELPERS(u16, u32, 0, 0xffff)
INTEGER_HELPERS(i16, u32, -0x8000, 0x7fff)
INTEGER_HELPERS(u32, u32, 0, 0xffffffff)
INTEGER_HELPERS(i32, u32, -0x7fffffff - 1, 0x7fffffff)
INTEGER_HELPERS(u64, u64, 0, 0xffffffffffffffff)
INTEGER_HELPERS(i64, u64, -0x7fffffffffffffff - 1, 0x7fffffffffffffff)

#define TRUNCATE(type, limit, x)                                                         \
    ({                                                                                   \
        __auto_type real = (x);                                                          \
        real > ((type) - 1 < 0 ? -(limit) : 0) && real < (limit) ? (type)real : (type)3; \
    })
#define UNSIGNED_ZERO(x)          \
    ({                            \
        __auto_type either = (x); \
        either == 0 ? 0 : either; \
    })

INLINE u32 leading_zeros(u64 x)
{
    return x ? __builtin_clzl(x) : 64;
}
INLINE u32 leading_zeros_32(u32 x)
{
    return x ? __builtin_clz(x) : 32;
}
INLINE u32 trailing_zeros(u64 x)
{
    return x ? __builtin_ctzl(x) : 64;
}

enum { GROUPS = 2, ITEMS = 96, THREADS = GROUPS * ITEMS, INPUTS = 1024, CELLS = 16, RESULTS = 48 };

typedef struct {
    u64 inputs[INPUTS];
    u64 wide_cells[CELLS];
    u32 cells[2 * CELLS];
    u64 results[THREADS][RESULTS];
} memory;

/* A group's local memory. Each phase writes one row of `passed`, and reads the one before. */
typedef struct {
    u64 passed[2][ITEMS];
    u64 wide_cells[CELLS];
    u32 cells[2 * CELLS];
} shared;

/* The generated part defines `state`, and PHASES(X): what a thread does between barriers. */
#ifdef __OPENCL_C_VERSION__
#define RUN_PHASE(phase)                                        \
    phase(&s, inputs, m, &l, get_group_id(0), get_local_id(0)); \
    barrier(CLK_LOCAL_MEM_FENCE);
#define ENTRY_POINT                                                                          \
    __kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void run(__global memory *m) \
    {                                                                                        \
        __local shared l;                                                                    \
        __constant u64 *inputs = (__constant u64 *)(u64)m->inputs;                           \
        state s;                                                                             \
        PHASES(RUN_PHASE)                                                                    \
    }
#define INPUT __constant
#else
#define RUN_PHASE(phase)                     \
    for (u32 item = 0; item < ITEMS; item++) \
        phase(&s[item], m->inputs, m, &l, group, item);
#define ENTRY_POINT                                    \
    void run(memory *m)                                \
    {                                                  \
        for (u32 group = 0; group < GROUPS; group++) { \
            static shared l;                           \
            static state s[ITEMS];                     \
            PHASES(RUN_PHASE)                          \
        }                                              \
    }
#define INPUT const
#endif

#define PHASE(name)                                                                             \
    INLINE void name(state *s, INPUT u64 *inputs, GLOBAL memory *m, LOCAL shared *l, u32 group, \
                     u32 item)
