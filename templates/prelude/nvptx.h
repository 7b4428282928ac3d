/* The prelude for PTX. */
#ifndef KGEN_PRELUDE
#define KGEN_PRELUDE

#include "prelude/gpu.h"

#define KGEN_SPECIAL_REGISTER(name, axis, beyond)                                          \
    KGEN_ALONG(axis, __nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), \
               __nvvm_read_ptx_sreg_##name##_z(), beyond)

KGEN_INLINE size_t get_local_id(uint axis)
{
    return KGEN_SPECIAL_REGISTER(tid, axis, 0);
}

KGEN_INLINE size_t get_group_id(uint axis)
{
    return KGEN_SPECIAL_REGISTER(ctaid, axis, 0);
}

/* kgen-cc makes this a constant in a kernel with reqd_work_group_size. */
KGEN_INLINE size_t get_local_size(uint axis)
{
    return KGEN_SPECIAL_REGISTER(ntid, axis, 1);
}

KGEN_INLINE size_t get_num_groups(uint axis)
{
    return KGEN_SPECIAL_REGISTER(nctaid, axis, 1);
}

/* bar.sync orders both kinds of memory within the group, whichever was asked for. */
KGEN_INLINE void barrier(uint fences)
{
    __syncthreads();
}

KGEN_INLINE void kgen_device_fence(void)
{
    __nvvm_membar_gl();
}

KGEN_INLINE void kgen_group_fence(void)
{
    __nvvm_membar_cta();
}

KGEN_INLINE uint kgen_shuffle_xor(uint value, uint distance, uint width)
{
    uint run = ~0u >> (32 - width) << ((uint)get_local_id(0) % 32 & -width);
    return __nvvm_shfl_sync_bfly_i32(run, value, distance, 31);
}

KGEN_INLINE void kgen_prefetch(const __global void *at)
{
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(at));
}

KGEN_INLINE uint kgen_pinned(uint value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

KGEN_INLINE float kgen_half_to_float(ushort bits)
{
    return __builtin_load_halff((const half *)&bits);
}

/* As an instruction, so that LLVM narrows no arithmetic before it to 16 bits. */
KGEN_INLINE ushort kgen_float_to_half(float x)
{
    ushort bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

/* The hardware's approximations, for `math: fast`.
 * Without .ftz, ptxas would wrap each of these in a rescaling of subnormals. */

KGEN_BUILTIN float native_sin(float x)
{
    return __nvvm_sin_approx_ftz_f(x);
}

KGEN_BUILTIN float native_cos(float x)
{
    return __nvvm_cos_approx_ftz_f(x);
}

KGEN_BUILTIN float native_exp2(float x)
{
    return __nvvm_ex2_approx_ftz_f(x);
}

KGEN_BUILTIN float native_log2(float x)
{
    return __nvvm_lg2_approx_ftz_f(x);
}

KGEN_BUILTIN float native_sqrt(float x)
{
    return __nvvm_sqrt_approx_ftz_f(x);
}

KGEN_BUILTIN float native_rsqrt(float x)
{
    return __nvvm_rsqrt_approx_ftz_f(x);
}

KGEN_BUILTIN float native_recip(float x)
{
    return __nvvm_rcp_approx_ftz_f(x);
}

#endif
