#include "tools/formats/decimal.h"
#include "tools/formats/formats.h"
#include "tools/formats/table.h"

#include <math.h>
#include <string.h>
#include <strings.h>

table_format table_format_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".npy") == 0)
        return TABLE_NPY;
    return extension && strcasecmp(extension, ".tsv") == 0 ? TABLE_TSV : TABLE_CSV;
}

char table_separator(table_format format)
{
    return format == TABLE_TSV ? '\t' : ',';
}

/* A spreadsheet computes a cell that opens with one of =+-@, even in quotes or after blanks. An
 * apostrophe in front makes it text. */
void csv_write_text(FILE *stream, const char *text)
{
    char first = text[strspn(text, " \t\r\n")];
    bool formula = first && strchr("=+-@", first);
    bool quoted = strpbrk(text, ",;\t\r\n\"");
    if (quoted)
        fputc('"', stream);
    if (formula)
        fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}

/* Its length does not depend on the rows, so the last one fits where the first one stood. */
static void write_npy_header(const table_writer *w)
{
    npy_write_header(w->stream, NPY_F32, (size_t[]){w->rows, w->column_count}, 2);
}

table_writer table_writer_start(FILE *stream, table_format format, const char *const *names,
                                size_t count)
{
    table_writer w = {.stream = stream, .format = format, .column_count = count};
    if (format == TABLE_NPY)
        write_npy_header(&w);
    for (size_t i = 0; format != TABLE_NPY && i < count; i++) {
        csv_write_text(stream, names[i]);
        fputc(i + 1 < count ? table_separator(format) : '\n', stream);
    }
    return w;
}

void table_writer_add(table_writer *w, const float *values, size_t stride, size_t rows)
{
    char block[1 << 16], separator = table_separator(w->format);
    size_t used = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < w->column_count; column++) {
            float value = values[column * stride + row];
            if (w->format == TABLE_NPY) {
                value = isnan(value) ? NAN : value; /* devices differ in the bits of a NaN */
                memcpy(block + used, &value, sizeof value);
                used += sizeof value;
            } else {
                used += decimal_format(value, block + used);
                block[used++] = (char)(column + 1 < w->column_count ? separator : '\n');
            }
            if (used + DECIMAL_MOST_BYTES >= sizeof block) {
                fwrite(block, 1, used, w->stream);
                used = 0;
            }
        }
    fwrite(block, 1, used, w->stream);
    w->rows += rows;
}

void table_writer_finish(const table_writer *w)
{
    if (w->format == TABLE_NPY && fseek(w->stream, 0, SEEK_SET) == 0)
        write_npy_header(w);
}
