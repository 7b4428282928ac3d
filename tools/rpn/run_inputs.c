#include "tools/rpn/run_inputs.h"

#include "gen/spec/words.h"
#include "tools/verify/digest.h"

#include <string.h>

enum { MOST_NAMES_LISTED = 12 };

/* Opening ------------------------------------------------------------------------------------ */

/* Where each column of the first table is in another; NULL unless they pair off. */
static size_t *find_counterparts(job *j, const table_heading *first, const table_heading *other)
{
    if (first->count != other->count)
        return NULL;
    name_index index = name_index_create(j, other->names);
    size_t *counterparts = JOB_NEW(j, size_t, first->count);
    bool *taken = JOB_NEW(j, bool, first->count);
    for (size_t i = 0; i < first->count; i++) {
        size_t found[2] = {i};
        if (strcmp(first->names[i], other->names[i]) != 0 &&
            name_index_find(&index, first->names[i], found) != 1)
            return NULL;
        if (taken[found[0]])
            return NULL;
        taken[found[0]] = true;
        counterparts[i] = found[0];
    }
    return counterparts;
}

static const char **split_names(job *j, const char *text, size_t *count)
{
    const char **names = NULL;
    char *rest = job_format(j, "%s", text);
    for (char *name; (name = strsep(&rest, ","));) {
        for (size_t length = strlen(name); length > 0 && name[length - 1] == ' ';)
            name[--length] = '\0';
        JOB_APPEND(j, names, *count, name + strspn(name, " "));
    }
    return names;
}

static bool give_names(job *j, run_inputs *inputs, const char *text)
{
    size_t count = 0, needed = 0;
    const char **names = split_names(j, text, &count);
    /* Names enough for more than the first array put arrays of one width side by side. */
    if (inputs->stacked && !inputs->tables[0].heading->named)
        inputs->stacked = count <= inputs->tables[0].heading->count;
    for (size_t t = 0; t < inputs->table_count; t++) {
        table_heading *heading = inputs->tables[t].heading;
        if (heading->named)
            continue;
        needed = inputs->stacked ? 0 : needed;
        for (size_t i = 0; i < heading->count; i++, needed++)
            heading->names[i] = needed < count ? names[needed] : "";
        heading->named = true;
    }
    if (needed == count)
        return true;
    fail_input(j, NOWHERE, "--columns gives %zu name%s, but %zu of the columns lack one", count,
               count > 1 ? "s" : "", needed);
    return advise(j, "it names, in order, the columns of plain arrays and of text with no header");
}

static void join(job *j, run_inputs *inputs)
{
    for (size_t t = 0; t < (inputs->stacked ? 1 : inputs->table_count); t++) {
        const table_heading *heading = inputs->tables[t].heading;
        inputs->tables[t].first_column = inputs->column_count;
        for (size_t i = 0; i < heading->count; i++)
            JOB_APPEND(j, inputs->names, inputs->column_count, heading->names[i]);
    }
    size_t with_end = inputs->column_count;
    JOB_APPEND(j, inputs->names, with_end, NULL);
    inputs->index = name_index_create(j, inputs->names);
}

bool inputs_open(job *j, run_inputs *inputs, const char *const *paths, size_t count,
                 const table_options *options, const char *given_names)
{
    inputs->stacked = count > 0;
    for (size_t t = 0; t < count; t++) {
        table *opened = table_open(j, paths[t], options);
        if (!opened)
            return false;
        table_heading *heading = table_describe(opened);
        JOB_APPEND(j, inputs->tables, inputs->table_count,
                   (input_table){.table = opened, .heading = heading});
        inputs->tables[t].counterparts = find_counterparts(j, inputs->tables[0].heading, heading);
        inputs->stacked &= inputs->tables[t].counterparts != NULL;
        if (!heading->named && heading->where.line > 0 && !given_names)
            warn_input(j, heading->where, "there is no header, so the columns are x0, x1, ...");
    }
    if (given_names && !give_names(j, inputs, given_names))
        return false;
    join(j, inputs);
    return true;
}

void inputs_close(run_inputs *inputs)
{
    for (size_t t = 0; t < inputs->table_count; t++)
        table_close(inputs->tables[t].table);
}

/* Names -------------------------------------------------------------------------------------- */

static const input_table *table_of(const run_inputs *inputs, size_t column)
{
    const input_table *t = inputs->tables;
    while (column >= t->first_column + t->heading->count)
        t++;
    return t;
}

static const char *list_names(job *j, const run_inputs *inputs)
{
    text_stream text;
    FILE *stream = text_open(j, &text);
    for (size_t i = 0; i < inputs->column_count && i < MOST_NAMES_LISTED; i++)
        fprintf(stream, "%s%s", i ? ", " : "", word_quote(j, inputs->names[i]));
    if (inputs->column_count > MOST_NAMES_LISTED)
        fprintf(stream, " and %zu more", inputs->column_count - MOST_NAMES_LISTED);
    return text_close(j, &text);
}

static bool fail_missing(job *j, const run_inputs *inputs, const char *name, location where)
{
    const table_heading *first = inputs->tables[0].heading;
    fail_input(j, where, "%s has no column %s",
               inputs->table_count == 1 ? first->where.file : "the input", word_quote(j, name));
    const char *nearest = word_nearest(name, inputs->names);
    if (nearest)
        return advise(j, "did you mean %s?%s", word_quote(j, nearest),
                      strpbrk(nearest, " ()[]/%-") ? " A formula has it in `backticks`" : "");
    if (!first->named)
        return advise(j, "the columns are %s; --columns A,B,... gives them other names",
                      list_names(j, inputs));
    if (inputs->table_count == 1 && first->where.line > 0)
        return advise(j, "its header, on line %d, has %s", first->where.line,
                      list_names(j, inputs));
    return advise(j, "the columns are %s", list_names(j, inputs));
}

static const char *describe_column(job *j, const run_inputs *inputs, size_t column)
{
    const input_table *t = table_of(inputs, column);
    return job_format(j, "column %zu of %s, %s", column - t->first_column + 1,
                      t->heading->where.file, word_quote(j, inputs->names[column]));
}

bool inputs_find(job *j, const run_inputs *inputs, const char *name, location where, size_t *column)
{
    size_t found[2], count = name_index_find(&inputs->index, name, found);
    if (count == 0)
        return fail_missing(j, inputs, name, where);
    *column = found[0];
    if (count == 1)
        return true;
    fail_input(j, where, "%s could be %s, or %s", word_quote(j, name),
               describe_column(j, inputs, found[0]), describe_column(j, inputs, found[1]));
    if (table_of(inputs, found[0]) != table_of(inputs, found[1]))
        return advise(j, "files follow one another only if all have the same columns; else they "
                         "stand side by side, and need different names");
    return advise(j, "rename one of them, or match the letter case of just one");
}

/* Reading ------------------------------------------------------------------------------------ */

void seeded_column(uint64_t seed, size_t column, uint64_t first_row, float *values, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        values[i] = 2 + seeded_uniform(seed, ((uint64_t)column << 44) + first_row + i);
}

static void read_seeded(const run_inputs *inputs, const table_target *targets, size_t target_count,
                        size_t most_rows, size_t *rows)
{
    uint64_t left = inputs->seeded_rows - inputs->rows;
    *rows = left < most_rows ? left : most_rows;
    for (size_t i = 0; i < target_count; i++)
        seeded_column(inputs->seed, targets[i].column, inputs->rows, targets[i].values, *rows);
}

static bool read_stacked(job *j, run_inputs *inputs, const table_target *targets,
                         size_t target_count, size_t most_rows, size_t *rows)
{
    while (*rows < most_rows && inputs->current < inputs->table_count) {
        const input_table *t = &inputs->tables[inputs->current];
        for (size_t i = 0; i < target_count; i++)
            t->targets[i] =
                (table_target){t->counterparts[targets[i].column], targets[i].values + *rows};
        size_t more;
        if (!table_read(j, t->table, t->targets, target_count, most_rows - *rows, &more))
            return false;
        *rows += more;
        inputs->current += *rows < most_rows;
    }
    return true;
}

static bool fail_uneven(job *j, const input_table *shorter, const input_table *longer,
                        uint64_t rows)
{
    fail_input(j, (location){.file = shorter->heading->where.file},
               "the table ends after %" PRIu64 " row%s, but %s has more", rows,
               rows == 1 ? "" : "s", longer->heading->where.file);
    return advise(j, "files with different columns stand side by side, and need equally many rows");
}

static bool read_side_by_side(job *j, const run_inputs *inputs, const table_target *targets,
                              size_t target_count, size_t most_rows, size_t *rows)
{
    const input_table *first = inputs->tables;
    for (const input_table *t = first; t < first + inputs->table_count; t++) {
        size_t count = 0, own_rows;
        for (size_t i = 0; i < target_count; i++)
            if (table_of(inputs, targets[i].column) == t)
                t->targets[count++] =
                    (table_target){targets[i].column - t->first_column, targets[i].values};
        if (!table_read(j, t->table, t->targets, count, most_rows, &own_rows))
            return false;
        if (t > first && own_rows != *rows)
            return own_rows < *rows ? fail_uneven(j, t, first, inputs->rows + own_rows)
                                    : fail_uneven(j, first, t, inputs->rows + *rows);
        *rows = own_rows;
    }
    return true;
}

bool inputs_read(job *j, run_inputs *inputs, const table_target *targets, size_t target_count,
                 size_t most_rows, size_t *rows)
{
    for (size_t t = 0; t < inputs->table_count && !inputs->tables[t].targets; t++)
        inputs->tables[t].targets = JOB_NEW(j, table_target, target_count);
    *rows = 0;
    bool ok = true;
    if (inputs->table_count == 0)
        read_seeded(inputs, targets, target_count, most_rows, rows);
    else if (inputs->stacked)
        ok = read_stacked(j, inputs, targets, target_count, most_rows, rows);
    else
        ok = read_side_by_side(j, inputs, targets, target_count, most_rows, rows);
    inputs->rows += *rows;
    return ok;
}
