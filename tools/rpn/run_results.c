#include "gen/support/files.h"
#include "tools/formats/decimal.h"
#include "tools/rpn/run.h"

#include <string.h>

enum { PIECE_FLOATS = 1 << 21, PREVIEW_ROWS = 5, PREVIEW_COLUMNS = 6, PREVIEW_WIDTH = 15 };

size_t piece_rows(size_t floats_in_row)
{
    return PIECE_FLOATS / (floats_in_row + 1) / 4 * 4 + 4;
}

const char *counted(job *j, uint64_t count, const char *noun)
{
    return job_format(j, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

bool results_start(job *j, run_results *results, run_request *request, const char *const *names,
                   size_t count)
{
    *results = (run_results){request, names, count, .preview = ""};
    FILE *stream = request->output ? file_stage(j, request->output) : NULL;
    if (stream)
        results->writer =
            table_writer_start(stream, table_format_of(request->output), names, count);
    return stream || !request->output;
}

/* Of a name, what fits and is safe on a terminal. */
static void print_name(FILE *stream, const char *name)
{
    int length = 0;
    while (length < PREVIEW_WIDTH && name[length] >= ' ' && name[length] <= '~')
        length++;
    if (name[length] && length > PREVIEW_WIDTH - 3)
        length = PREVIEW_WIDTH - 3;
    fprintf(stream, " %*.*s%s", PREVIEW_WIDTH - (name[length] ? 3 : 0), length, name,
            name[length] ? "..." : "");
}

static const char *preview(job *j, const run_results *results, const float *values, size_t stride,
                           size_t rows)
{
    size_t columns = results->column_count;
    columns = columns < PREVIEW_COLUMNS ? columns : PREVIEW_COLUMNS;
    text_stream text;
    FILE *stream = text_open(j, &text);
    for (size_t c = 0; c < columns; c++)
        print_name(stream, results->names[c]);
    fputc('\n', stream);
    for (size_t row = 0; row < rows && row < PREVIEW_ROWS; row++) {
        for (size_t c = 0; c < columns; c++) {
            char number[DECIMAL_MOST_BYTES];
            int length = (int)decimal_format(values[c * stride + row], number);
            fprintf(stream, " %*.*s", PREVIEW_WIDTH, length, number);
        }
        fputc('\n', stream);
    }
    return text_close(j, &text);
}

/* A column counts by its number, so the same formulas give one digest, compiled or not. */
void results_add(job *j, run_results *results, const float *values, size_t stride, size_t rows)
{
    for (size_t c = 0; c < results->column_count; c++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", c);
        digest_add_f32(&results->request->digest, number, results->rows, values + c * stride, rows);
    }
    if (results->writer.stream)
        table_writer_add(&results->writer, values, stride, rows);
    else if (results->rows == 0)
        results->preview = preview(j, results, values, stride, rows);
    results->rows += rows;
}

void results_finish(job *j, const run_results *results)
{
    if (results->writer.stream)
        table_writer_finish(&results->writer);
    results->request->summary =
        job_format(j, "%scomputed %s of %s%s\n", results->preview,
                   counted(j, results->column_count, "column"), counted(j, results->rows, "row"),
                   results->writer.stream ? "" : "; -o FILE.csv or -o FILE.npy keeps them");
}
