/* Tables of numbers in users' files, CSV or .npy, read and written in pieces: memory does not grow
 * with the rows. docs/tables.md describes the files for users. */
#ifndef KGEN_FORMATS_TABLE_H
#define KGEN_FORMATS_TABLE_H

#include "gen/support/job.h"

#include <stdint.h>

/* Reading ------------------------------------------------------------------------------------ */

typedef struct table table;

typedef struct {
    /* Names that the header is likely to have, which tell it from a title. NULL, or ends with it.
     */
    const char *const *expected;
    char decimal_mark; /* '.' or ',' as --decimal gave it, or 0 */
} table_options;

/* From the value of --decimal, which is NULL if that was not given. */
bool table_decimal_option(job *j, const char *given, char *mark);

typedef struct {
    location where;
    const char **names; /* ends with NULL */
    size_t count;
    bool named; /* by the file; else the names are x0, x1, ... or the file's stem */
} table_heading;

/* The format is told from the contents. "-" is standard input. */
table *table_open(job *j, const char *path, const table_options *options);

/* Accepts NULL. */
void table_close(table *t);

/* The caller may replace the names. */
table_heading *table_describe(table *t);

typedef struct {
    size_t column;
    float *values;
} table_target;

/* Reads the next rows of these columns; the others need not hold numbers. There are fewer than
 * `most_rows` only at the end, and then what is worth a warning gets one. */
bool table_read(job *j, table *t, const table_target *targets, size_t target_count,
                size_t most_rows, size_t *rows);

/* Names -------------------------------------------------------------------------------------- */

/* Names `count` columns x0, x1, ... */
void table_number_columns(job *j, table_heading *heading, size_t count);

typedef struct {
    const char *const *names;
    size_t *order; /* of the names, whatever their letter case */
    size_t count;
} name_index;

/* `names` ends with NULL, and must not change. */
name_index name_index_create(job *j, const char *const *names);

/* How many of the names are `wanted` or, if none is, differ from it only in letter case. Sets the
 * indices of the first two. */
size_t name_index_find(const name_index *index, const char *wanted, size_t found[2]);

/* Writing ------------------------------------------------------------------------------------ */

typedef enum { TABLE_CSV, TABLE_TSV, TABLE_NPY } table_format;

/* By the extension, in any letter case; CSV if it is neither of the others. */
table_format table_format_of(const char *path);

typedef struct {
    FILE *stream; /* an error in writing stays there, where files_commit() finds it */
    table_format format;
    size_t column_count;
    uint64_t rows;
} table_writer;

/* An .npy is a two-dimensional array of f32, without the names, and needs a stream that can seek.
 */
table_writer table_writer_start(FILE *stream, table_format format, const char *const *names,
                                size_t count);

/* Column c of the next rows is values[c * stride ...]. */
void table_writer_add(table_writer *w, const float *values, size_t stride, size_t rows);
void table_writer_finish(const table_writer *w);

char table_separator(table_format format);

/* One cell, which no spreadsheet takes for a formula. */
void csv_write_text(FILE *stream, const char *text);

#endif
