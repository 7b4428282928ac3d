/* Separated text as spreadsheets and people save it, a row at a time, in memory that does not grow
 * with the rows. table.h reads columns of numbers through this; use it directly for text. */
#ifndef KGEN_FORMATS_CSV_READER_H
#define KGEN_FORMATS_CSV_READER_H

#include "tools/formats/csv_layout.h"
#include "tools/formats/table.h"

typedef struct csv_reader csv_reader;

/* Finds the header, and describes it in `heading`. The input stays the caller's. */
csv_reader *csv_reader_open(job *j, input *in, const table_options *options,
                            table_heading *heading);

/* Accepts NULL. */
void csv_reader_close(csv_reader *r);

/* Sets *row to the next one that is not empty, or to NULL at the end. It has a cell for each column
 * at least, and lasts until the next call. */
bool csv_reader_next(job *j, csv_reader *r, const csv_row **row);

/* A cell of the last row as a number. An empty one is NaN. */
bool csv_reader_number(job *j, csv_reader *r, size_t column, float *value);

/* The same as f64. */
bool csv_reader_wide_number(job *j, csv_reader *r, size_t column, double *value);

/* Where a cell of the last row begins. */
location csv_reader_locate(job *j, const csv_reader *r, size_t column);

/* Tells of the empty cells and rows, and of the numbers too large for f32, that were read. */
void csv_reader_warn(job *j, const csv_reader *r);

#endif
