/* What the first rows of a file tell of it: its separator, its header and its decimal mark. */
#ifndef KGEN_FORMATS_CSV_LAYOUT_H
#define KGEN_FORMATS_CSV_LAYOUT_H

#include "tools/formats/csv_scanner.h"

typedef struct {
    char separator;
    char likely_mark;
    csv_place start; /* of the header, or of the first row if there is none */
    bool has_header;
    size_t width; /* of the rows, if there is none */
} csv_layout;

/* `expected` holds names that the header is likely to have, and ends with NULL; it may be NULL. */
bool csv_layout_find(job *j, csv_scanner *s, const char *const *expected, csv_layout *layout);

/* A cell of the header as a name. NumPy's savetxt() opens its header with "# ". */
const char *csv_header_name(const csv_row *header, size_t cell);

/* Whether the row is a Markdown fence, and so no part of the table. */
bool csv_is_fence(const csv_row *row);

#endif
