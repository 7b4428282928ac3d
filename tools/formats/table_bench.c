/* Times the writing and reading of tables on one core, and checks every number read. */
#include "tools/formats/table.h"
#include "tools/verify/digest.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { COLUMNS = 8, PIECE_ROWS = 1 << 16, PIECES = 16 };

static const char *const names[COLUMNS] = {"a", "b", "c", "d", "e", "f", "g", "h"};

static const struct {
    const char *name;
    table_format format;
    const char *cell; /* for printf; NULL for kgen's own writer */
    float scale;      /* if not 0, the values are whole numbers below it */
} cases[] = {
    {"CSV as kgen writes it", TABLE_CSV, NULL, 0},
    {"CSV as pandas writes f64", TABLE_CSV, "%.17g", 0},
    {"CSV as numpy.savetxt writes it", TABLE_CSV, "%.18e", 0},
    {"CSV of whole numbers below 1000", TABLE_CSV, NULL, 1000},
    {"CSV with every cell in quotes", TABLE_CSV, "\"%.9g\"", 0},
    {".npy", TABLE_NPY, NULL, 0},
};

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool write_table(const char *path, table_format format, const char *cell, const float *piece)
{
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return false;
    table_writer w = table_writer_start(stream, format, names, COLUMNS);
    for (size_t i = 0; !cell && i < PIECES; i++)
        table_writer_add(&w, piece, PIECE_ROWS, PIECE_ROWS);
    for (size_t row = 0; cell && row < (size_t)PIECES * PIECE_ROWS; row++)
        for (size_t c = 0; c < COLUMNS; c++) {
            fprintf(stream, cell, piece[c * PIECE_ROWS + row % PIECE_ROWS]);
            fputc(c + 1 < COLUMNS ? ',' : '\n', stream);
        }
    table_writer_finish(&w);
    return fclose(stream) == 0;
}

static bool read_table(job *j, const char *path, const float *piece)
{
    float *values = JOB_NEW(j, float, (size_t)COLUMNS *PIECE_ROWS);
    table_target targets[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++)
        targets[c] = (table_target){c, values + c * PIECE_ROWS};
    table *t = table_open(j, path, &(table_options){0});
    bool ok = t;
    for (size_t i = 0, rows; ok && i < PIECES; i++)
        ok = table_read(j, t, targets, COLUMNS, PIECE_ROWS, &rows) && rows == PIECE_ROWS &&
             memcmp((void *)values, (void *)piece, sizeof *values * COLUMNS * PIECE_ROWS) == 0;
    table_close(t);
    return ok || fail_run(j, "the numbers did not read back");
}

static bool measure(job *j, const char *path, size_t index)
{
    float *piece = JOB_NEW(j, float, (size_t)COLUMNS *PIECE_ROWS), scale = cases[index].scale;
    for (size_t i = 0; i < (size_t)COLUMNS * PIECE_ROWS; i++)
        piece[i] = scale ? (float)(int)(scale * (seeded_uniform(1, i) + 1) / 2)
                         : 100 * seeded_uniform(1, i);
    struct stat status;
    double start = cpu_seconds();
    if (!write_table(path, cases[index].format, cases[index].cell, piece) || stat(path, &status))
        return fail_run(j, "cannot write %s", path);
    double written = cpu_seconds(), megabytes = (double)status.st_size / 1e6;
    if (!read_table(j, path, piece))
        return false;
    printf("%-32s %4.0f MB, read at %4.0f MB/s", cases[index].name, megabytes,
           megabytes / (cpu_seconds() - written));
    if (!cases[index].cell)
        printf(", written at %4.0f MB/s", megabytes / (written - start));
    putchar('\n');
    return true;
}

int main(int count, char **arguments)
{
    job j = {0};
    FILE *scratch = count == 2 ? fopen(arguments[1], "wxe") : NULL;
    if (!scratch) {
        fputs("usage: bench_tables FILE, which must not exist yet\n", stderr);
        return FAULT_INPUT;
    }
    fclose(scratch);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(cases); i++)
        ok = measure(&j, arguments[1], i);
    remove(arguments[1]);
    if (!ok)
        diagnostic_print(&j.error, stderr);
    job_finish(&j);
    return !ok;
}
