/* NumPy arrays as tables, for table.h. */
#ifndef KGEN_FORMATS_NPY_READER_H
#define KGEN_FORMATS_NPY_READER_H

#include "tools/formats/npy_header.h"
#include "tools/formats/table.h"

typedef struct npy_reader npy_reader;

/* The input stays the caller's. */
npy_reader *npy_reader_open(job *j, input *in, table_heading *heading);

/* Accepts NULL. */
void npy_reader_close(npy_reader *r);

/* As table_read(). */
bool npy_reader_read(job *j, npy_reader *r, const table_target *targets, size_t target_count,
                     size_t most_rows, size_t *rows);

#endif
