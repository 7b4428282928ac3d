/* A wave's loads, stores and atomics, checked.
 *
 * Loading a value that was never written, computing with it, and keeping it in local or private
 * memory are all allowed: compilers do so. The machine carries a set of such lanes with each 32-bit
 * register. Storing one to global memory fails here; the machine calls sim_require_written() for
 * addresses and branch conditions. A word counts as unwritten if any of its bytes is. */
#ifndef KGEN_SIM_ACCESS_H
#define KGEN_SIM_ACCESS_H

#include "tools/sim/core/machine.h"

/* Local addresses count from 0 in each group, and private ones from 0 in each thread. */
typedef enum { SIM_GLOBAL, SIM_LOCAL, SIM_PRIVATE } sim_space;

enum { SIM_MOST_ACCESS_WORDS = 16 };

/* Arrays over lanes have machine->wave_lanes entries. Inactive lanes' addresses may be anything. */
typedef struct {
    sim_space space;
    sim_lanes lanes;
    const uint64_t *addresses;
    unsigned size;      /* bytes a lane: 1, 2, or whole words */
    unsigned alignment; /* a power of two that each address must be a multiple of */
    /* Whether a load or a store of global memory is watched for races. The machine must then
     * call sim_wave_fence(), and `alignment` be no less than `size`. */
    bool can_race;
} sim_access;

/* words[w][lane] is the lane's w-th 32-bit word, and unwritten[w] the lanes in which that word was
 * never written. A load changes both only for access->lanes, and extends 1 or 2 bytes with zeros.
 * All of these return false after sim_fail(). */
bool sim_load(sim_wave *wave, const sim_access *access, uint32_t *const words[],
              sim_lanes unwritten[]);
bool sim_store(sim_wave *wave, const sim_access *access, const uint32_t *const words[],
               const sim_lanes unwritten[]);

/* The value that replaces `old`. With 4 bytes, the upper halves are zero and are ignored. */
typedef uint64_t sim_combine(uint64_t old, uint64_t operand, uint64_t compare, unsigned size);

/* Those that every machine has. Increment and decrement wrap at the operand. */
sim_combine sim_atomic_exchange, sim_atomic_compare_exchange, sim_atomic_add, sim_atomic_subtract,
    sim_atomic_and, sim_atomic_or, sim_atomic_xor, sim_atomic_min_signed, sim_atomic_max_signed,
    sim_atomic_min_unsigned, sim_atomic_max_unsigned, sim_atomic_increment, sim_atomic_decrement,
    sim_atomic_add_float;

typedef struct {
    sim_combine *combine;
    const uint64_t *operands;
    const uint64_t *compares; /* or NULL */
    sim_lanes unwritten;      /* lanes whose operand or compare was never written */
    uint64_t *old;            /* receives what each active lane found */
    sim_lanes old_unwritten;  /* set to the lanes that found a value never written */
} sim_atomic;

/* 4 or 8 bytes a lane, sequentially consistent. */
bool sim_update(sim_wave *wave, const sim_access *access, sim_atomic *atomic);

/* Orders the earlier accesses of this wave's lanes before their later ones. */
void sim_wave_synchronise(sim_wave *wave);

/* No earlier store of the group to global memory will race with a later load. */
void sim_wave_fence(sim_wave *wave);

#endif
