/* The Python dictionary that opens a .npy file, as numpy.lib.format describes it. */
#ifndef KGEN_FORMATS_NPY_HEADER_H
#define KGEN_FORMATS_NPY_HEADER_H

#include "tools/formats/input.h"

#include <stdint.h>

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MOST_COLUMNS = 1 << 16, NPY_MOST_ELEMENT_BYTES = 4 << 20 };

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
    uint64_t shape[2];      /* the first two; 1 where there is none */
    uint64_t element_count; /* of all dimensions; UINT64_MAX if that overflows */
    size_t data_offset;
} npy_header;

/* Leaves the input at the first element. */
bool npy_header_read(job *j, input *in, npy_header *header);

#endif
