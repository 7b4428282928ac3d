/* Numbers as they stand in cells: with a decimal point or comma, and perhaps grouped thousands. */
#ifndef KGEN_FORMATS_CSV_NUMBER_H
#define KGEN_FORMATS_CSV_NUMBER_H

#include <stdbool.h>

typedef struct {
    bool with_point, with_comma; /* whether the cell is a number under that decimal mark */
    float point_value, comma_value;
    char mark; /* the only '.' or ',' of a cell that is a number under both, as 1,234 is; or 0 */
} cell_readings;

cell_readings cell_read(const char *cell);

#endif
