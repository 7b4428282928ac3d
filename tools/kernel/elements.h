/* Numbers of any kgen_type in memory, and the elements of an argument that hold them. */
#ifndef KGEN_TOOLS_KERNEL_ELEMENTS_H
#define KGEN_TOOLS_KERNEL_ELEMENTS_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

/* Holds every value of every type exactly. */
typedef long double number;

bool type_is_real(kgen_type type);
number number_load(kgen_type type, const void *at);

/* Rounds a real to nearest. An integer must fit. */
void number_store(kgen_type type, number value, void *at);

/* Whether it is whole and in the type's range, or for a real type, does not overflow. */
bool number_fits(kgen_type type, number value);
const char *number_text(job *j, kgen_type type, number value);

typedef struct {
    kgen_type type;
    size_t offset;
} slot;

/* What lies between the slots is padding. */
typedef struct {
    size_t bytes;
    slot *slots;
    size_t slot_count;
    const kgen_parameter *fields; /* the names of a struct's, else NULL */
} element;

/* The parameter of that name and type, or NULL. */
const kgen_parameter *manifest_parameter(const kgen_manifest *manifest, const char *name,
                                         kgen_parameter_type type);

/* From the parameters that the generator left in the bundle. */
bool element_of(job *j, const kgen_manifest *manifest, const char *kernel, const char *argument,
                element *e);

/* Whether its numbers have one type, and lie side by side from its start. */
bool element_is_uniform(const element *e);

/* Whether each slot can hold some value of the range. */
bool element_admits(const element *e, const number range[2]);

/* Uniform in the range, both ends included, and the same on every host. */
void elements_randomise(const element *e, const number range[2], uint64_t seed, char *bytes,
                        size_t count);

/* Zeroes the padding, and gives all NaNs one pattern: devices differ in both. */
void elements_make_canonical(job *j, const element *e, char *bytes, size_t count);

#endif
