/* Splits text into rows of cells with libcsv, and knows where in the file each one stands. */
#ifndef KGEN_FORMATS_CSV_SCANNER_H
#define KGEN_FORMATS_CSV_SCANNER_H

#include "tools/formats/input.h"

#include <csv.h>
#include <stdint.h>

enum { CSV_MOST_COLUMNS = 1 << 16, CSV_MOST_ROW_BYTES = 4 << 20, CSV_SAMPLE_BYTES = 1 << 20 };

typedef struct {
    size_t offset; /* in the scanner's text */
    uint64_t line;
} csv_place;

typedef struct {
    csv_place place;
    const char **cells; /* without quotes, or the blanks round them */
    size_t count;
    size_t width; /* up to the last cell that is not empty */
} csv_row;

typedef enum {
    SCAN_ROW,
    SCAN_END,
    SCAN_FAILED, /* the job has the cause; it does not yet for those below */
    SCAN_TOO_LONG,
    SCAN_TOO_WIDE,
    SCAN_OPEN_QUOTE,
    SCAN_STRAY_QUOTE
} scan_result;

typedef struct {
    input *in;
    struct csv_parser parser;
    char separator;
    bool sampling;      /* keep the text from its start, and end after CSV_SAMPLE_BYTES */
    bool sample_is_all; /* a live input has paused, so what has come must do */
    char *text;
    size_t size;
    bool exhausted;
    csv_place next;
    csv_row row; /* the last one; it lasts until the next */
    bool row_ended;
    char *storage, *stored;
    uint16_t *ends; /* of the cells in a line */
} csv_scanner;

/* Starts out sampling. The input stays the caller's. */
void csv_scanner_open(job *j, csv_scanner *s, input *in);
void csv_scanner_close(csv_scanner *s);

/* Goes to a place that was passed while sampling. A space as the separator stands for any run of
 * blanks. */
void csv_scanner_seek(csv_scanner *s, csv_place place, char separator);

/* Passes over lines that hold only blanks. */
scan_result csv_scanner_next(job *j, csv_scanner *s);

/* Records why there was no row, and returns false. */
bool csv_scanner_fail(job *j, const csv_scanner *s, scan_result result);

/* Where a cell of the last row begins. */
location csv_scanner_locate(job *j, const csv_scanner *s, size_t cell);

#endif
