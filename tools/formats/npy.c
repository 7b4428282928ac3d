/* NumPy's .npy, version 1.0: a magic string, a Python dictionary that describes the array, and the
 * elements as they lie in memory. */
#include "tools/formats/formats.h"

#include <assert.h>
#include <stdint.h>

enum { MOST_RANK = 32, ALIGNMENT = 64 };

static const char magic_and_version[8] = "\x93NUMPY\x01";

static const struct {
    const char *description;
    size_t bytes;
} types[] = {[NPY_F32] = {"<f4", 4}, [NPY_U8] = {"|u1", 1},  [NPY_BOOL] = {"|b1", 1},
             [NPY_I8] = {"|i1", 1},  [NPY_I16] = {"<i2", 2}, [NPY_U16] = {"<u2", 2},
             [NPY_I32] = {"<i4", 4}, [NPY_U32] = {"<u4", 4}, [NPY_I64] = {"<i8", 8},
             [NPY_U64] = {"<u8", 8}, [NPY_F16] = {"<f2", 2}, [NPY_F64] = {"<f8", 8}};

size_t npy_type_bytes(npy_type type)
{
    return types[type].bytes;
}

void npy_write_header(FILE *stream, npy_type type, const size_t *shape, size_t rank)
{
    assert(rank <= MOST_RANK);
    char dimensions[MOST_RANK * sizeof "18446744073709551615,"] = "";
    for (size_t i = 0, used = 0; i < rank; i++)
        used += snprintf(dimensions + used, sizeof dimensions - used, "%zu,", shape[i]);
    char dictionary[sizeof dimensions + 64];
    size_t length = snprintf(dictionary, sizeof dictionary,
                             "{'descr': '%s', 'fortran_order': False, 'shape': (%s)}",
                             types[type].description, dimensions);

    /* Blanks and a newline bring the elements to an aligned offset. */
    size_t preamble = sizeof magic_and_version + sizeof(uint16_t);
    uint16_t padded = (preamble + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - preamble;
    fwrite(magic_and_version, 1, sizeof magic_and_version, stream);
    fwrite(&padded, sizeof padded, 1, stream);
    fprintf(stream, "%-*s\n", padded - 1, dictionary);
}

void npy_write(FILE *stream, npy_type type, const size_t *shape, size_t rank, const void *data)
{
    npy_write_header(stream, type, shape, rank);
    size_t count = 1;
    for (size_t i = 0; i < rank; i++)
        count *= shape[i];
    if (count > 0)
        fwrite(data, types[type].bytes, count, stream);
}
