/* What is no function of numbers alone. Each kernel runs as one group of 8 by 4 work-items. */
#define ITEM (get_local_id(0) + 8 * get_local_id(1))

/* Takes 96 numbers through every address space in threes, past a first one that is left alone. */
__kernel void moves(__constant float *in, __global float *out, __global ushort *halves)
{
    __local float shared[97];
    __local ushort shared_halves[128];
    float own[6];
    vstore3(vload3(ITEM, in + 1), ITEM, shared + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3(vload3(31 - ITEM, shared + 1), 1, own);
    vstorea_half3(vload3(1, own), ITEM, (__local half *)shared_halves);
    vstore_half(-1.0f, 4 * ITEM + 3, (__local half *)shared_halves);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3(vloada_half3(31 - ITEM, (__local half *)shared_halves), ITEM, out + 1);
    vstore_half3(vload_half4(ITEM, (__local half *)shared_halves).wyx, ITEM,
                 (__global half *)halves);
}

/* Gathers every second of 80 pairs, and writes them twice: packed, and then to every third place.
 */
__kernel void copies(__global const int2 *in, __global int2 *out)
{
    __local int2 packed[40], again[40];
    prefetch(in, 80);
    event_t event = async_work_group_strided_copy(packed, in, 40, 2, 0);
    event = async_work_group_copy(again, in + 40, 40, event);
    wait_group_events(1, &event);
    event_t events[] = {async_work_group_copy(out, packed, 40, 0),
                        async_work_group_strided_copy(out + 40, again, 40, 3, 0)};
    wait_group_events(2, events);
}

/* Whatever the order of the work-items, these leave the same twelve words. */
#define EVERY_ATOMIC(words, type, value)                 \
    atom_add(words, (type)(value));                      \
    atom_sub(words + 1, (type)(value));                  \
    atom_min(words + 2, (type)(value));                  \
    atom_max(words + 3, (type)(value));                  \
    atom_and(words + 4, (type)(value));                  \
    atom_or(words + 5, (type)(value));                   \
    atom_xor(words + 6, (type)(value));                  \
    atom_inc(words + 7);                                 \
    atom_dec(words + 8);                                 \
    atom_add(words + 9, atom_xchg(words + 10, (type)5)); \
    atom_add(words + 9, atom_cmpxchg(words + 11, (type)100, (type)3))

/* Twelve words in global memory, then twelve that pass through local memory. */
#define ATOMICS(words, type)                     \
    __local type shared_##words[12];             \
    if (ITEM < 12)                               \
        shared_##words[ITEM] = words[12 + ITEM]; \
    barrier(CLK_LOCAL_MEM_FENCE);                \
    EVERY_ATOMIC(words, type, value);            \
    mem_fence(CLK_GLOBAL_MEM_FENCE);             \
    EVERY_ATOMIC(shared_##words, type, value);   \
    write_mem_fence(CLK_LOCAL_MEM_FENCE);        \
    barrier(CLK_LOCAL_MEM_FENCE);                \
    if (ITEM < 12)                               \
    words[12 + ITEM] = shared_##words[ITEM]

#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

__kernel void atomics(__global long *longs, __global ulong *ulongs, __global int *ints,
                      __global float *last)
{
    const long value = ((long)ITEM - 11) * 0x300000002l + 1;
    ATOMICS(longs, long);
    ATOMICS(ulongs, ulong);
    ATOMICS(ints, int);
    read_mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_xchg(last, 2.5f) == -1.0f)
        last[1] = get_work_dim() + get_global_offset(1);
}

__kernel void constants(__global double *reals, __global long *wholes)
{
    __constant double real_values[] = {
        M_E,         M_LOG2E,    M_LOG10E,     M_LN2,       M_LN10,      M_PI,      M_PI_2,
        M_PI_4,      M_1_PI,     M_2_PI,       M_2_SQRTPI,  M_SQRT2,     M_SQRT1_2, M_E_F,
        M_LOG2E_F,   M_LOG10E_F, M_LN2_F,      M_LN10_F,    M_PI_F,      M_PI_2_F,  M_PI_4_F,
        M_1_PI_F,    M_2_PI_F,   M_2_SQRTPI_F, M_SQRT2_F,   M_SQRT1_2_F, FLT_MAX,   FLT_MIN,
        FLT_EPSILON, DBL_MAX,    DBL_MIN,      DBL_EPSILON, MAXFLOAT,    HUGE_VALF, HUGE_VAL,
        INFINITY,    NAN};
    __constant long whole_values[] = {
        CHAR_MIN,       CHAR_MAX,     UCHAR_MAX,   SHRT_MIN,       SHRT_MAX, USHRT_MAX,
        INT_MIN,        INT_MAX,      UINT_MAX,    LONG_MIN,       LONG_MAX, ULONG_MAX,
        FLT_DIG,        FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_10_EXP, DBL_DIG,  DBL_MANT_DIG,
        DBL_MIN_10_EXP, DBL_MAX_EXP,  CHAR_BIT,    FP_ILOGB0};
    for (size_t i = ITEM; i < sizeof real_values / 8; i += 32)
        reals[i] = real_values[i];
    if (ITEM < sizeof whole_values / 8)
        wholes[ITEM] = whole_values[ITEM];
    else if (ITEM == sizeof whole_values / 8)
        wholes[ITEM] = as_uint(NAN);
}
