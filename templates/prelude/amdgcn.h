/* The prelude for AMD code objects of version 5. */
#ifndef KGEN_PRELUDE
#define KGEN_PRELUDE

#include "prelude/gpu.h"

#define KGEN_DISPATCH_VALUE(name, axis, beyond)                                    \
    KGEN_ALONG(axis, __builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), \
               __builtin_amdgcn_##name##_z(), beyond)

KGEN_INLINE size_t get_local_id(uint axis)
{
    return KGEN_DISPATCH_VALUE(workitem_id, axis, 0);
}

KGEN_INLINE size_t get_group_id(uint axis)
{
    return KGEN_DISPATCH_VALUE(workgroup_id, axis, 0);
}

/* A constant in a kernel with reqd_work_group_size, and a hidden argument in any other. */
KGEN_INLINE size_t get_local_size(uint axis)
{
    return KGEN_DISPATCH_VALUE(workgroup_size, axis, 1);
}

/* The hidden arguments begin with hidden_block_count_x, _y and _z. */
KGEN_INLINE size_t get_num_groups(uint axis)
{
    __constant uint *counts = (__constant uint *)__builtin_amdgcn_implicitarg_ptr();
    return KGEN_ALONG(axis, counts[0], counts[1], counts[2], 1);
}

/* s_barrier alone orders no memory. The fences cover both kinds, whichever was asked for. */
KGEN_INLINE void barrier(uint fences)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KGEN_INLINE void kgen_device_fence(void)
{
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

KGEN_INLINE void kgen_group_fence(void)
{
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}

/* ds_bpermute takes the address of a lane's word. */
KGEN_INLINE uint kgen_shuffle_xor(uint value, uint distance, uint width)
{
    uint lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
    return __builtin_amdgcn_ds_bpermute(4 * (lane ^ distance), value);
}

KGEN_INLINE void kgen_prefetch(const __global void *at)
{
}

KGEN_INLINE uint kgen_pinned(uint value)
{
    return value;
}

/* The empty assembly keeps LLVM from merging a conversion and a product into v_fma_mix, which
 * loses the sign of a zero. */
KGEN_INLINE float kgen_half_to_float(ushort bits)
{
    float x = __builtin_astype(bits, _Float16);
    __asm__("" : "+v"(x));
    return x;
}

KGEN_INLINE ushort kgen_float_to_half(float x)
{
    __asm__("" : "+v"(x));
    return __builtin_astype((_Float16)x, ushort);
}

/* The hardware's approximations, for `math: fast`.
 * v_sin and v_cos take turns, and on older processors no more than 256 of them. */

KGEN_BUILTIN float native_sin(float x)
{
    return __builtin_amdgcn_sinf(__builtin_amdgcn_fractf(x * 0x1.45f306p-3f));
}

KGEN_BUILTIN float native_cos(float x)
{
    return __builtin_amdgcn_cosf(__builtin_amdgcn_fractf(x * 0x1.45f306p-3f));
}

KGEN_BUILTIN float native_exp2(float x)
{
    return __builtin_amdgcn_exp2f(x);
}

KGEN_BUILTIN float native_log2(float x)
{
    return __builtin_amdgcn_logf(x);
}

KGEN_BUILTIN float native_sqrt(float x)
{
    return __builtin_amdgcn_sqrtf(x);
}

KGEN_BUILTIN float native_rsqrt(float x)
{
    return __builtin_amdgcn_rsqf(x);
}

KGEN_BUILTIN float native_recip(float x)
{
    return __builtin_amdgcn_rcpf(x);
}

#endif
