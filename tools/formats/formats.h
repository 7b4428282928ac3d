/* Writers of the files that users open elsewhere. An error in writing stays in the stream, where
 * files_commit() finds it. */
#ifndef KGEN_FORMATS_H
#define KGEN_FORMATS_H

#include "gen/support/job.h"

#include <jansson.h>
#include <stdint.h>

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

size_t npy_type_bytes(npy_type type);

/* A NumPy array in C order: the last index of `shape` varies fastest. NPY_BOOL is a byte each, 0 or
 * 1. The rank is at most 32. */
void npy_write(FILE *stream, npy_type type, const size_t *shape, size_t rank, const void *data);

/* Only what stands before the elements. For two dimensions it is 128 bytes, whatever they are. */
void npy_write_header(FILE *stream, npy_type type, const size_t *shape, size_t rank);

enum { VTI_MOST_FIELDS = 8 };

typedef struct {
    const char *name;
    size_t components; /* of one cell, side by side; 2 are written as 3, the last being 0 */
    npy_type type;
} vti_field;

/* VTK image data of size[0] x size[1] x size[2] cubes, which the fields belong to. A
 * two-dimensional grid has size[2] = 1. */
typedef struct {
    FILE *stream; /* of a file, since it must seek */
    size_t size[3];
    double spacing;
    vti_field fields[VTI_MOST_FIELDS];
    size_t field_count;
    uint64_t starts[VTI_MOST_FIELDS]; /* set by vti_start() */
} vti_file;

/* Writes all but the cells' values. */
void vti_start(vti_file *file);

/* Some cells of one field, in any order of calls. x varies fastest, then y, then z. */
void vti_write_cells(const vti_file *file, size_t field, uint64_t first, size_t count,
                     const void *data);

typedef struct {
    double time;
    const char *file; /* from the folder of the series */
} pvd_entry;

/* The index by which ParaView opens files as a series in time. */
void pvd_write(FILE *stream, const pvd_entry *entries, size_t count);

enum { PNG_MOST_PIXELS = 2048 }; /* along a side */

/* A picture of a field, with row 0 at the bottom. Colours run from dark at 0 to light at `top`,
 * evenly to the eye; a NaN is grey. A small field is enlarged, and a very large one reduced, by a
 * whole factor. Neither side may be 0. */
bool png_write_field(job *j, FILE *stream, const float *values, size_t width, size_t height,
                     float top);

/* The same for values of both signs: blue at -top, white at 0 and red at `top`. */
bool png_write_signed_field(job *j, FILE *stream, const float *values, size_t width, size_t height,
                            float top);

/* Text, as the content of an XML element or of a quoted attribute. */
void xml_write_text(FILE *stream, const char *text);

/* A JSON document, indented and ended by a newline. Takes over the caller's reference. */
void json_document_write(FILE *stream, json_t *document);

#endif
