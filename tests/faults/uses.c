#include "tests/faults/library.h"

#include <kgen/htm_detector.h>
#include <kgen/lbm_geometry.h>
#include <kgen/rpn.h>
#include <kgen/sections.h>
#include <kgen/vecadd.h>

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define RESULT(t, object) result_is(t, &(object), sizeof(object))

static const float numbers[] = {1, 2, 3, 4, 5, 6, 7, 8};

/* The core and vecadd ------------------------------------------------------------------------ */

/* As any caller must, this waits even after a failure. */
static bool finish(trial *t, kgen_stream *stream, bool ok)
{
    if (!ok && stream)
        kgen_stream_wait(stream, NULL);
    return ok && STEP(t, kgen_stream_wait, stream);
}

static bool add(trial *t, kgen_stream *stream, kgen_program *program)
{
    kgen_device *device = kgen_program_device(program);
    kgen_buffer *a = NULL, *b = NULL;
    float sums[COUNT_OF(numbers)];
    bool ok = RETRY(t, kgen_buffer_create, device, sizeof numbers, &a) &&
              STEP(t, kgen_buffer_create, device, sizeof numbers, &b) &&
              QUEUE(t, kgen_buffer_write, stream, a, 0, numbers, sizeof numbers) &&
              QUEUE(t, kgen_buffer_copy, stream, b, 0, a, 0, sizeof numbers) &&
              QUEUE(t, kgen_buffer_fill, stream, b, 0, 0, sizeof(float)) &&
              QUEUE(t, kgen_vecadd, stream, program, NULL, a, b, b, COUNT_OF(sums)) &&
              QUEUE(t, kgen_buffer_read, stream, b, 0, sums, sizeof sums);
    ok = finish(t, stream, ok) && RESULT(t, sums) && STEP(t, kgen_device_check_guards, device);
    kgen_buffer_destroy(a);
    kgen_buffer_destroy(b);
    return ok;
}

static bool use_events(trial *t, kgen_device *device, kgen_stream *stream)
{
    kgen_stream *other = NULL, *adopted = NULL;
    kgen_event *first = NULL, *last = NULL;
    double seconds;
    bool ok = STEP(t, kgen_stream_create, device, &other) &&
              STEP(t, kgen_stream_adopt, device, kgen_stream_native(stream), &adopted) &&
              STEP(t, kgen_event_record, other, &first) &&
              STEP(t, kgen_stream_follow, adopted, first) &&
              STEP(t, kgen_event_record, adopted, &last) && STEP(t, kgen_event_wait, last);
    kgen_stream_destroy(other);
    kgen_stream_destroy(adopted);
    ok =
        ok && STEP(t, kgen_event_wait, first) && STEP(t, kgen_event_seconds, first, last, &seconds);
    kgen_event_destroy(first);
    kgen_event_destroy(last);
    return ok;
}

static bool use_buffers(trial *t, kgen_device *device, kgen_stream *stream)
{
    kgen_buffer *own = NULL, *adopted = NULL;
    kgen_memory_use memory;
    float word;
    bool ok = STEP(t, kgen_buffer_create, device, sizeof word, &own) &&
              STEP(t, kgen_buffer_adopt, device, kgen_buffer_native(own), sizeof word, &adopted) &&
              STEP(t, kgen_device_memory, device, &memory) && RESULT(t, memory.held_bytes);
    /* A transfer that is refused has not begun. */
    if (ok) {
        kgen_status status = kgen_buffer_read(stream, adopted, 0, &word, sizeof word, &t->error);
        ok = step_ended(t, status, "kgen_buffer_read", status != KGEN_OK) &&
             STEP(t, kgen_stream_wait, stream);
    }
    kgen_buffer_destroy(adopted);
    kgen_buffer_destroy(own);
    return ok;
}

static bool launch_together(trial *t, kgen_stream *stream, kgen_program *program)
{
    kgen_kernel *kernel;
    kgen_buffer *empty = NULL;
    uint32_t groups;
    bool ok = STEP(t, kgen_program_kernel, program, "vecadd", NULL, &kernel) &&
              STEP(t, kgen_kernel_cooperative_limit, kernel, &groups) && RESULT(t, groups) &&
              STEP(t, kgen_buffer_create, kgen_program_device(program), 0, &empty);
    kgen_argument nothing = kgen_pass_buffer(empty);
    kgen_argument arguments[] = {nothing, nothing, nothing, kgen_pass_u64(0)};
    ok = ok && (groups == 0 || STEP(t, kgen_launch_cooperative, stream, kernel,
                                    (kgen_grid){.groups = {1}}, arguments, COUNT_OF(arguments)));
    ok = finish(t, stream, ok);
    kgen_buffer_destroy(empty);
    return ok;
}

bool use_core(trial *t)
{
    kgen_bundle *bundle = NULL;
    kgen_device *device = NULL;
    kgen_stream *stream = NULL;
    kgen_program *program = NULL;
    bool ok = STEP(t, kgen_bundle_open_file, t->bundle_path, &bundle) &&
              STEP(t, kgen_device_open, t->device_name, &device) &&
              STEP(t, kgen_stream_create, device, &stream) &&
              STEP(t, kgen_program_load, device, bundle, &program) && add(t, stream, program) &&
              launch_together(t, stream, program) && use_events(t, device, stream) &&
              use_buffers(t, device, stream);
    if (ok)
        kgen_device_enable_guards(device);
    ok = ok && add(t, stream, program);
    kgen_program_destroy(program);
    kgen_stream_destroy(stream);
    kgen_device_close(device);
    kgen_bundle_close(bundle);
    return ok;
}

/* rpn ---------------------------------------------------------------------------------------- */

static bool put(trial *t, kgen_buffer **buffer, const void *contents, size_t size)
{
    return STEP(t, kgen_buffer_create, t->device, size, buffer) &&
           finish(t, t->stream, QUEUE(t, kgen_buffer_write, t->stream, *buffer, 0, contents, size));
}

static bool note_buffer(trial *t, const kgen_buffer *buffer, size_t size)
{
    char found[sizeof numbers];
    return finish(t, t->stream, QUEUE(t, kgen_buffer_read, t->stream, buffer, 0, found, size)) &&
           result_is(t, found, size);
}

bool use_formulas(trial *t)
{
    const uint16_t opcode = 0x200;
    const kgen_rpn_instance instance = {.opcode_count = 1};
    kgen_buffer *b[5] = {0};
    kgen_rpn_columns columns;
    bool ok = STEP(t, kgen_rpn_describe, t->bundle, &columns) &&
              put(t, &b[0], numbers, sizeof numbers) && put(t, &b[1], numbers, sizeof numbers) &&
              STEP(t, kgen_rpn_evaluate, t->stream, t->program, b[0], 4, b[1], 4, 4) &&
              note_buffer(t, b[1], sizeof numbers) && put(t, &b[2], &opcode, sizeof opcode) &&
              put(t, &b[3], &instance, sizeof instance) &&
              STEP(t, kgen_buffer_create, t->device, sizeof(kgen_rpn_state), &b[4]) &&
              STEP(t, kgen_rpn_run_batch, t->stream, t->program,
                   &(kgen_rpn_batch){b[2], NULL, NULL, b[3], b[4], 1}) &&
              note_buffer(t, b[4], offsetof(kgen_rpn_state, reserved));
    for (size_t i = 0; i < COUNT_OF(b); i++)
        kgen_buffer_destroy(b[i]);
    return ok;
}

static const char *const programs[] = {"lean(x, 2) * sin(x) + 1.5", "rpn: x 3 both mul", "x + * 2",
                                       "sinn(x)", "rpn: x ad"};

static bool read_programs(trial *t, kgen_rpn_texts **texts)
{
    bool ok = STEP(t, kgen_rpn_texts_create, t->bundle, (const char *[]){"x"}, 1, texts);
    for (size_t i = 0; ok && i < COUNT_OF(programs); i++) {
        kgen_rpn_text_fault fault;
        ok = STEP(t, kgen_rpn_texts_add, *texts, programs[i], &fault) && RESULT(t, fault.found) &&
             (!fault.found || result_is(t, fault.cause, strlen(fault.cause)));
    }
    return ok;
}

bool use_population(trial *t)
{
    kgen_rpn_texts *texts = NULL;
    kgen_rpn_data *data = NULL;
    kgen_rpn_population *p = NULL;
    const kgen_rpn_rows rows = {4, &(kgen_rpn_source){.host = numbers}, 1, {.host = numbers + 4}};
    const uint16_t tokens[] = {KGEN_RPN_TOKEN_CONSTANT};
    const kgen_rpn_programs constant = {1, KGEN_RPN_POSTFIX, 1, 1, {.host = tokens},
                                        1, {.host = numbers}};
    struct {
        kgen_rpn_fault faults[COUNT_OF(programs)];
        float outputs[COUNT_OF(programs)][4], losses[COUNT_OF(programs)];
        float gradients[COUNT_OF(programs)][2], streamed;
    } found = {0};
    bool ok =
        read_programs(t, &texts) && STEP(t, kgen_rpn_data_create, t->stream, &data) &&
        STEP(t, kgen_rpn_data_set, data, &rows) &&
        STEP(t, kgen_rpn_population_create, t->stream, t->program, NULL, &p) &&
        STEP(t, kgen_rpn_population_set_texts, p, texts) &&
        STEP(t, kgen_rpn_population_faults, p, (kgen_rpn_sink){.host = found.faults}) &&
        STEP(t, kgen_rpn_population_outputs, p, data, (kgen_rpn_sink){.host = found.outputs}) &&
        STEP(t, kgen_rpn_population_score, p, data, KGEN_RPN_MSE,
             (kgen_rpn_sink){.host = found.losses}, (kgen_rpn_sink){.host = found.gradients}) &&
        STEP(t, kgen_rpn_population_set, p, &constant) &&
        STEP(t, kgen_rpn_population_begin, p, KGEN_RPN_MAE, false) &&
        STEP(t, kgen_rpn_population_add, p, &rows) &&
        STEP(t, kgen_rpn_population_end, p, (kgen_rpn_sink){.host = &found.streamed},
             (kgen_rpn_sink){0}) &&
        RESULT(t, found);
    kgen_rpn_population_destroy(p);
    kgen_rpn_data_destroy(data);
    kgen_rpn_texts_destroy(texts);
    return ok;
}

/* lbm ---------------------------------------------------------------------------------------- */

enum { MOST_CELLS = 256, MOST_CELL_BYTES = 128, MOST_BODIES = KGEN_LBM_FACE_COUNT + 2 };

static bool survey(trial *t, const kgen_lbm_config *config)
{
    kgen_lbm_geometry *geometry = NULL;
    uint16_t bodies[MOST_CELLS] = {0};
    kgen_lbm_survey found;
    bool ok = STEP(t, kgen_lbm_geometry_create, t->bundle, config, &geometry) &&
              STEP(t, kgen_lbm_geometry_layer, geometry, 2, bodies) && RESULT(t, bodies) &&
              STEP(t, kgen_lbm_geometry_survey, geometry, 0, &found) && RESULT(t, found.thin_share);
    kgen_lbm_geometry_destroy(geometry);
    return ok;
}

static bool simulate(trial *t, const kgen_lbm_config *config)
{
    kgen_lbm *flow = NULL;
    struct {
        float density[MOST_CELLS], velocity[3 * MOST_CELLS];
        char state[MOST_CELLS * MOST_CELL_BYTES / 4];
        double energy;
        kgen_lbm_load loads[MOST_BODIES];
    } found = {0};
    bool ok = STEP(t, kgen_lbm_create, t->program, t->stream, config, &flow) &&
              STEP(t, kgen_lbm_step, flow, 1) &&
              STEP(t, kgen_lbm_read_fields, flow, found.density, found.velocity) &&
              STEP(t, kgen_lbm_read_energy, flow, &found.energy) &&
              STEP(t, kgen_lbm_read_loads, flow, found.loads) &&
              STEP(t, kgen_lbm_read_state, flow, 1, 1, found.state) &&
              STEP(t, kgen_lbm_write_state, flow, 0, 1, found.state) &&
              STEP(t, kgen_lbm_restart, flow, 1) &&
              STEP(t, kgen_lbm_set_fields, flow, found.density, found.velocity) && RESULT(t, found);
    kgen_lbm_destroy(flow);
    return ok;
}

bool use_lbm(trial *t)
{
    kgen_lbm_config config;
    return STEP(t, kgen_lbm_defaults, t->bundle, &config) && survey(t, &config) &&
           simulate(t, &config);
}

/* The other rank is the mirror image of this one. */
static kgen_status exchange(void *context, const void *const send[2], void *const receive[2],
                            size_t bytes, kgen_error *error)
{
    (void)context, (void)error;
    for (int side = 0; side < 2; side++)
        if (send[side])
            memcpy(receive[side], send[side], bytes);
    return KGEN_OK;
}

static kgen_status gather(void *context, const void *own, void *all, size_t bytes,
                          kgen_error *error)
{
    (void)context, (void)error;
    memcpy(mempcpy(all, own, bytes), own, bytes);
    return KGEN_OK;
}

bool use_lbm_ranks(trial *t)
{
    const kgen_lbm_ranks ranks = {.count = 2, .exchange = exchange, .gather = gather};
    kgen_lbm_config config;
    bool ok = STEP(t, kgen_lbm_defaults, t->bundle, &config);
    config.ranks = &ranks;
    config.memory = KGEN_LBM_MEMORY_LOW;
    return ok && simulate(t, &config);
}

/* htm ---------------------------------------------------------------------------------------- */

bool use_htm(trial *t)
{
    kgen_htm *model = NULL;
    kgen_htm_state *state = NULL;
    void *saved = NULL;
    size_t size;
    const uint32_t inputs[2][4] = {{0xff0f, 1}, {0xf0ff00, 2}};
    const kgen_htm_batch batch = {&(kgen_htm_span){1, 2}, 1, KGEN_HTM_PACKED};
    float scores[2];
    kgen_htm_counts counts;
    bool ok = STEP(t, kgen_htm_create, t->program, t->stream, NULL, &model) &&
              STEP(t, kgen_htm_add_streams, model, 1) && RETRY(t, kgen_htm_add_streams, model, 1) &&
              RESULT(t, kgen_htm_describe(model)->streams) &&
              STEP(t, kgen_htm_step, model, batch, (kgen_htm_arrays){inputs, .scores = scores}) &&
              RESULT(t, scores) && STEP(t, kgen_htm_save, model, 1, &saved, &size) &&
              result_is(t, saved, size) &&
              STEP(t, kgen_htm_load, model, 0, (kgen_bytes){saved, size}) &&
              STEP(t, kgen_htm_get_state, model, 0, &state) &&
              STEP(t, kgen_htm_set_state, model, 1, state) && STEP(t, kgen_htm_reset, model, 1) &&
              STEP(t, kgen_htm_read_counts, model, 1, &counts) && RESULT(t, counts.steps);
    free(state);
    free(saved);
    kgen_htm_destroy(model);
    return ok;
}

bool use_detector(trial *t)
{
    kgen_htm_detector *d = NULL;
    void *saved = NULL;
    size_t size;
    const double values[2][2] = {{1.5, 0}, {2.5, 3600}};
    kgen_htm_score scores[2];
    uint32_t predicted[2][4];
    const kgen_htm_rows rows = {2, (uint32_t[]){1, 1}, *values, scores, *predicted};
    bool ok = STEP(t, kgen_htm_detector_create, t->program, t->stream, NULL, &d) &&
              RETRY(t, kgen_htm_detector_add_streams, d, 2) &&
              STEP(t, kgen_htm_detector_score, d, rows) && RESULT(t, scores) &&
              STEP(t, kgen_htm_detector_save, d, 1, &saved, &size) && result_is(t, saved, size) &&
              STEP(t, kgen_htm_detector_load, d, 0, (kgen_bytes){saved, size});
    free(saved);
    kgen_htm_detector_destroy(d);
    return ok;
}

/* sections ----------------------------------------------------------------------------------- */

/* Their order is not fixed. */
static bool note_sections(trial *t, const kgen_section *sections, size_t count)
{
    uint64_t sum = 0;
    for (const kgen_section *s = sections; s < sections + count; s++)
        sum += s->count * (s->word + 1) * (s->connectors[0] + s->connector_count);
    return RESULT(t, sum);
}

bool use_sections(trial *t)
{
    const kgen_sections_batch batch = {
        2, 6, 4,
        .arrays = {(const uint32_t[]){1, 2, 3, 1, 2, 4}, (const uint32_t[]){0, 3, 6},
                   (const uint32_t[]){0, 1, 1, 2, 0, 1, 1, 2}, (const uint32_t[]){0, 2, 4}}};
    kgen_section one = {5, 3, 1, (const uint32_t[]){2}}, *all = NULL;
    kgen_sections *counter = NULL;
    size_t count;
    bool ok = STEP(t, kgen_sections_create, t->stream, t->program, NULL, &counter) &&
              RETRY(t, kgen_sections_add, counter, &batch) &&
              RETRY(t, kgen_sections_add, counter, &batch) &&
              RETRY(t, kgen_sections_merge, counter, &one, 1) &&
              RETRY(t, kgen_sections_export, counter, &all, &count) &&
              note_sections(t, all, count) && RETRY(t, kgen_sections_look_up, counter, &one, 1) &&
              RESULT(t, one.count) && STEP(t, kgen_sections_clear, counter);
    free(all);
    kgen_sections_destroy(counter);
    return ok;
}
