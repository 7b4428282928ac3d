/* Device memory. Stricter than HIP: a copy's direction must be that of its pointers. */
#include "tools/sim/hip/hip.h"

#include <string.h>

unsigned hipMalloc(void **pointer, size_t size)
{
    HIP_CALL();
    HIP_REQUIRE(pointer);
    uint64_t address = size ? sim_memory_allocate(&hip_device.memory, size) : 0;
    memcpy(pointer, &address, sizeof *pointer);
    if (size && !address)
        return hip_refuse(hipErrorOutOfMemory, "out of memory: %zu bytes were asked for", size);
    return hipSuccess;
}

unsigned hipFree(void *pointer)
{
    HIP_CALL();
    if (pointer && !sim_memory_free(&hip_device.memory, (uintptr_t)pointer))
        return hip_refuse(hipErrorInvalidValue, "%p is not the start of an allocation", pointer);
    return hipSuccess;
}

unsigned hipMemGetInfo(size_t *available, size_t *total)
{
    HIP_CALL();
    if (available)
        *available = hip_device.memory.capacity - hip_device.memory.used;
    if (total)
        *total = hip_device.memory.capacity;
    return hipSuccess;
}

static bool on_device(const void *pointer)
{
    return (uintptr_t)pointer >= SIM_GLOBAL_START && (uintptr_t)pointer < SIM_GLOBAL_END;
}

static bool copy(void *to, const void *from, size_t size, unsigned direction, sim_report *why)
{
    sim_memory *memory = &hip_device.memory;
    switch (direction) {
    case hipMemcpyHostToDevice:
        return sim_memory_write(memory, (uintptr_t)to, from, size, why);
    case hipMemcpyDeviceToHost:
        return sim_memory_read(memory, to, (uintptr_t)from, size, why);
    case hipMemcpyDeviceToDevice:
        return sim_memory_copy(memory, (uintptr_t)to, (uintptr_t)from, size, why);
    default:
        memmove(to, from, size);
        return true;
    }
}

unsigned hipMemcpyAsync(void *to, const void *from, size_t size, unsigned direction,
                        hipStream_t stream)
{
    HIP_CALL();
    unsigned code = hip_check_stream(stream, hipErrorContextIsDestroyed);
    if (code != hipSuccess || size == 0)
        return code;
    HIP_REQUIRE(to);
    HIP_REQUIRE(from);
    unsigned actual =
        (on_device(to) ? hipMemcpyHostToDevice : 0) | (on_device(from) ? hipMemcpyDeviceToHost : 0);
    if (direction != actual && direction != hipMemcpyDefault)
        return hip_refuse(hipErrorInvalidMemcpyDirection,
                          "the copy's direction is %u, but that of its pointers is %u", direction,
                          actual);
    sim_report why;
    return copy(to, from, size, actual, &why) ? hipSuccess
                                              : hip_refuse(hipErrorInvalidValue, "%s", why.text);
}

unsigned hipMemcpy(void *to, const void *from, size_t size, unsigned direction)
{
    return hipMemcpyAsync(to, from, size, direction, NULL);
}

static unsigned fill(void *to, int value, size_t value_size, size_t count, hipStream_t stream)
{
    HIP_CALL();
    unsigned code = hip_check_stream(stream, hipErrorInvalidValue);
    if (code != hipSuccess || count == 0)
        return code;
    if ((uintptr_t)to % value_size != 0)
        return hip_refuse(hipErrorInvalidValue, "%p is not a multiple of %zu", to, value_size);
    sim_report why;
    if (!sim_memory_fill(&hip_device.memory, (uintptr_t)to, &value, value_size, count, &why))
        return hip_refuse(hipErrorInvalidValue, "%s", why.text);
    return hipSuccess;
}

unsigned hipMemsetD32Async(void *to, int value, size_t count, hipStream_t stream)
{
    return fill(to, value, sizeof(uint32_t), count, stream);
}

unsigned hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream)
{
    return fill(to, value, 1, size, stream);
}

unsigned hipMemset(void *to, int value, size_t size)
{
    return fill(to, value, 1, size, NULL);
}
