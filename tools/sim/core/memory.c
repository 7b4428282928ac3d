#include "tools/sim/core/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Every allocation has this much address space to itself on either side. */
#define MARGIN_BYTES (UINT64_C(8) << 20)
enum { ALIGNMENT_BYTES = 256 };

uint64_t sim_memory_allocate(sim_memory *memory, uint64_t size)
{
    if (size > memory->capacity - memory->used)
        return 0;
    uint64_t span = (size + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    span += 2 * MARGIN_BYTES;
    if (span > SIM_GLOBAL_END - SIM_GLOBAL_START - memory->address_space_used)
        return 0;
    sim_allocation *grown = reallocarray(memory->allocations, memory->count + 1, sizeof *grown);
    if (!grown)
        return 0;
    memory->allocations = grown;
    uint8_t *bytes = calloc(2, size);
    if (!bytes)
        return 0;

    uint64_t address = SIM_GLOBAL_START + memory->address_space_used + MARGIN_BYTES;
    grown[memory->count++] =
        (sim_allocation){.address = address, .size = size, .bytes = bytes, .written = bytes + size};
    memory->address_space_used += span;
    memory->used += size;
    return address;
}

/* The last allocation that starts at or below the address, or NULL. */
static sim_allocation *at_or_below(const sim_memory *memory, uint64_t address)
{
    size_t low = 0;
    for (size_t high = memory->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memory->allocations[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &memory->allocations[low - 1] : NULL;
}

bool sim_memory_free(sim_memory *memory, uint64_t address)
{
    sim_allocation *allocation = at_or_below(memory, address);
    if (!allocation || allocation->address != address)
        return false;
    memory->used -= allocation->size;
    free(allocation->bytes);
    size_t later = --memory->count - (size_t)(allocation - memory->allocations);
    memmove(allocation, allocation + 1, later * sizeof *allocation);
    return true;
}

void sim_memory_free_all(sim_memory *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        free(memory->allocations[i].bytes);
    free(memory->allocations);
    memory->allocations = NULL;
    memory->count = 0;
    memory->used = 0;
}

void sim_memory_settle(sim_memory *memory)
{
    for (size_t i = 0; i < memory->count; i++) {
        sim_allocation *a = &memory->allocations[i];
        if (a->all_written)
            continue;
        const uint8_t *gap = memchr(a->written + a->written_prefix, 0, a->size - a->written_prefix);
        a->written_prefix = gap ? (uint64_t)(gap - a->written) : a->size;
        a->all_written = !gap;
    }
}

sim_allocation *sim_memory_find(const sim_memory *memory, uint64_t address, uint64_t size)
{
    sim_allocation *allocation = at_or_below(memory, address);
    if (!allocation || size > allocation->size ||
        address - allocation->address > allocation->size - size)
        return NULL;
    return allocation;
}

bool sim_memory_explain(const sim_memory *memory, uint64_t address, uint64_t size, sim_report *why)
{
    const sim_allocation *near = at_or_below(memory, address + MARGIN_BYTES);
    if (near && address < near->address + near->size + MARGIN_BYTES + ALIGNMENT_BYTES)
        return sim_report_set(why, SIM_FAULT_ADDRESS,
                              "out of bounds: %" PRIu64 " bytes at offset %" PRId64
                              " of an allocation of %" PRIu64 " bytes",
                              size, (int64_t)(address - near->address), near->size);
    bool once_given_out = address - SIM_GLOBAL_START < memory->address_space_used;
    return sim_report_set(
        why, SIM_FAULT_ADDRESS, "out of bounds: %" PRIu64 " bytes at 0x%" PRIx64 ", which is %s",
        size, address, once_given_out ? "in or near a freed allocation" : "in no allocation");
}

/* A checked range of device memory. */
typedef struct {
    sim_allocation *allocation;
    uint8_t *bytes, *written;
    size_t size;
} range;

static bool find_range(const sim_memory *memory, uint64_t address, size_t size, range *found,
                       sim_report *why)
{
    sim_allocation *allocation = sim_memory_find(memory, address, size);
    if (!allocation) {
        sim_memory_explain(memory, address, size, why);
        return false;
    }
    size_t offset = address - allocation->address;
    *found = (range){allocation, allocation->bytes + offset, allocation->written + offset, size};
    return true;
}

static void mark_written(const range *r)
{
    if (r->size == r->allocation->size)
        r->allocation->all_written = true;
    if (!r->allocation->all_written)
        memset(r->written, 1, r->size);
}

static bool has_unwritten(const range *r)
{
    return !r->allocation->all_written && memchr(r->written, 0, r->size);
}

bool sim_memory_write(sim_memory *memory, uint64_t to, const void *from, size_t size,
                      sim_report *why)
{
    range target;
    if (!find_range(memory, to, size, &target, why))
        return false;
    memcpy(target.bytes, from, size);
    mark_written(&target);
    return true;
}

bool sim_memory_read(const sim_memory *memory, void *to, uint64_t from, size_t size,
                     sim_report *why)
{
    range source;
    if (!find_range(memory, from, size, &source, why))
        return false;
    uint8_t *bytes = memcpy(to, source.bytes, size);
    if (has_unwritten(&source))
        for (size_t i = 0; i < size; i++)
            bytes[i] = source.written[i] ? bytes[i] : SIM_UNWRITTEN_BYTE;
    return true;
}

bool sim_memory_copy(sim_memory *memory, uint64_t to, uint64_t from, size_t size, sim_report *why)
{
    range source;
    range target;
    if (!find_range(memory, from, size, &source, why) ||
        !find_range(memory, to, size, &target, why))
        return false;
    memmove(target.bytes, source.bytes, size);
    if (!has_unwritten(&source)) {
        mark_written(&target);
        return true;
    }
    if (target.allocation->all_written)
        memset(target.allocation->written, 1, target.allocation->size);
    target.allocation->all_written = false;
    target.allocation->written_prefix = 0;
    memmove(target.written, source.written, size);
    return true;
}

bool sim_memory_fill(sim_memory *memory, uint64_t to, const void *pattern, size_t pattern_size,
                     size_t count, sim_report *why)
{
    size_t size;
    if (__builtin_mul_overflow(pattern_size, count, &size))
        size = SIZE_MAX;
    range target;
    if (!find_range(memory, to, size, &target, why))
        return false;
    if (size == 0)
        return true;
    memcpy(target.bytes, pattern, pattern_size);
    for (size_t done = pattern_size; done < size; done *= 2)
        memcpy(target.bytes + done, target.bytes, done < size - done ? done : size - done);
    mark_written(&target);
    return true;
}
