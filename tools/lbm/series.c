#include "tools/lbm/series.h"

#include "tools/formats/table.h"

double *series_add(job *j, series *log, uint64_t step)
{
    log->rows = job_grow(j, log->rows, log->count, log->width * sizeof(double));
    double *row = log->rows + log->count++ * log->width;
    row[0] = (double)step;
    return row + 1;
}

double series_step(const series *log, size_t row)
{
    return log->rows[row * log->width];
}

const double *series_values(const series *log, size_t row)
{
    return log->rows + row * log->width + 1;
}

bool series_ends_at(const series *log, uint64_t step)
{
    return log->count > 0 && series_step(log, log->count - 1) == (double)step;
}

size_t series_window(const series *log, uint64_t from_step)
{
    size_t first = log->count - 1;
    while (first > 0 && series_step(log, first - 1) >= (double)from_step)
        first--;
    return first;
}

double series_mean(const series *log, size_t first_row, size_t column)
{
    double sum = 0;
    for (size_t row = first_row; row < log->count; row++)
        sum += series_values(log, row)[column];
    return sum / (double)(log->count - first_row);
}

void series_print(FILE *stream, const simulation *s, double step, const char *name,
                  const double *values, size_t count)
{
    fprintf(stream, "%.0f,%.15g", step, step * s->c->units.time);
    if (name) {
        fputc(',', stream);
        csv_write_text(stream, name);
    }
    int digits = s->info->real_bytes == sizeof(float) ? 9 : 17;
    for (size_t i = 0; i < count; i++)
        fprintf(stream, ",%.*g", digits, values[i]);
    fputc('\n', stream);
}
