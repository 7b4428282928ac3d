/* Arrays on the host or the device, and tables of data. */
#include "runtime/rpn/population.h"

#include <stdlib.h>

kgen_status population_no_memory(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "the host is out of memory");
}

kgen_status population_reserve(kgen_stream *stream, kgen_buffer **buffer, size_t size,
                               kgen_error *error)
{
    if (*buffer && kgen_buffer_size(*buffer) >= size)
        return KGEN_OK;
    if (*buffer)
        TRY(kgen_stream_wait(stream, error));
    kgen_buffer_destroy(*buffer);
    return kgen_buffer_create(kgen_stream_device(stream), size, buffer, error);
}

kgen_status population_copy_in(kgen_stream *stream, kgen_buffer *target, size_t offset,
                               kgen_rpn_source source, size_t skipped, size_t size,
                               kgen_error *error)
{
    if (source.host)
        return kgen_buffer_write(stream, target, offset, (const char *)source.host + skipped, size,
                                 error);
    if (source.buffer)
        return kgen_buffer_copy(stream, target, offset, source.buffer, source.offset + skipped,
                                size, error);
    return kgen_buffer_fill(stream, target, offset, 0, size, error);
}

kgen_status population_copy_out(kgen_stream *stream, kgen_rpn_sink sink, const kgen_buffer *source,
                                size_t offset, size_t size, kgen_error *error)
{
    if (sink.host)
        return kgen_buffer_read(stream, source, offset, sink.host, size, error);
    if (sink.buffer)
        return kgen_buffer_copy(stream, sink.buffer, sink.offset, source, offset, size, error);
    return KGEN_OK;
}

kgen_status population_finish(kgen_stream *stream, bool used_host, kgen_status status,
                              kgen_error *error)
{
    if (!used_host)
        return status;
    kgen_status waited = kgen_stream_wait(stream, status == KGEN_OK ? error : NULL);
    return status == KGEN_OK ? waited : status;
}

kgen_status rows_check(const kgen_rpn_rows *rows, kgen_error *error)
{
    if (rows->column_count > KGEN_RPN_MOST_COLUMNS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a table may have %d columns, but this has %zu", KGEN_RPN_MOST_COLUMNS,
                         rows->column_count);
    if (rows->column_count && !rows->columns)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the table's list of columns is NULL");
    return KGEN_OK;
}

bool rows_use_host(const kgen_rpn_rows *rows)
{
    for (size_t c = 0; c < rows->column_count; c++)
        if (rows->columns[c].host)
            return true;
    return rows->target.host;
}

kgen_status data_clear(kgen_rpn_data *data, size_t column_count, size_t room, kgen_error *error)
{
    data->rows = data->column_count = 0;
    data->stride = parts_in(room, POPULATION_BLOCK) * POPULATION_BLOCK;
    size_t size = (column_count + 1) * data->stride * sizeof(float);
    bool is_new = !data->buffer || kgen_buffer_size(data->buffer) < size;
    TRY(population_reserve(data->stream, &data->buffer, size, error));
    /* The rows that pad the last block are run too, and their results dropped. */
    if (is_new)
        TRY(kgen_buffer_fill(data->stream, data->buffer, 0, 0, size, error));
    data->column_count = column_count;
    return KGEN_OK;
}

kgen_status data_append(kgen_rpn_data *data, const kgen_rpn_rows *rows, size_t first, size_t count,
                        kgen_error *error)
{
    data->has_target = is_source(rows->target);
    for (size_t c = !data->has_target; c <= data->column_count; c++)
        TRY(population_copy_in(data->stream, data->buffer,
                               (c * data->stride + data->rows) * sizeof(float),
                               c ? rows->columns[c - 1] : rows->target, first * sizeof(float),
                               count * sizeof(float), error));
    data->rows += count;
    return KGEN_OK;
}

kgen_status kgen_rpn_data_create(kgen_stream *stream, kgen_rpn_data **data, kgen_error *error)
{
    *data = malloc(sizeof **data);
    if (!*data)
        return population_no_memory(error);
    **data = (kgen_rpn_data){.stream = stream};
    return KGEN_OK;
}

void kgen_rpn_data_destroy(kgen_rpn_data *data)
{
    if (data) {
        kgen_stream_wait(data->stream, NULL);
        kgen_buffer_destroy(data->buffer);
    }
    free(data);
}

kgen_status kgen_rpn_data_set(kgen_rpn_data *data, const kgen_rpn_rows *rows, kgen_error *error)
{
    data->rows = 0;
    TRY(rows_check(rows, error));
    if (rows->count > KGEN_RPN_MOST_ROWS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a table may have %d rows, but this has %zu\n"
                         "give it to kgen_rpn_population_add() in pieces",
                         KGEN_RPN_MOST_ROWS, rows->count);
    TRY(data_clear(data, rows->column_count, rows->count, error));
    kgen_status status = data_append(data, rows, 0, rows->count, error);
    return population_finish(data->stream, rows_use_host(rows), status, error);
}
