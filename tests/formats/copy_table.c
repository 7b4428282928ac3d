/* copy_table INPUT OUTPUT MARK [COLUMN...]: copies those columns, or all, a few rows at a time. */
#include "gen/support/files.h"
#include "tools/formats/table.h"

enum { PIECE_ROWS = 1000 };

static void print_warning(const diagnostic *warning)
{
    diagnostic_print(warning, stderr);
}

static bool copy(job *j, table *t, const char *output, const char *const *wanted)
{
    const table_heading *heading = table_describe(t);
    const char *const *names = *wanted ? wanted : heading->names;
    size_t count = 0;
    while (names[count])
        count++;
    float *values = JOB_NEW(j, float, count *PIECE_ROWS);
    table_target *targets = JOB_NEW(j, table_target, count);
    name_index index = name_index_create(j, heading->names);
    for (size_t i = 0; i < count; i++) {
        size_t found[2] = {i};
        if (*wanted && name_index_find(&index, names[i], found) != 1)
            return fail_input(j, heading->where, "no one column is named %s", names[i]);
        targets[i] = (table_target){found[0], values + i * PIECE_ROWS};
    }
    FILE *stream = file_stage(j, output);
    if (!stream)
        return false;
    table_writer w = table_writer_start(stream, table_format_of(output), names, count);
    for (size_t rows = PIECE_ROWS; rows == PIECE_ROWS;) {
        if (!table_read(j, t, targets, count, PIECE_ROWS, &rows))
            return false;
        table_writer_add(&w, values, PIECE_ROWS, rows);
    }
    table_writer_finish(&w);
    return files_commit(j);
}

int main(int count, char **arguments)
{
    if (count < 4)
        return FAULT_INPUT;
    job j = {.warn = print_warning};
    const char *const *wanted = (const char *const *)arguments + 4;
    table *t = table_open(&j, arguments[1], &(table_options){wanted, *arguments[3]});
    if (!t || !copy(&j, t, arguments[2], wanted))
        diagnostic_print(&j.error, stderr);
    table_close(t);
    fault_kind status = j.error.kind;
    job_finish(&j);
    return (int)status;
}
