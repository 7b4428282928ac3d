/* Running a population on a table: outputs, losses and gradients. */
#include "runtime/rpn/population.h"

enum {
    /* In blocks. Programs that need more than their share run in fewer groups at once. */
    WORKSPACE_PER_UNIT = 512,
    GRADIENT_WORKSPACE_PER_UNIT = 1024,
    /* In floats: the blocks' sums that one launch leaves, and a piece of a streamed table. */
    SUMS_PER_LAUNCH = 1 << 24,
    PIECE_FLOATS_PER_UNIT = 1 << 15
};

typedef struct {
    const kgen_rpn_data *data;
    size_t first_row, rows;
    const kgen_buffer *results;
} launch_range;

static size_t sums_each(const kgen_rpn_population *p)
{
    return 1 + (p->sum.with_gradients ? p->most_constants : 0);
}

/* The most blocks of workspace that a group can need, whatever the tokens. */
static size_t most_blocks_needed(const kgen_rpn_population *p, bool with_gradients)
{
    size_t slots = POPULATION_STEP_ROOM(1, p->most_tokens, p->most_constants);
    size_t shares = parts_in(sums_each(p) * p->group_size, POPULATION_BLOCK);
    return with_gradients ? shares + 2 * slots + 2 * p->most_tokens : slots;
}

static kgen_status run(kgen_rpn_population *p, launch_range range, uint32_t loss,
                       bool with_gradients, kgen_error *error)
{
    size_t batches = with_gradients ? p->count : parts_in(p->count, p->batch);
    size_t groups = least(batches * parts_in(range.rows, POPULATION_BLOCK),
                          compute_units(p) * p->groups_per_unit);
    size_t needed = most_blocks_needed(p, with_gradients);
    size_t usual =
        compute_units(p) * (with_gradients ? GRADIENT_WORKSPACE_PER_UNIT : WORKSPACE_PER_UNIT);
    size_t blocks = greatest(needed, least(groups * needed, usual));
    TRY(reserve(p, BUFFER_WORKSPACE, blocks * POPULATION_BLOCK, error));
    const char *name = with_gradients ? "population_differentiate" : "population_run";
    kgen_kernel *kernel;
    TRY(kgen_program_kernel(p->program, name, p->schedule, &kernel, error));
    size_t wave = compute_units(p) * greatest(kgen_kernel_describe(kernel)->groups_per_unit, 1);
    kgen_argument arguments[] = {pass(p, BUFFER_ENTRIES),
                                 pass(p, BUFFER_STEPS),
                                 pass(p, BUFFER_CONSTANTS),
                                 pass(p, BUFFER_NEEDS),
                                 kgen_pass_buffer(range.data->buffer),
                                 pass(p, BUFFER_WORKSPACE),
                                 kgen_pass_buffer(range.results),
                                 pass_count(p->count),
                                 pass_count(range.data->stride),
                                 pass_count(range.first_row),
                                 pass_count(range.rows),
                                 pass_count(loss),
                                 pass_count(blocks),
                                 pass_count(wave),
                                 pass_count(with_gradients ? sums_each(p) : range.data->rows)};
    return POPULATION_LAUNCH(p, name, groups, arguments, error);
}

static kgen_status check_columns(const kgen_rpn_population *p, size_t column_count,
                                 kgen_error *error)
{
    if (column_count >= p->column_count)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "the programs are over %zu columns, but the table has %zu", p->column_count,
                     column_count);
}

static kgen_status check_data(const kgen_rpn_population *p, const kgen_rpn_data *data,
                              kgen_error *error)
{
    if (data->stream != p->stream)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the table and the population were made on different streams");
    return data->rows ? check_columns(p, data->column_count, error) : KGEN_OK;
}

kgen_status kgen_rpn_population_outputs(kgen_rpn_population *population, const kgen_rpn_data *data,
                                        kgen_rpn_sink outputs, kgen_error *error)
{
    kgen_rpn_population *p = population;
    TRY(check_data(p, data, error));
    size_t floats = p->count * data->rows;
    if (floats == 0)
        return KGEN_OK;
    bool is_direct = !outputs.host && outputs.buffer && outputs.offset == 0 &&
                     kgen_buffer_size(outputs.buffer) / sizeof(float) >= floats;
    if (is_direct)
        return run(p, (launch_range){data, 0, data->rows, outputs.buffer}, POPULATION_OUTPUTS,
                   false, error);
    TRY(reserve(p, BUFFER_RESULTS, floats, error));
    launch_range range = {data, 0, data->rows, p->buffers[BUFFER_RESULTS]};
    TRY(run(p, range, POPULATION_OUTPUTS, false, error));
    kgen_status status =
        population_copy_out(p->stream, outputs, range.results, 0, floats * sizeof(float), error);
    return population_finish(p->stream, outputs.host, status, error);
}

/* Losses ------------------------------------------------------------------------------------- */

static kgen_status start_sum(kgen_rpn_population *p, kgen_rpn_loss loss, bool with_gradients,
                             kgen_error *error)
{
    p->piece.rows = 0;
    p->sum = (population_sum){.with_gradients = with_gradients};
    if (loss != KGEN_RPN_MSE && loss != KGEN_RPN_MAE)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the loss must be KGEN_RPN_MSE or KGEN_RPN_MAE");
    if (p->count * sums_each(p) > INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%zu programs of %zu constants are too many for their gradients\n"
                         "score them in several parts",
                         p->count, p->most_constants);
    TRY(reserve(p, BUFFER_TOTALS, 2 * p->count * sums_each(p), error));
    p->sum.loss = loss;
    return KGEN_OK;
}

/* Only the last table of a sum may end within a block. */
static kgen_status add_table(kgen_rpn_population *p, const kgen_rpn_data *data, kgen_error *error)
{
    size_t sums = p->count * sums_each(p);
    size_t most_rows = greatest(SUMS_PER_LAUNCH / greatest(sums, 1), 1) * POPULATION_BLOCK;
    for (size_t first = 0; first < data->rows; first += most_rows) {
        size_t rows = least(data->rows - first, most_rows);
        size_t blocks = parts_in(rows, POPULATION_BLOCK);
        if (sums) {
            TRY(reserve(p, BUFFER_RESULTS, blocks * sums, error));
            launch_range range = {data, first, rows, p->buffers[BUFFER_RESULTS]};
            TRY(run(p, range, p->sum.loss, p->sum.with_gradients, error));
            kgen_argument arguments[] = {pass(p, BUFFER_RESULTS), pass(p, BUFFER_TOTALS),
                                         pass_count(sums), pass_count(blocks),
                                         pass_count(p->sum.rows == 0)};
            TRY(POPULATION_LAUNCH(p, "population_add_up", parts_in(sums, POPULATION_GROUP),
                                  arguments, error));
        }
        p->sum.rows += rows;
    }
    return KGEN_OK;
}

static kgen_status write_means(kgen_rpn_population *p, kgen_rpn_sink losses,
                               kgen_rpn_sink gradients, kgen_error *error)
{
    if (p->sum.rows == 0)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a loss needs rows, but the table has none");
    if (is_sink(gradients) && !p->sum.with_gradients)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the sum was begun without gradients");
    size_t sums = p->count * sums_each(p);
    if (sums == 0)
        return KGEN_OK;
    kgen_argument arguments[] = {pass(p, BUFFER_TOTALS), pass(p, BUFFER_RESULTS),
                                 pass_count(p->count), pass_count(sums_each(p)),
                                 kgen_pass_f32((float)p->sum.rows)};
    TRY(POPULATION_LAUNCH(p, "population_divide", parts_in(sums, POPULATION_GROUP), arguments,
                          error));
    const kgen_buffer *means = p->buffers[BUFFER_RESULTS];
    size_t loss_bytes = p->count * sizeof(float);
    TRY(population_copy_out(p->stream, losses, means, 0, loss_bytes, error));
    return population_copy_out(p->stream, gradients, means, loss_bytes,
                               sums * sizeof(float) - loss_bytes, error);
}

static kgen_status end_sum(kgen_rpn_population *p, const kgen_rpn_data *last, kgen_rpn_sink losses,
                           kgen_rpn_sink gradients, kgen_error *error)
{
    kgen_status status = add_table(p, last, error);
    if (status == KGEN_OK)
        status = write_means(p, losses, gradients, error);
    p->sum.loss = 0;
    return population_finish(p->stream, losses.host || gradients.host, status, error);
}

static kgen_status fail_without_target(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a loss needs a target, but the table has none");
}

kgen_status kgen_rpn_population_score(kgen_rpn_population *population, const kgen_rpn_data *data,
                                      kgen_rpn_loss loss, kgen_rpn_sink losses,
                                      kgen_rpn_sink gradients, kgen_error *error)
{
    population->sum.loss = 0;
    TRY(check_data(population, data, error));
    if (data->rows && !data->has_target)
        return fail_without_target(error);
    TRY(start_sum(population, loss, is_sink(gradients), error));
    return end_sum(population, data, losses, gradients, error);
}

kgen_status kgen_rpn_population_begin(kgen_rpn_population *population, kgen_rpn_loss loss,
                                      bool with_gradients, kgen_error *error)
{
    kgen_rpn_population *p = population;
    p->sum.loss = 0;
    size_t room = compute_units(p) * PIECE_FLOATS_PER_UNIT / (p->column_count + 1);
    TRY(data_clear(&p->piece, p->column_count, greatest(room, 1), error));
    return start_sum(p, loss, with_gradients, error);
}

static kgen_status check_begun(const kgen_rpn_population *p, kgen_error *error)
{
    if (p->sum.loss)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "no loss is being summed\ncall kgen_rpn_population_begin() first");
}

/* Rows gather until they fill the piece, so blocks fall where they do in the whole table. */
static kgen_status add_rows(kgen_rpn_population *p, const kgen_rpn_rows *rows, kgen_error *error)
{
    TRY(check_columns(p, rows->column_count, error));
    if (!is_source(rows->target))
        return fail_without_target(error);
    for (size_t first = 0; first < rows->count;) {
        size_t count = least(rows->count - first, p->piece.stride - p->piece.rows);
        TRY(data_append(&p->piece, rows, first, count, error));
        first += count;
        if (p->piece.rows == p->piece.stride) {
            TRY(add_table(p, &p->piece, error));
            p->piece.rows = 0;
        }
    }
    return KGEN_OK;
}

kgen_status kgen_rpn_population_add(kgen_rpn_population *population, const kgen_rpn_rows *rows,
                                    kgen_error *error)
{
    TRY(check_begun(population, error));
    kgen_status status = rows_check(rows, error);
    if (status == KGEN_OK && rows->count)
        status = population_finish(population->stream, rows_use_host(rows),
                                   add_rows(population, rows, error), error);
    if (status != KGEN_OK)
        population->sum.loss = 0;
    return status;
}

kgen_status kgen_rpn_population_end(kgen_rpn_population *population, kgen_rpn_sink losses,
                                    kgen_rpn_sink gradients, kgen_error *error)
{
    TRY(check_begun(population, error));
    return end_sum(population, &population->piece, losses, gradients, error);
}
