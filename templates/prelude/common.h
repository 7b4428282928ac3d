/* Only an fma() that is written out may fuse. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KGEN_INLINE static inline __attribute__((always_inline))
#define KGEN_UNROLL _Pragma("unroll")
#define KGEN_RARELY(condition) __builtin_expect(!!(condition), 0)
