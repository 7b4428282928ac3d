/* Several threads at once, on every device. cmocka's checks belong to the main thread, so each
 * worker only keeps its first error. */
#include "tests/runtime/support/probe.h"

#include <pthread.h>

enum { THREADS = 6, ROUNDS = 40, WORDS = 63 };

typedef struct {
    rig *shared;
    pthread_barrier_t *gate;
    uint32_t index;
    kgen_error error;
} worker;

static void run_workers(void *(*work)(void *), rig *shared)
{
    static worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t gate;
    pthread_barrier_init(&gate, NULL, THREADS);
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.shared = shared, .gate = &gate, .index = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&gate);
    for (size_t i = 0; i < THREADS; i++)
        assert_string_equal(workers[i].error.message, "");
}

/* Adds the worker's own amount again and again, so arguments mixed with another's would show. */
static void add_rounds(worker *w, kgen_program *program, kgen_stream *stream)
{
    const kgen_schedule *schedules = kgen_bundle_manifest(kgen_program_bundle(program))->schedules;
    kgen_error *error = &w->error;
    kgen_buffer *words;
    if (kgen_buffer_create(kgen_program_device(program), (WORDS + 1) * sizeof(uint32_t), &words,
                           error))
        return;
    const kgen_argument arguments[] = {kgen_pass_buffer(words), kgen_pass_buffer(words),
                                       kgen_pass_u32(w->index + 1), kgen_pass_u32(WORDS)};
    bool ok = !kgen_buffer_fill(stream, words, 0, 0, kgen_buffer_size(words), error);
    for (uint32_t round = 0; ok && round < ROUNDS; round++) {
        const kgen_schedule *schedule = &schedules[1 + round % 2];
        kgen_kernel *kernel;
        ok = !kgen_program_kernel(program, "add",
                                  kgen_program_fits(program, schedule) ? schedule : NULL, &kernel,
                                  error) &&
             !kgen_launch(stream, kernel, (kgen_grid){.groups = {1}}, arguments, 4, error);
    }
    uint32_t found[WORDS] = {0};
    ok = ok && !kgen_buffer_read(stream, words, 0, found, sizeof found, error);
    ok = !kgen_stream_wait(stream, error) && ok;
    for (size_t i = 0; ok && i < WORDS; i++)
        if (found[i] != ROUNDS * (w->index + 1))
            kgen_fail(error, KGEN_ERROR_RESULT, "thread %u found %u", w->index, found[i]);
    kgen_buffer_destroy(words);
}

static void *work_alone(void *argument)
{
    worker *w = argument;
    kgen_device *device = NULL;
    kgen_bundle *bundle = NULL;
    kgen_stream *stream = NULL;
    kgen_program *program = NULL;
    pthread_barrier_wait(w->gate);
    if (!kgen_device_open(device_name, &device, &w->error) &&
        !kgen_bundle_open(probe_bundle, &bundle, &w->error) &&
        !kgen_stream_create(device, &stream, &w->error) &&
        !kgen_program_load(device, bundle, &program, &w->error))
        add_rounds(w, program, stream);
    kgen_program_destroy(program);
    kgen_stream_destroy(stream);
    kgen_bundle_close(bundle);
    kgen_device_close(device);
    return NULL;
}

/* Half of the workers share the stream too. */
static void *work_together(void *argument)
{
    worker *w = argument;
    kgen_stream *own = NULL;
    pthread_barrier_wait(w->gate);
    if (w->index % 2 == 0 || !kgen_stream_create(w->shared->device, &own, &w->error))
        add_rounds(w, w->shared->program, own ? own : w->shared->stream);
    kgen_stream_destroy(own);
    return NULL;
}

/* This one comes first: the driver has not started yet. */
static void threads_start_the_driver_together(void **state)
{
    (void)state;
    run_workers(work_alone, NULL);
}

static void threads_share_a_device_and_a_program(void **state)
{
    rig *r = *state;
    run_workers(work_together, r);
    kgen_device_enable_guards(r->device);
    run_workers(work_together, r);
    OK(kgen_device_check_guards, r->device);
    kgen_memory_use use;
    OK(kgen_device_memory, r->device, &use);
    assert_int_equal(use.held_bytes, 0);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_start_the_driver_together),
        cmocka_unit_test_setup_teardown(threads_share_a_device_and_a_program, probe_set_up,
                                        rig_tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
