/* Two vectors on a device, and a place for their sum. Each element follows from its position, so
 * the host holds only a piece of them at a time. */
#ifndef KGEN_VECADD_VECTORS_H
#define KGEN_VECADD_VECTORS_H

#include "tools/family.h"

enum { VECTOR_A, VECTOR_B, VECTOR_SUM, VECTOR_COUNT };

typedef struct {
    const workbench *bench;
    size_t count;
    uint64_t seed;
    /* The element of VECTOR_A or VECTOR_B at a position. */
    float (*operand)(uint64_t seed, int vector, uint64_t position);
    /* Floats by which each vector starts after its allocation. OpenCL can have none. */
    size_t skews[VECTOR_COUNT];
    kgen_buffer *allocations[VECTOR_COUNT], *buffers[VECTOR_COUNT];
} vectors;

/* The bundle's own: `count` floats in ±100, from `seed`. Nothing is allocated yet. */
vectors vectors_of_bundle(const workbench *bench);

/* Allocates all three, and writes the operands. Destroy them after a failure too. */
bool vectors_create(job *j, vectors *v);
void vectors_destroy(vectors *v);

kgen_status vectors_add(const vectors *v, const kgen_schedule *schedule, kgen_error *error);

/* Fails unless the device's sum has the very bits of the host's, and adds it to the digest. */
bool vectors_check(job *j, const vectors *v, digest *d);

#endif
