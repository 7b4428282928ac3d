/* Writers of the files that users open elsewhere. An error in writing stays in the stream, where
 * files_commit() finds it. */
#ifndef KGEN_FORMATS_H
#define KGEN_FORMATS_H

#include "gen/support/job.h"

#include <jansson.h>

typedef enum {
    NPY_F32,
    NPY_U8,
    NPY_BOOL,
    NPY_I8,
    NPY_I16,
    NPY_U16,
    NPY_I32,
    NPY_U32,
    NPY_I64,
    NPY_U64,
    NPY_F16,
    NPY_F64
} npy_type;

/* A NumPy array in C order: the last index of `shape` varies fastest. NPY_BOOL is a byte each, 0 or
 * 1. The rank is at most 32. */
void npy_write(FILE *stream, npy_type type, const size_t *shape, size_t rank, const void *data);

/* Only what stands before the elements. For two dimensions it is 128 bytes, whatever they are. */
void npy_write_header(FILE *stream, npy_type type, const size_t *shape, size_t rank);

typedef struct {
    const char *name;
    size_t components; /* of one cell, side by side; 2 are written as 3, the last being 0 */
    const float *data; /* cell by cell: x varies fastest, then y, then z */
} vti_field;

/* VTK image data of size[0] x size[1] x size[2] unit cells, which the fields belong to. A
 * two-dimensional grid has size[2] = 1. */
void vti_write(FILE *stream, const size_t size[3], const vti_field *fields, size_t count);

/* A picture of a field, with row 0 at the bottom. Colours run from dark at 0 to light at `top`,
 * evenly to the eye; a NaN is grey. A small field is enlarged, and a very large one reduced, by a
 * whole factor. Neither side may be 0. */
bool png_write_field(job *j, FILE *stream, const float *values, size_t width, size_t height,
                     float top);

/* Text, as the content of an XML element or of a quoted attribute. */
void xml_write_text(FILE *stream, const char *text);

/* A JSON document, indented and ended by a newline. Takes over the caller's reference. */
void json_document_write(FILE *stream, json_t *document);

#endif
