/* A simulated device's global memory, as its driver sees it. Device addresses are never host
 * pointers, allocations lie far apart, and no address is given out twice, so a stray access meets
 * nothing. Each byte remembers whether it was ever written. */
#ifndef KGEN_SIM_MEMORY_H
#define KGEN_SIM_MEMORY_H

#include "tools/sim/core/report.h"

#include <stddef.h>
#include <stdint.h>

/* Global addresses lie in [SIM_GLOBAL_START, SIM_GLOBAL_END): they fit in 48 bits, and no Linux
 * process on x86-64 can map them. Below is room for a machine's own apertures. */
#define SIM_GLOBAL_START UINT64_C(0x800000000000)
#define SIM_GLOBAL_END UINT64_C(0x1000000000000)

/* What the host reads from a byte that was never written. */
enum { SIM_UNWRITTEN_BYTE = 0xCD };

typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    uint8_t *written;        /* 1 or 0 for each byte */
    bool all_written;        /* then `written` is not kept up */
    uint64_t written_prefix; /* bytes at the start that are known to be written */
    bool read_only;          /* to kernels */
    const void *owner;       /* for the driver to set */
} sim_allocation;

/* Starts as {.capacity = ...}. It must not change while a kernel runs. */
typedef struct {
    uint64_t capacity, used;     /* bytes */
    uint64_t address_space_used; /* bytes above SIM_GLOBAL_START */
    sim_allocation *allocations; /* by rising address */
    size_t count;
} sim_memory;

/* Returns an address that is a multiple of 256, or 0 if there is no room. `size` is not 0. */
uint64_t sim_memory_allocate(sim_memory *memory, uint64_t size);

/* False unless `address` is the start of an allocation. */
bool sim_memory_free(sim_memory *memory, uint64_t address);

void sim_memory_free_all(sim_memory *memory);

/* Notices the allocations that have been written piece by piece, which makes access to them faster.
 * Over all calls, it looks at each byte once. */
void sim_memory_settle(sim_memory *memory);

/* The allocation that holds all of the range, or NULL. Valid until one is made or freed. */
sim_allocation *sim_memory_find(const sim_memory *memory, uint64_t address, uint64_t size);

/* Says where a range that sim_memory_find() refused lies, and returns false. */
bool sim_memory_explain(const sim_memory *memory, uint64_t address, uint64_t size, sim_report *why);

/* Each does nothing and fails unless each device range lies within one allocation. A copy carries
 * along which bytes were never written. A fill repeats `pattern` `count` times. */
bool sim_memory_write(sim_memory *memory, uint64_t to, const void *from, size_t size,
                      sim_report *why);
bool sim_memory_read(const sim_memory *memory, void *to, uint64_t from, size_t size,
                     sim_report *why);
bool sim_memory_copy(sim_memory *memory, uint64_t to, uint64_t from, size_t size, sim_report *why);
bool sim_memory_fill(sim_memory *memory, uint64_t to, const void *pattern, size_t pattern_size,
                     size_t count, sim_report *why);

#endif
