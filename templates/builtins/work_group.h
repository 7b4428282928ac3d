/* Work-item functions and fences beyond the preludes', and copies to and from local memory. */
#ifndef KGEN_BUILTINS_WORK_GROUP_H
#define KGEN_BUILTINS_WORK_GROUP_H

#include "builtins/builtins.h"

/* The runtime launches every kernel in three dimensions, so this counts those that are in use. */
KGEN_INLINE uint kgen_cl_get_work_dim(void)
{
    return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1;
}

KGEN_INLINE size_t kgen_cl_get_global_offset(uint axis)
{
    return 0;
}

/* Sources use a fence on global memory to publish results to other groups, so where a prelude can,
 * it orders that much. */
KGEN_INLINE void kgen_cl_mem_fence(cl_mem_fence_flags fences)
{
#ifdef KGEN_HAS_DEVICE_FENCE
    if (fences & CLK_GLOBAL_MEM_FENCE)
        kgen_device_fence();
    else
        kgen_group_fence();
#else
    mem_fence(fences);
#endif
}

#define kgen_cl_read_mem_fence kgen_cl_mem_fence
#define kgen_cl_write_mem_fence kgen_cl_mem_fence

/* The work-items share a copy between them at once, so waiting for it is a barrier. */
KGEN_CL void kgen_cl_wait_group_events(int count, event_t *events)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

KGEN_INLINE size_t kgen_place_in_group(void)
{
    return get_local_id(0) +
           get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

#define KGEN_COPY(name, parameters, to_index, from_index)                               \
    KGEN_CL event_t name parameters                                                     \
    {                                                                                   \
        const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
        for (size_t i = kgen_place_in_group(); i < count; i += items)                   \
            to[to_index] = from[from_index];                                            \
        return event;                                                                   \
    }

/* Like KGEN_OVERLOAD, for scalars too. */
#define KGEN_TRANSFER(shape, name) KGEN_EACH_TYPE(KGEN_TRANSFER_OF, KGEN_SHAPE_##shape, name)
#define KGEN_TRANSFER_OF(type, whole, natural, shape, name) \
    shape(, type, name) KGEN_EACH_WIDTH(shape, type, name)

#define KGEN_SHAPE_COPY(n, type, name)                                                           \
    KGEN_COPY(name,                                                                              \
              (__local type##n * to, const __global type##n *from, size_t count, event_t event), \
              i, i)                                                                              \
    KGEN_COPY(name,                                                                              \
              (__global type##n * to, const __local type##n *from, size_t count, event_t event), \
              i, i)

#define KGEN_SHAPE_STRIDED_COPY(n, type, name)                                                  \
    KGEN_COPY(name,                                                                             \
              (__local type##n * to, const __global type##n *from, size_t count, size_t stride, \
               event_t event),                                                                  \
              i, (i * stride))                                                                  \
    KGEN_COPY(name,                                                                             \
              (__global type##n * to, const __local type##n *from, size_t count, size_t stride, \
               event_t event),                                                                  \
              (i * stride), i)

/* A hint, which no target takes. */
KGEN_CL void kgen_cl_prefetch(const __global void *at, size_t count)
{
}

#endif
