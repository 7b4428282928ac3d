/* The Python dictionary that opens a .npy file, as numpy.lib.format describes it. */
#ifndef KGEN_FORMATS_NPY_HEADER_H
#define KGEN_FORMATS_NPY_HEADER_H

#include "tools/formats/input.h"

#include <stdint.h>
#include <string.h>

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MOST_COLUMNS = 1 << 16, NPY_MOST_ELEMENT_BYTES = 4 << 20, NPY_KEPT_DIMENSIONS = 4 };

typedef struct {
    const char *name; /* NULL unless the array is structured */
    const char *type; /* as NumPy spells it: "<f8" */
    char kind;        /* 'f', 'i', 'U', ... */
    bool big_endian;
    size_t offset, bytes; /* within an element */
} npy_field;

typedef struct {
    npy_field *fields; /* without the padding; a plain array has one */
    size_t field_count;
    size_t element_bytes;
    bool fortran_order;
    size_t rank;
    uint64_t shape[NPY_KEPT_DIMENSIONS]; /* the first few; 1 where there is none */
    uint64_t element_count;              /* of all dimensions; UINT64_MAX if that overflows */
    size_t data_offset;
} npy_header;

/* The element's bits, at the top of a word. */
static inline uint64_t npy_field_bits(const char *at, size_t bytes, bool big_endian)
{
    uint64_t word = 0;
    if (bytes == sizeof(double))
        memcpy(&word, at, sizeof(double));
    else if (bytes == sizeof(float))
        memcpy(&word, at, sizeof(float));
    else
        memcpy(&word, at, bytes);
    return big_endian ? __builtin_bswap64(word) : word << (64 - 8 * bytes);
}

/* Leaves the input at the first element. */
bool npy_header_read(job *j, input *in, npy_header *header);

#endif
