/* The scheduler and the race detector, driven by a machine whose kernels are C functions. */
#include "tests/runtime/support/checks.h"
#include "tools/sim/core/access.h"
#include "tools/sim/core/approximate.h"
#include "tools/sim/core/scheduler.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { LANES = 4, WAVES = 3, THREADS = LANES * WAVES, LOCAL_BYTES = 4 * THREADS + 16 };

/* `turn` counts the times that this wave has been run. */
typedef sim_wave_status kernel(sim_wave *wave, unsigned turn, void *data);

typedef struct {
    kernel *run;
    void *data;
    unsigned groups, resident_groups;
    bool lockstep;
    sim_settings settings;
} workload;

static void start(sim_wave *wave)
{
    *(unsigned *)wave->state = 0;
}

static sim_wave_status run(sim_wave *wave, unsigned slice)
{
    const workload *work = wave->launch->kernel;
    wave->instructions = slice;
    wave->thread_instructions = 1;
    return work->run(wave, (*(unsigned *)wave->state)++, work->data);
}

static void describe(const sim_wave *wave, char *text, size_t size)
{
    snprintf(text, size, "turn %u", *(const unsigned *)wave->state);
}

static sim_fault_kind launch(workload work, uint64_t *turns)
{
    const sim_machine machine = {LANES, work.lockstep, start, run, describe};
    const sim_launch l = {.machine = &machine,
                          .kernel_name = "k",
                          .kernel = &work,
                          .groups = {work.groups, 1, 1},
                          .group_size = {THREADS, 1, 1},
                          .wave_state_bytes = sizeof(unsigned),
                          .local_bytes = LOCAL_BYTES,
                          .resident_groups = work.resident_groups};
    sim_report why = {0};
    bool sound =
        sim_run(&l, &(sim_memory){0}, &work.settings, turns ? turns : &(uint64_t){0}, &why);
    assert_int_equal(sound, why.kind == SIM_FAULT_NONE);
    return why.kind;
}

/* Order and progress -------------------------------------------------------------------------- */

static sim_wave_status note_order(sim_wave *wave, unsigned turn, void *order)
{
    *(uint64_t *)order = *(uint64_t *)order * WAVES + wave->index;
    return turn < 9 ? SIM_WAVE_AT_BARRIER : SIM_WAVE_ENDED;
}

static void the_seed_decides_the_order_of_waves(void **state)
{
    (void)state;
    uint64_t orders[3] = {0};
    for (unsigned i = 0; i < COUNT_OF(orders); i++)
        assert_int_equal(
            launch((workload){note_order, &orders[i], 1, .settings = {i / 2, 1, UINT64_MAX}}, NULL),
            SIM_FAULT_NONE);
    assert_int_equal(orders[0], orders[1]);
    assert_int_not_equal(orders[0], orders[2]);
}

static sim_wave_status wait_for_all(sim_wave *wave, unsigned turn, void *data)
{
    atomic_uint *arrived = data;
    *arrived += turn == 0;
    return *arrived == wave->launch->groups[0] * WAVES ? SIM_WAVE_ENDED : SIM_WAVE_RUNNING;
}

static void resident_groups_can_wait_for_each_other_and_no_more(void **state)
{
    (void)state;
    for (uint64_t threads = 1; threads <= 5; threads++) {
        atomic_uint fitting = 0, too_many = 0;
        assert_int_equal(
            launch((workload){wait_for_all, &fitting, 13, 13, .settings = {1, threads, UINT64_MAX}},
                   NULL),
            SIM_FAULT_NONE);
        assert_int_equal(
            launch((workload){wait_for_all, &too_many, 14, 13, .settings = {1, threads, 1 << 30}},
                   NULL),
            SIM_FAULT_ENDLESS);
    }
}

enum { MANY_GROUPS = 500 };

typedef struct {
    pthread_t caller;
    atomic_uint runs[MANY_GROUPS], elsewhere, wrongly_rounded;
} census;

/* Group 0 holds the calling thread until another thread has helped. */
static sim_wave_status take_census(sim_wave *wave, unsigned turn, void *data)
{
    census *c = data;
    c->runs[wave->group_id[0]] += turn == 0;
    c->elsewhere += !pthread_equal(pthread_self(), c->caller);
    c->wrongly_rounded += fegetround() != FE_TONEAREST;
    return wave->group_id[0] == 0 && !c->elsewhere ? SIM_WAVE_RUNNING : SIM_WAVE_ENDED;
}

static void each_group_runs_once_on_some_thread_with_default_rounding(void **state)
{
    (void)state;
    census c = {.caller = pthread_self()};
    uint64_t turns = 0;
    fesetround(FE_UPWARD);
    assert_int_equal(
        launch((workload){take_census, &c, MANY_GROUPS, 4, .settings = {1, 4, UINT64_MAX}}, &turns),
        SIM_FAULT_NONE);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    for (size_t i = 0; i < MANY_GROUPS; i++)
        assert_int_equal(c.runs[i], WAVES);
    assert_true(c.elsewhere > 0 && c.wrongly_rounded == 0 && turns >= MANY_GROUPS * WAVES);
}

/* Races, against their definition ------------------------------------------------------------- */

typedef enum { READ, WRITE, UPDATE } direction;

typedef struct {
    unsigned wave, phase; /* a barrier parts the two phases */
    direction direction;
    unsigned size;
    sim_lanes lanes;
    uint64_t addresses[LANES];
} step;

enum { STEPS = 4 };

static step random_step(uint64_t random)
{
    step s = {.wave = random % WAVES,
              .phase = random >> 8 & 1,
              .direction = (random >> 12 & 0xFF) % 3,
              .lanes = random >> 20 & 15};
    s.size = s.direction == UPDATE || random >> 24 & 3 ? 4 : 1 << (random >> 26 & 3);
    uint64_t cells = LOCAL_BYTES / s.size, first = (random >> 32 & 0xFF) % (cells - LANES);
    for (unsigned lane = 0; lane < LANES; lane++)
        s.addresses[lane] =
            s.size * (random >> 40 & 1 ? first + lane : sim_hash(random + lane) % cells);
    return s;
}

static bool steps_race(const step *a, const step *b, bool lockstep)
{
    bool harmless = a->direction == b->direction && a->direction != WRITE;
    if (a->phase != b->phase || harmless || (lockstep && a->wave == b->wave))
        return false;
    SIM_FOR_EACH_LANE(i, a->lanes)
    SIM_FOR_EACH_LANE(k, b->lanes)
    if ((a->wave != b->wave || i != k) && a->addresses[i] < b->addresses[k] + b->size &&
        b->addresses[k] < a->addresses[i] + a->size)
        return true;
    return false;
}

static sim_wave_status take_steps(sim_wave *wave, unsigned turn, void *steps)
{
    for (const step *s = steps; s < (const step *)steps + STEPS; s++) {
        if (s->wave != wave->index || s->phase != turn)
            continue;
        uint32_t values[LANES] = {0}, *words[] = {values, values};
        uint64_t operands[LANES] = {0}, old[LANES];
        sim_lanes unwritten[2] = {0};
        sim_access access = {SIM_LOCAL, s->lanes, s->addresses, s->size, s->size, false};
        if (!(s->direction == READ ? sim_load(wave, &access, words, unwritten)
              : s->direction == WRITE
                  ? sim_store(wave, &access, (const uint32_t *const *)words, unwritten)
                  : sim_update(wave, &access, &(sim_atomic){sim_atomic_add, operands, .old = old})))
            return SIM_WAVE_FAILED;
    }
    return turn == 0 ? SIM_WAVE_AT_BARRIER : SIM_WAVE_ENDED;
}

static void just_the_programs_that_race_fail(void **state)
{
    (void)state;
    enum { PROGRAMS = 40000 };
    unsigned racing = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        step steps[STEPS];
        bool lockstep = seed % 2, races = false;
        for (size_t i = 0; i < STEPS; i++) {
            steps[i] = random_step(sim_hash(seed * STEPS + i));
            for (size_t k = 0; k <= i; k++)
                races |= steps_race(&steps[k], &steps[i], lockstep);
        }
        racing += races;
        sim_fault_kind found =
            launch((workload){take_steps, steps, 2, 1, lockstep, {seed, 1, UINT64_MAX}}, NULL);
        if (found != (races ? SIM_FAULT_RACE : SIM_FAULT_NONE))
            fail_msg("program %d %s, but gave fault %d", (int)seed, races ? "races" : "is sound",
                     found);
    }
    assert_in_range(racing, PROGRAMS / 10, PROGRAMS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_decides_the_order_of_waves),
        cmocka_unit_test(resident_groups_can_wait_for_each_other_and_no_more),
        cmocka_unit_test(each_group_runs_once_on_some_thread_with_default_rounding),
        cmocka_unit_test(just_the_programs_that_race_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
