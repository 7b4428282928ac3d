#include "tools/formats/npy_reader.h"

#include "gen/spec/words.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 18 };

struct npy_reader {
    input *in;
    npy_header header;
    const table_heading *heading;
    bool by_column;
    size_t step;       /* bytes from one row to the next */
    size_t block_rows; /* read at a time */
    char *block;
    FILE *spool; /* a copy of the elements, if they come by column through a pipe */
    uint64_t rows_read, overflows;
};

/* Elements ----------------------------------------------------------------------------------- */

static bool is_number(const npy_field *field)
{
    size_t bytes = field->bytes;
    if (field->kind == 'f')
        return bytes == 4 || bytes == 8;
    return strchr("iub", field->kind) && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
}

static void convert(npy_reader *r, npy_field field, size_t rows, const char *at, float *values)
{
    size_t spare_bits = 64 - 8 * field.bytes;
    for (size_t i = 0; i < rows; i++, at += r->step) {
        uint64_t word = npy_field_bits(at, field.bytes, field.big_endian);
        if (field.kind == 'i') {
            values[i] = (float)((int64_t)word >> spare_bits);
        } else if (field.kind != 'f') {
            values[i] = (float)(word >> spare_bits);
        } else if (field.bytes == sizeof(float)) {
            memcpy(&values[i], &(uint32_t){word >> spare_bits}, sizeof(float));
        } else {
            double wide;
            memcpy(&wide, &word, sizeof wide);
            values[i] = (float)wide;
            r->overflows += isinf(values[i]) && !isinf(wide);
        }
    }
}

/* Opening ------------------------------------------------------------------------------------ */

static bool check_shape(job *j, const npy_header *h, location where)
{
    size_t most_rank = h->fields->name ? 1 : 2;
    if (h->rank < 1 || h->rank > most_rank) {
        fail_input(j, where, "the array has %zu dimensions, but a table has %s", h->rank,
                   most_rank == 1 ? "one if it is structured" : "one or two");
        return advise(j, "reshape it to a row for each case");
    }
    uint64_t columns = h->fields->name ? h->field_count : h->shape[1];
    if (columns == 0 || columns > NPY_MOST_COLUMNS) {
        fail_input(j, where, "the array has %" PRIu64 " columns, but a table has 1 to %d", columns,
                   NPY_MOST_COLUMNS);
        return advise(j, "the first index counts rows: transpose the array if it counts columns");
    }
    if (h->shape[0] <= INT64_MAX / 2 / h->shape[1] / h->element_bytes)
        return true;
    fail_input(j, where, "the array claims more rows than a file can hold");
    return advise(j, "save it again with numpy.save()");
}

static bool check_field(job *j, const npy_reader *r, const npy_field *field)
{
    if (is_number(field))
        return true;
    fail_input(j, r->heading->where, "%s has the type %s, which is not f32, f64, integer or bool",
               field->name ? job_format(j, "column %s", word_quote(j, field->name)) : "the array",
               word_quote(j, field->type));
    return advise(j, "convert it with astype(numpy.float32)");
}

static void name_columns(job *j, const npy_reader *r, table_heading *heading)
{
    const npy_header *h = &r->header;
    heading->named = h->fields->name;
    table_number_columns(j, heading, heading->named ? h->field_count : h->shape[1]);
    for (size_t i = 0; heading->named && i < h->field_count; i++)
        heading->names[i] = h->fields[i].name;
    if (!heading->named && h->rank == 1 && r->in->stream != stdin) {
        const char *file = basename(r->in->name), *extension = strrchr(file, '.');
        heading->names[0] =
            job_copy(j, file, extension ? (size_t)(extension - file) : strlen(file));
    }
}

static bool spool(job *j, npy_reader *r)
{
    r->spool = tmpfile();
    for (size_t count = 1; r->spool && count > 0 && !ferror(r->spool);) {
        if (!input_read_bytes(j, r->in, r->block, r->block_rows * r->step, &count))
            return false;
        fwrite(r->block, 1, count, r->spool);
    }
    if (r->spool && fflush(r->spool) == 0 && !ferror(r->spool))
        return true;
    fail_run(j, "cannot keep a copy of %s: %s", r->in->name, strerror(errno));
    return advise(j, "name the file instead of piping it, or save the array in C order");
}

npy_reader *npy_reader_open(job *j, input *in, table_heading *heading)
{
    npy_reader *r = JOB_NEW(j, npy_reader, 1);
    const npy_header *h = &r->header;
    *heading = (table_heading){.where.file = in->name};
    r->in = in;
    r->heading = heading;
    if (!npy_header_read(j, in, &r->header) || !check_shape(j, h, heading->where) ||
        (!h->fields->name && !check_field(j, r, h->fields)))
        return NULL;
    name_columns(j, r, heading);
    r->by_column = h->fortran_order && h->shape[1] > 1;
    r->step = h->element_bytes * (r->by_column ? 1 : h->shape[1]);
    r->block_rows = BLOCK_BYTES / r->step + 1;
    r->block = job_allocate(j, r->block_rows, r->step);
    if (!r->by_column || ftello(in->stream) >= 0 || spool(j, r))
        return r;
    npy_reader_close(r);
    return NULL;
}

void npy_reader_close(npy_reader *r)
{
    if (r && r->spool)
        fclose(r->spool);
}

/* Reading ------------------------------------------------------------------------------------ */

static bool fail_cut_short(job *j, const npy_reader *r)
{
    fail_input(j, r->heading->where, "the file ends before the %" PRIu64 " rows of its array do",
               r->header.shape[0]);
    return advise(j, "copy or save it again");
}

static bool read_rows(job *j, npy_reader *r, size_t rows)
{
    size_t count;
    return input_read_bytes(j, r->in, r->block, rows * r->step, &count) &&
           (count == rows * r->step || fail_cut_short(j, r));
}

static bool read_column(job *j, npy_reader *r, size_t column, size_t rows)
{
    uint64_t offset = (column * r->header.shape[0] + r->rows_read) * r->step;
    ssize_t count = pread(fileno(r->spool ? r->spool : r->in->stream), r->block, rows * r->step,
                          (off_t)(offset + (r->spool ? 0 : r->header.data_offset)));
    if (count < 0)
        return fail_input(j, r->heading->where, "cannot read the file: %s", strerror(errno));
    return (size_t)count == rows * r->step || fail_cut_short(j, r);
}

static bool read_block(job *j, npy_reader *r, const table_target *targets, size_t target_count,
                       size_t first, size_t rows)
{
    /* With no column to read, the last one still shows whether the rows are there. */
    if (r->by_column ? target_count == 0 && !read_column(j, r, r->heading->count - 1, rows)
                     : !read_rows(j, r, rows))
        return false;
    for (size_t i = 0; i < target_count; i++) {
        size_t column = targets[i].column;
        const npy_field *field = r->header.fields + (r->header.fields->name ? column : 0);
        size_t offset = field->name || r->by_column ? field->offset : column * field->bytes;
        if (!check_field(j, r, field) || (r->by_column && !read_column(j, r, column, rows)))
            return false;
        convert(r, *field, rows, r->block + offset, targets[i].values + first);
    }
    r->rows_read += rows;
    return true;
}

bool npy_reader_read(job *j, npy_reader *r, const table_target *targets, size_t target_count,
                     size_t most_rows, size_t *rows)
{
    uint64_t left = r->header.shape[0] - r->rows_read;
    *rows = left < most_rows ? left : most_rows;
    for (size_t first = 0; first < *rows; first += r->block_rows)
        if (!read_block(j, r, targets, target_count, first,
                        *rows - first < r->block_rows ? *rows - first : r->block_rows))
            return false;
    if (*rows < most_rows && r->overflows > 0)
        warn_input(j, r->heading->where, "%" PRIu64 " number%s too large for f32 read as infinite",
                   r->overflows, r->overflows > 1 ? "s" : "");
    return true;
}
