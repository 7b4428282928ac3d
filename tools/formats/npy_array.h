/* A .npy file of plain numbers, read a few indices of its first dimension at a time. */
#ifndef KGEN_FORMATS_NPY_ARRAY_H
#define KGEN_FORMATS_NPY_ARRAY_H

#include "tools/formats/npy_header.h"

typedef struct {
    npy_header header;
    void *mapping;
    size_t mapped_bytes;
} npy_array;

/* Takes floats, integers and booleans of up to 8 bytes, in either byte order, in C or Fortran order
 * and with up to NPY_KEPT_DIMENSIONS dimensions. The caller closes it, even after a failure. */
bool npy_array_open(job *j, const char *path, npy_array *array);
void npy_array_close(npy_array *array);

/* Fills `values` with array[first:first + count], in C order. */
void npy_array_read(const npy_array *array, uint64_t first, uint64_t count, double *values);

#endif
