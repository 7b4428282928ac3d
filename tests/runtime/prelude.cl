/* Uses all that a prelude promises, so that every target can be compared with the host. */

/* Each work-item writes where it is along each axis. */
__kernel void places(__global uint *out)
{
    const size_t item =
        get_global_id(0) +
        get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
    KGEN_UNROLL
    for (uint axis = 0; axis < 3; axis++) {
        __global uint *row = out + 4 * (3 * item + axis);
        row[0] = get_local_id(axis);
        row[1] = get_group_id(axis);
        row[2] = get_local_size(axis);
        row[3] = get_num_groups(axis);
    }
}

#define REAL_RESULTS(type)                                          \
    const size_t i = get_global_id(0);                              \
    const type a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2]; \
    out += 9 * i;                                                   \
    out[0] = a * b + c;                                             \
    out[1] = fma(a, b, c);                                          \
    out[2] = a / b;                                                 \
    out[3] = sqrt(a);                                               \
    out[4] = floor(a);                                              \
    out[5] = ceil(a);                                               \
    out[6] = trunc(a);                                              \
    out[7] = rint(a);                                               \
    out[8] = KGEN_RARELY(a == b) ? (type)INFINITY : fabs(a)

__kernel void floats(__global const float *in, __global float *out)
{
    REAL_RESULTS(float);
}

__kernel void doubles(__global const double *in, __global double *out)
{
    REAL_RESULTS(double);
}

/* Each work-item widens its own id, and narrows a product and an fma of it. */
__kernel void halves(__global const float *in, __global float *out)
{
    const size_t i = get_global_id(0);
    const float x = kgen_half_to_float(i);
    out[4 * i] = x;
    out[4 * i + 1] = kgen_half_to_float(i ^ 1) * in[i];
    out[4 * i + 2] = kgen_float_to_half(x * in[i]);
    out[4 * i + 3] = kgen_float_to_half(fma(x, in[i], x));
}

#define INTEGER_RESULTS(type, at)                         \
    out[at] = min((type)a, (type)b);                      \
    out[at + 1] = max((type)a, (type)b);                  \
    out[at + 2] = clz((type)a) + 256 * popcount((type)a); \
    out[at + 3] = mul_hi((type)a, (type)b)

__kernel void integers(__global const ulong *in, __global ulong *out)
{
    const size_t i = get_global_id(0);
    const ulong a = in[2 * i], b = in[2 * i + 1];
    out += 16 * i;
    INTEGER_RESULTS(int, 0);
    INTEGER_RESULTS(uint, 4);
    INTEGER_RESULTS(long, 8);
    INTEGER_RESULTS(ulong, 12);
}

/* Whatever the order of the work-items, these leave the same twelve words. */
#define EVERY_ATOMIC(words, value)                     \
    atomic_add(words, value);                          \
    atomic_sub(words + 1, value);                      \
    atomic_min(words + 2, value);                      \
    atomic_max(words + 3, value);                      \
    atomic_and(words + 4, value);                      \
    atomic_or(words + 5, value);                       \
    atomic_xor(words + 6, value);                      \
    atomic_inc(words + 7);                             \
    atomic_dec(words + 8);                             \
    atomic_add(words + 9, atomic_xchg(words + 10, 5)); \
    atomic_add(words + 9, atomic_cmpxchg(words + 11, 100, 3))

/* One group. Both buffers hold twelve words for global memory, then twelve for local. */
__kernel void atomics(__global uint *naturals, __global int *wholes)
{
    __local uint local_naturals[12];
    __local int local_wholes[12];
    const int item = get_local_id(0), value = 2 * item - 21;
    if (item < 12) {
        local_naturals[item] = naturals[12 + item];
        local_wholes[item] = wholes[12 + item];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EVERY_ATOMIC(naturals, value);
    EVERY_ATOMIC(wholes, value);
    EVERY_ATOMIC(local_naturals, value);
    EVERY_ATOMIC(local_wholes, value);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < 12) {
        naturals[12 + item] = local_naturals[item];
        wholes[12 + item] = local_wholes[item];
    }
}

/* One group. Leaves a sum with carries, the replaced word, and the sum of what was found there. */
__kernel void wide_atomics(__global ulong *words)
{
    __local ulong shared;
    const ulong start = 5ul << 32, other = start + 1, replacement = 7ul << 32;
    if (get_local_id(0) == 0)
        shared = start;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(words, 0xfffffffful);
    atom_cmpxchg(words + 1, other, 0);
    atom_add(words + 2, atom_cmpxchg(words + 1, start, replacement));
    atom_add(words + 3, atom_cmpxchg(&shared, start, replacement));
}
