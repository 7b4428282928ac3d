#include "gen/spec/words.h"
#include "tools/formats/csv_reader.h"
#include "tools/formats/npy_reader.h"
#include "tools/formats/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct table {
    input *in;
    table_heading heading;
    csv_reader *csv; /* one of the two */
    npy_reader *npy;
    bool ended;
};

table *table_open(job *j, const char *path, const table_options *options)
{
    table *t = JOB_NEW(j, table, 1);
    t->in = input_open(j, path);
    if (t->in && input_begins_with(t->in, NPY_MAGIC))
        t->npy = npy_reader_open(j, t->in, &t->heading);
    else if (t->in)
        t->csv = csv_reader_open(j, t->in, options, &t->heading);
    if (t->csv || t->npy)
        return t;
    table_close(t);
    return NULL;
}

void table_close(table *t)
{
    if (!t)
        return;
    csv_reader_close(t->csv);
    npy_reader_close(t->npy);
    input_close(t->in);
}

table_heading *table_describe(table *t)
{
    return &t->heading;
}

static bool read_csv(job *j, csv_reader *r, const table_target *targets, size_t target_count,
                     size_t most_rows, size_t *rows)
{
    for (; *rows < most_rows; ++*rows) {
        const csv_row *row;
        if (!csv_reader_next(j, r, &row))
            return false;
        if (!row) {
            csv_reader_warn(j, r);
            break;
        }
        for (size_t i = 0; i < target_count; i++)
            if (!csv_reader_number(j, r, targets[i].column, &targets[i].values[*rows]))
                return false;
    }
    return true;
}

bool table_read(job *j, table *t, const table_target *targets, size_t target_count,
                size_t most_rows, size_t *rows)
{
    *rows = 0;
    if (t->ended)
        return true;
    bool ok = t->csv ? read_csv(j, t->csv, targets, target_count, most_rows, rows)
                     : npy_reader_read(j, t->npy, targets, target_count, most_rows, rows);
    t->ended = *rows < most_rows;
    return ok;
}

/* Names -------------------------------------------------------------------------------------- */

void table_number_columns(job *j, table_heading *heading, size_t count)
{
    heading->names = JOB_NEW(j, const char *, count + 1);
    heading->count = count;
    for (size_t i = 0; i < count; i++)
        heading->names[i] = job_format(j, "x%zu", i);
}

static int compare_names(const void *left, const void *right, void *index)
{
    const char *const *names = ((const name_index *)index)->names;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = strcasecmp(names[a], names[b]);
    return order ? order : (a > b) - (a < b);
}

name_index name_index_create(job *j, const char *const *names)
{
    name_index index = {.names = names};
    while (names[index.count])
        index.count++;
    index.order = JOB_NEW(j, size_t, index.count);
    for (size_t i = 0; i < index.count; i++)
        index.order[i] = i;
    qsort_r(index.order, index.count, sizeof *index.order, compare_names, &index);
    return index;
}

size_t name_index_find(const name_index *index, const char *wanted, size_t found[2])
{
    size_t first = 0, count = 0;
    for (size_t end = index->count; first < end;) {
        size_t middle = (first + end) / 2;
        if (strcasecmp(index->names[index->order[middle]], wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (int loosely = 0; loosely <= 1 && count == 0; loosely++)
        for (size_t i = first; i < index->count; i++) {
            const char *name = index->names[index->order[i]];
            if (strcasecmp(name, wanted) != 0)
                break;
            if ((loosely || strcmp(name, wanted) == 0) && count++ < 2)
                found[count - 1] = index->order[i];
        }
    return count;
}

bool table_decimal_option(job *j, const char *given, char *mark)
{
    static const char *const marks[] = {"point", "comma", ".", ",", NULL};
    size_t index = 0;
    bool ok = option_choose(j, "--decimal", given, marks, &index);
    *mark = (given ? ".," : "\0")[index % 2];
    return ok;
}
