/* What the files that implement <kgen/rpn_population.h> share. */
#ifndef KGEN_RUNTIME_RPN_POPULATION_H
#define KGEN_RUNTIME_RPN_POPULATION_H

#include "runtime/core/try.h"
#include "templates/rpn/population_sizes.h"

#include <kgen/rpn.h>

static inline size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t greatest(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many parts of that size cover the total. */
static inline size_t parts_in(size_t total, size_t size)
{
    return total / size + (total % size != 0);
}

/* Arrays ------------------------------------------------------------------------------------- */

kgen_status population_no_memory(kgen_error *error);

/* Makes *buffer, which may be NULL, at least that large. If it grows, its contents are lost. */
kgen_status population_reserve(kgen_stream *stream, kgen_buffer **buffer, size_t size,
                               kgen_error *error);

static inline bool is_source(kgen_rpn_source source)
{
    return source.host || source.buffer;
}

static inline bool is_sink(kgen_rpn_sink sink)
{
    return sink.host || sink.buffer;
}

/* Both only give work to the stream. The first skips that many bytes of the source, and gives
 * zeros if there is none. */
kgen_status population_copy_in(kgen_stream *stream, kgen_buffer *target, size_t offset,
                               kgen_rpn_source source, size_t skipped, size_t size,
                               kgen_error *error);
kgen_status population_copy_out(kgen_stream *stream, kgen_rpn_sink sink, const kgen_buffer *source,
                                size_t offset, size_t size, kgen_error *error);

/* Ends a call. If it used host memory this waits, even after a failure, whose status stands. */
kgen_status population_finish(kgen_stream *stream, bool used_host, kgen_status status,
                              kgen_error *error);

/* Tables ------------------------------------------------------------------------------------- */

/* The target, then the columns, each `stride` floats long, which is whole blocks. */
struct kgen_rpn_data {
    kgen_stream *stream;
    kgen_buffer *buffer;
    size_t rows, column_count, stride;
    bool has_target;
};

kgen_status rows_check(const kgen_rpn_rows *rows, kgen_error *error);
bool rows_use_host(const kgen_rpn_rows *rows);

/* Empties the table and makes room in it. */
kgen_status data_clear(kgen_rpn_data *data, size_t column_count, size_t room, kgen_error *error);

/* Adds `count` of the rows, from `first` on, to a table that has room for them. */
kgen_status data_append(kgen_rpn_data *data, const kgen_rpn_rows *rows, size_t first, size_t count,
                        kgen_error *error);

/* Populations -------------------------------------------------------------------------------- */

typedef enum {
    BUFFER_TOKENS,
    BUFFER_CONSTANTS,
    BUFFER_STARTS,
    BUFFER_STEPS,
    BUFFER_ENTRIES,
    BUFFER_FAULTS,
    BUFFER_NEEDS,
    BUFFER_WORKSPACE, /* of whichever kernel runs */
    BUFFER_RESULTS,   /* likewise */
    BUFFER_TOTALS,
    BUFFER_COUNT
} population_buffer;

/* A loss that is being summed. */
typedef struct {
    kgen_rpn_loss loss; /* 0 if there is none */
    bool with_gradients;
    uint64_t rows; /* that the totals hold */
} population_sum;

struct kgen_rpn_population {
    kgen_stream *stream;
    kgen_program *program;
    const kgen_schedule *schedule;
    size_t group_size, batch, groups_per_unit; /* from the schedule */
    size_t count, column_count, most_tokens, most_constants;
    kgen_buffer *buffers[BUFFER_COUNT];
    population_sum sum;
    kgen_rpn_data piece; /* rows that have been added but not yet summed */
};

/* Programs of unequal lengths, in host memory. */
typedef struct {
    const uint32_t *starts; /* of each one's tokens and constants, and then where those end */
    size_t token_count, constant_count;
} ragged_layout;

/* With a layout, tokens_each and constants_each are the most in any program. */
kgen_status population_translate(kgen_rpn_population *p, const kgen_rpn_programs *programs,
                                 const ragged_layout *layout, kgen_error *error);

kgen_status population_launch(const kgen_rpn_population *p, const char *kernel, size_t groups,
                              const kgen_argument *arguments, size_t argument_count,
                              kgen_error *error);

#define POPULATION_LAUNCH(p, kernel, groups, arguments, error)                                  \
    population_launch(p, kernel, groups, arguments, sizeof(arguments) / sizeof((arguments)[0]), \
                      error)

static inline kgen_argument pass(const kgen_rpn_population *p, population_buffer buffer)
{
    return kgen_pass_buffer(p->buffers[buffer]);
}

static inline kgen_argument pass_count(size_t count)
{
    return kgen_pass_u32((uint32_t)count);
}

static inline kgen_status reserve(kgen_rpn_population *p, population_buffer buffer, size_t words,
                                  kgen_error *error)
{
    return population_reserve(p->stream, &p->buffers[buffer], words * sizeof(uint32_t), error);
}

static inline size_t compute_units(const kgen_rpn_population *p)
{
    return greatest(kgen_device_describe(kgen_stream_device(p->stream))->compute_units, 1);
}

#endif
