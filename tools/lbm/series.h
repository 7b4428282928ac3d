/* Samples over a run, in lattice units. A checkpoint holds them, so that the files of a resumed run
 * are whole. */
#ifndef KGEN_TOOLS_LBM_SERIES_H
#define KGEN_TOOLS_LBM_SERIES_H

#include "tools/lbm/simulation.h"

typedef struct {
    size_t width; /* of a row: its step, then the values. Set it first */
    size_t count;
    double *rows;
} series;

/* Appends a row, and returns the place for its values. */
double *series_add(job *j, series *log, uint64_t step);

double series_step(const series *log, size_t row);
const double *series_values(const series *log, size_t row);
bool series_ends_at(const series *log, uint64_t step);

/* The first row of those that means are taken over. There must be a row. */
size_t series_window(const series *log, uint64_t from_step);

double series_mean(const series *log, size_t first_row, size_t column);

/* A line of CSV: the step, its time, the name unless that is NULL, and the values. */
void series_print(FILE *stream, const simulation *s, double step, const char *name,
                  const double *values, size_t count);

#endif
