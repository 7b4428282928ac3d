/* Device memory. */
#include "tools/sim/cuda/stand_in.h"

void free_memory_of(CUcontext context)
{
    sim_memory *memory = &simulated.memory;
    for (size_t i = memory->count; i-- > 0;)
        if (memory->allocations[i].owner == context)
            sim_memory_free(memory, memory->allocations[i].address);
}

static unsigned give_use(size_t *available, size_t *total)
{
    if (available)
        *available = simulated.memory.capacity - simulated.memory.used;
    if (total)
        *total = simulated.memory.capacity;
    return 0;
}

unsigned cuMemGetInfo_v2(size_t *available, size_t *total)
{
    CALL(NEEDS_CONTEXT, give_use(available, total));
}

static unsigned allocate(CUdeviceptr *address, size_t size)
{
    if (!address)
        return refuse_null();
    if (size == 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "an allocation cannot be empty");
    *address = sim_memory_allocate(&simulated.memory, size);
    if (!*address)
        return REFUSE(CUDA_ERROR_OUT_OF_MEMORY, "the simulator has no room for %zu bytes", size);
    sim_memory_find(&simulated.memory, *address, size)->owner = current_context();
    return 0;
}

unsigned cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    CALL(NEEDS_CONTEXT, allocate(address, size));
}

/* Modules' variables have no owner. */
static unsigned release(CUdeviceptr address)
{
    const sim_allocation *found = sim_memory_find(&simulated.memory, address, 1);
    if (address == 0 || (found && found->owner && sim_memory_free(&simulated.memory, address)))
        return 0;
    return REFUSE(CUDA_ERROR_INVALID_VALUE, "0x%llx is not the start of an allocation", address);
}

unsigned cuMemFree_v2(CUdeviceptr address)
{
    CALL(NEEDS_SOUND_DEVICE, release(address));
}

/* Transfers ----------------------------------------------------------------------------------- */

/* The source of a fill is its pattern. */
typedef struct {
    enum { TO_DEVICE, TO_HOST, ON_DEVICE, FILL } direction;
    CUdeviceptr to, from;
    void *host_to;
    const void *host_from;
    size_t count, unit; /* bytes are their product */
} transfer;

static bool carry_out(const transfer *t, sim_report *why)
{
    sim_memory *memory = &simulated.memory;
    switch (t->direction) {
    case TO_DEVICE:
        return sim_memory_write(memory, t->to, t->host_from, t->count, why);
    case TO_HOST:
        return sim_memory_read(memory, t->host_to, t->from, t->count, why);
    case ON_DEVICE:
        return sim_memory_copy(memory, t->to, t->from, t->count, why);
    default:
        return sim_memory_fill(memory, t->to, t->host_from, t->unit, t->count, why);
    }
}

static unsigned check_and_carry_out(const transfer *t, CUstream stream)
{
    unsigned code = check_stream(stream);
    if (code || t->count == 0)
        return code;
    if (t->direction != ON_DEVICE && !t->host_to && !t->host_from)
        return refuse_null();
    if (t->to % t->unit)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "0x%llx is not a multiple of %zu", t->to, t->unit);
    sim_report why;
    return carry_out(t, &why) ? 0 : REFUSE(CUDA_ERROR_INVALID_VALUE, "%s", why.text);
}

static unsigned submit(transfer t, CUstream stream)
{
    CALL(NEEDS_SOUND_DEVICE, check_and_carry_out(&t, stream));
}

unsigned cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return submit((transfer){TO_DEVICE, .to = to, .host_from = from, .count = size, .unit = 1},
                  stream);
}

unsigned cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return submit((transfer){TO_HOST, .host_to = to, .from = from, .count = size, .unit = 1},
                  stream);
}

unsigned cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return submit((transfer){ON_DEVICE, .to = to, .from = from, .count = size, .unit = 1}, stream);
}

unsigned cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream stream)
{
    return submit(
        (transfer){FILL, .to = to, .host_from = &word, .count = count, .unit = sizeof word},
        stream);
}

unsigned cuMemsetD8_v2(CUdeviceptr to, unsigned char byte, size_t count)
{
    return submit((transfer){FILL, .to = to, .host_from = &byte, .count = count, .unit = 1}, NULL);
}

unsigned cuMemsetD32_v2(CUdeviceptr to, unsigned word, size_t count)
{
    return cuMemsetD32Async(to, word, count, NULL);
}

unsigned cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    return cuMemcpyHtoDAsync_v2(to, from, size, NULL);
}

unsigned cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size)
{
    return cuMemcpyDtoHAsync_v2(to, from, size, NULL);
}

unsigned cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return cuMemcpyDtoDAsync_v2(to, from, size, NULL);
}
