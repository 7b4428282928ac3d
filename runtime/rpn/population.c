/* A population, and how its programs reach the device. */
#include "runtime/rpn/population.h"

#include "runtime/rpn/bundle.h"

#include <stdlib.h>

enum {
    ENTRY_WORDS = 4,
    STEP_WORDS = 2,
    NEEDS_WORDS = 2,
    TRANSLATING_GROUPS_PER_UNIT = 16,
    SCRATCH_WORDS_PER_UNIT = 1 << 18
};

const char *kgen_rpn_fault_text(uint32_t error)
{
    static const struct {
        uint32_t error;
        const char *text;
    } texts[] = {
        {0, "no error"},
        {KGEN_RPN_UNKNOWN_OPCODE, "the bundle has no such opcode"},
        {KGEN_RPN_UNDERFLOW, "an opcode has too few operands"},
        {KGEN_RPN_WRONG_TYPE, "an operand has the wrong type"},
        {KGEN_RPN_BAD_ARGUMENT, "a slot must be a constant from 0 to 7"},
        {KGEN_RPN_NOT_ONE_SCALAR, "the program must leave exactly one scalar"},
        {KGEN_RPN_NO_SUCH_COLUMN, "the table has no such column"},
        {KGEN_RPN_TOO_FEW_CONSTANTS, "the program needs more constants than it has"},
        {KGEN_RPN_NOT_A_TREE, "prefix order allows only opcodes that form a tree"},
        {KGEN_RPN_TOO_LARGE, "the program moves too many values for its number of tokens"},
        {KGEN_RPN_UNREADABLE, "the program's text is wrong"},
    };
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        if (texts[i].error == error)
            return texts[i].text;
    return "an unknown error";
}

/* 0 if the schedule gives it no usable value. */
static size_t schedule_value(const kgen_schedule *schedule, const char *name, int64_t most)
{
    int64_t value = schedule ? kgen_schedule_macro(schedule, name, 0) : 0;
    return value > 0 && value <= most ? (size_t)value : 0;
}

kgen_status kgen_rpn_population_create(kgen_stream *stream, kgen_program *program,
                                       const kgen_schedule *schedule,
                                       kgen_rpn_population **population, kgen_error *error)
{
    *population = NULL;
    TRY(rpn_bundle_check(kgen_program_bundle(program), "population", error));
    kgen_rpn_population p = {.stream = stream, .program = program, .piece.stream = stream};
    p.schedule = schedule ? schedule : kgen_program_schedule(program);
    size_t rows = schedule_value(p.schedule, "POPULATION_ROWS", POPULATION_BLOCK);
    p.batch = schedule_value(p.schedule, "POPULATION_BATCH", POPULATION_BLOCK);
    p.groups_per_unit = schedule_value(p.schedule, "POPULATION_GROUPS_PER_UNIT", UINT16_MAX);
    if (!rows || !p.batch || !p.groups_per_unit)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the bundle has no usable schedule for populations\ngenerate it again");
    const kgen_device_info *device = kgen_device_describe(kgen_stream_device(stream));
    if (device->driver != KGEN_DRIVER_OPENCL && !(p.schedule->suits & device->device_class))
        return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                         "the schedule %s is not compiled for %s\npass NULL for the one that is",
                         p.schedule->name, device->name);
    p.group_size = POPULATION_BLOCK / rows;
    *population = malloc(sizeof p);
    if (!*population)
        return population_no_memory(error);
    **population = p;
    return KGEN_OK;
}

void kgen_rpn_population_destroy(kgen_rpn_population *population)
{
    if (!population)
        return;
    kgen_stream_wait(population->stream, NULL);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        kgen_buffer_destroy(population->buffers[i]);
    kgen_buffer_destroy(population->piece.buffer);
    free(population);
}

kgen_status population_launch(const kgen_rpn_population *p, const char *kernel, size_t groups,
                              const kgen_argument *arguments, size_t argument_count,
                              kgen_error *error)
{
    kgen_kernel *found;
    TRY(kgen_program_kernel(p->program, kernel, p->schedule, &found, error));
    return kgen_launch(p->stream, found, (kgen_grid){.groups = {(uint32_t)groups}}, arguments,
                       argument_count, error);
}

static kgen_status check_programs(const kgen_rpn_programs *programs, kgen_error *error)
{
    if (programs->order != KGEN_RPN_POSTFIX && programs->order != KGEN_RPN_PREFIX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the programs' order must be KGEN_RPN_POSTFIX or KGEN_RPN_PREFIX");
    if (programs->tokens_each > KGEN_RPN_MOST_TOKENS ||
        programs->constants_each > KGEN_RPN_MOST_TOKENS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a program may have %d tokens and as many constants, but these have %zu "
                         "and %zu",
                         KGEN_RPN_MOST_TOKENS, programs->tokens_each, programs->constants_each);
    if (programs->column_count > KGEN_RPN_MOST_COLUMNS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "programs may read %d columns, not %zu",
                         KGEN_RPN_MOST_COLUMNS, programs->column_count);
    return KGEN_OK;
}

static kgen_status upload(kgen_rpn_population *p, population_buffer buffer, const char *name,
                          kgen_rpn_source source, size_t size, kgen_error *error)
{
    if (size && !is_source(source))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the programs' %s are missing", name);
    TRY(reserve(p, buffer, parts_in(size, sizeof(uint32_t)), error));
    return population_copy_in(p->stream, p->buffers[buffer], 0, source, 0, size, error);
}

static kgen_status translate(kgen_rpn_population *p, const kgen_rpn_programs *programs,
                             const ragged_layout *layout, kgen_error *error)
{
    TRY(check_programs(programs, error));
    size_t count = least(programs->count, UINT32_MAX);
    size_t tokens = layout ? layout->token_count : count * programs->tokens_each;
    size_t constants = layout ? layout->constant_count : count * programs->constants_each;
    size_t steps = POPULATION_STEP_ROOM(count, tokens, constants);
    if (steps > INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%zu programs of this size are too many for one population\n"
                         "score them in several parts",
                         programs->count);

    size_t group_words = POPULATION_GROUP *
                         POPULATION_SCRATCH_WORDS(programs->tokens_each, programs->constants_each);
    size_t groups = greatest(compute_units(p) * SCRATCH_WORDS_PER_UNIT / group_words, 1);
    groups = least(groups, compute_units(p) * TRANSLATING_GROUPS_PER_UNIT);
    groups = least(groups, parts_in(count, POPULATION_GROUP));
    kgen_rpn_source starts = {.host = layout ? layout->starts : NULL};
    TRY(upload(p, BUFFER_TOKENS, "tokens", programs->tokens, tokens * sizeof(uint16_t), error));
    TRY(upload(p, BUFFER_CONSTANTS, "constants", programs->constants, constants * sizeof(float),
               error));
    TRY(upload(p, BUFFER_STARTS, "starts", starts, layout ? 2 * (count + 1) * sizeof(uint32_t) : 0,
               error));
    TRY(reserve(p, BUFFER_WORKSPACE, groups * group_words, error));
    TRY(reserve(p, BUFFER_STEPS, steps * STEP_WORDS, error));
    TRY(reserve(p, BUFFER_ENTRIES, count * ENTRY_WORDS, error));
    TRY(reserve(p, BUFFER_FAULTS, count * sizeof(kgen_rpn_fault) / sizeof(uint32_t), error));
    TRY(reserve(p, BUFFER_NEEDS, NEEDS_WORDS, error));
    TRY(kgen_buffer_fill(p->stream, p->buffers[BUFFER_NEEDS], 0, 0, NEEDS_WORDS * sizeof(uint32_t),
                         error));

    kgen_argument arguments[] = {pass(p, BUFFER_TOKENS),
                                 pass(p, BUFFER_CONSTANTS),
                                 pass(p, BUFFER_STARTS),
                                 pass(p, BUFFER_WORKSPACE),
                                 pass(p, BUFFER_STEPS),
                                 pass(p, BUFFER_ENTRIES),
                                 pass(p, BUFFER_FAULTS),
                                 pass(p, BUFFER_NEEDS),
                                 pass_count(count),
                                 pass_count(programs->tokens_each),
                                 pass_count(programs->constants_each),
                                 pass_count(programs->column_count),
                                 pass_count(layout != NULL),
                                 pass_count(programs->order == KGEN_RPN_PREFIX)};
    return POPULATION_LAUNCH(p, "population_translate", groups, arguments, error);
}

kgen_status population_translate(kgen_rpn_population *p, const kgen_rpn_programs *programs,
                                 const ragged_layout *layout, kgen_error *error)
{
    p->count = p->column_count = p->most_tokens = p->most_constants = 0;
    p->sum = (population_sum){0};
    bool uses_host = layout || programs->tokens.host || programs->constants.host;
    TRY(population_finish(p->stream, uses_host, translate(p, programs, layout, error), error));
    p->count = programs->count;
    p->column_count = programs->column_count;
    p->most_tokens = programs->tokens_each;
    p->most_constants = programs->constants_each;
    return KGEN_OK;
}

kgen_status kgen_rpn_population_set(kgen_rpn_population *population,
                                    const kgen_rpn_programs *programs, kgen_error *error)
{
    return population_translate(population, programs, NULL, error);
}

size_t kgen_rpn_population_constants_each(const kgen_rpn_population *population)
{
    return population->most_constants;
}

kgen_status kgen_rpn_population_faults(kgen_rpn_population *population, kgen_rpn_sink faults,
                                       kgen_error *error)
{
    if (population->count == 0)
        return KGEN_OK;
    kgen_status status =
        population_copy_out(population->stream, faults, population->buffers[BUFFER_FAULTS], 0,
                            population->count * sizeof(kgen_rpn_fault), error);
    return population_finish(population->stream, faults.host, status, error);
}
