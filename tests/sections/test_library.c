/* <kgen/sections.h> as an application uses it, on every device. */
#include "sections.kgen.h"
#include "tests/runtime/support/checks.h"

#include <kgen/sections.h>

#include <stdlib.h>

#define LIST(...) ((const uint32_t[]){__VA_ARGS__})

/* Two sentences: 7 8 9 in a chain, and 7 8. */
static const uint32_t words[] = {7, 8, 9, 7, 8}, word_starts[] = {0, 3, 5};
static const uint32_t links[] = {0, 1, 2, 1, 1, 0}, link_starts[] = {0, 2, 3};
static const kgen_sections_batch sound = {2, 5, 3,
                                          .arrays = {words, word_starts, links, link_starts}};

static kgen_sections *counter_on(const rig *r)
{
    kgen_sections *counter;
    OK(kgen_sections_create, r->stream, r->program, NULL, &counter);
    return counter;
}

static void expect_sound_times(kgen_sections *counter, uint64_t times)
{
    kgen_section wanted[] = {{9, 7, 1, LIST(8 | KGEN_SECTIONS_RIGHT)},
                             {9, 8, 2, LIST(9 | KGEN_SECTIONS_RIGHT, 7)},
                             {9, 7, 1, LIST(8)},
                             {9, 7, 0, NULL}};
    const uint64_t due[] = {2 * times, times, 0, 0};
    OK(kgen_sections_look_up, counter, wanted, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_int_equal(wanted[i].count, due[i]);
    kgen_section *all;
    size_t count;
    uint64_t total = 0;
    OK(kgen_sections_export, counter, &all, &count);
    for (size_t i = 0; i < count; i++)
        total += all[i].count;
    free(all);
    assert_int_equal(count, times ? 4 : 0);
    assert_int_equal(total, 5 * times);
    assert_int_equal(kgen_sections_describe(counter).total, total);
    assert_int_equal(kgen_sections_describe(counter).distinct, count);
}

static void counts_arrays_on_either_side_and_clears(void **state)
{
    rig *r = *state;
    kgen_sections *counter = counter_on(r);
    expect_sound_times(counter, 0);
    OK(kgen_sections_add, counter, &(kgen_sections_batch){0});
    OK(kgen_sections_add, counter,
       (&(kgen_sections_batch){1, 0, 0, .arrays = {NULL, LIST(0, 0), NULL, LIST(0, 0)}}));
    OK(kgen_sections_merge, counter, NULL, 0);
    expect_sound_times(counter, 0);

    kgen_sections_batch mixed = sound;
    mixed.arrays[KGEN_SECTIONS_LINKS] = NULL;
    mixed.buffers[KGEN_SECTIONS_LINKS] = rig_buffer(r, links, sizeof links);
    OK(kgen_sections_add, counter, &sound);
    OK(kgen_sections_add, counter, &mixed);
    expect_sound_times(counter, 2);
    OK(kgen_sections_clear, counter);
    expect_sound_times(counter, 0);
    OK(kgen_sections_add, counter, &sound);
    expect_sound_times(counter, 1);
    kgen_sections_destroy(counter);
}

static void a_bad_batch_is_named_and_counts_nothing(void **state)
{
    rig *r = *state;
    const struct {
        kgen_sections_array array;
        const uint32_t *contents;
        const char *message;
    } faults[] = {
        {KGEN_SECTIONS_WORDS, LIST(7, 8, 9, 1u << 31, 8), "word 3 of the batch is 2^31"},
        {KGEN_SECTIONS_WORDS, NULL, "lacks its 20 bytes of words"},
        {KGEN_SECTIONS_LINKS, LIST(0, 1, 2, 3, 2, 0), "link 1 of the batch leaves"},
        {KGEN_SECTIONS_WORD_STARTS, LIST(1, 3, 5), "sentence 0 of the batch"},
        {KGEN_SECTIONS_WORD_STARTS, LIST(0, 4000000000, 5), "sentence 0 of the batch"},
        {KGEN_SECTIONS_WORD_STARTS, LIST(0, 9, 5), "sentence 1 of the batch"},
        {KGEN_SECTIONS_LINK_STARTS, LIST(0, 2, 4000000000), "sentence 1 of the batch"},
        {KGEN_SECTIONS_LINK_STARTS, LIST(0, 2, 2), "sentence 1 of the batch"},
    };
    kgen_sections *counter = counter_on(r);
    OK(kgen_sections_add, counter, &sound);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        kgen_sections_batch batch = sound;
        batch.arrays[faults[i].array] = faults[i].contents;
        FAILS(ARGUMENT, faults[i].message, kgen_sections_add, counter, &batch);
    }
    static const uint32_t many[KGEN_SECTIONS_MOST_SENTENCE_WORDS + 1];
    FAILS(ARGUMENT, "over 65536 words", kgen_sections_add, counter,
          (&(kgen_sections_batch){1, COUNT_OF(many), 0,
                                  .arrays = {many, LIST(0, COUNT_OF(many)), NULL, LIST(0, 0)}}));
    kgen_sections_batch cut = sound;
    cut.buffers[KGEN_SECTIONS_LINKS] = rig_buffer(r, links, sizeof links - 4);
    FAILS(ARGUMENT, "24 bytes of links", kgen_sections_add, counter, &cut);
    cut.word_count = KGEN_SECTIONS_MOST_WORDS + 1;
    FAILS(ARGUMENT, "divide it", kgen_sections_add, counter, &cut);
    FAILS(ARGUMENT, "no sentence", kgen_sections_add, counter,
          &(kgen_sections_batch){.word_count = 1});
    expect_sound_times(counter, 1);
    kgen_sections_destroy(counter);
}

static void counts_never_wrap(void **state)
{
    kgen_sections *counter = counter_on(*state);
    kgen_section huge[] = {{INT64_MAX - 4, 1, 1, LIST(2)}, {5, 1, 1, LIST(2)}, {0, 1, 1, LIST(2)}};
    FAILS(ARGUMENT, "more than 2^63", kgen_sections_merge, counter, huge, 2);
    FAILS(ARGUMENT, "section 1 needs a count", kgen_sections_merge, counter, huge + 1, 2);
    OK(kgen_sections_merge, counter, huge, 1);
    FAILS(ARGUMENT, "more than 2^63", kgen_sections_add, counter, &sound);
    OK(kgen_sections_look_up, counter, huge + 1, 1);
    assert_int_equal(huge[1].count, INT64_MAX - 4);
    assert_int_equal(kgen_sections_describe(counter).distinct, 1);
    kgen_sections_destroy(counter);
}

/* Whichever allocation meets the limit, the batches before it stand. */
static void any_limit_loses_nothing(void **state)
{
    rig *r = *state;
    size_t outcomes[2] = {0};
    kgen_sections *counter = counter_on(r);
    OK(kgen_sections_add, counter, &sound);
    uint64_t needed = kgen_sections_describe(counter).peak_device_bytes;
    kgen_sections_destroy(counter);
    for (uint64_t limit = needed - 160; limit < needed + 640; limit += 32) {
        OK(kgen_sections_create, r->stream, r->program,
           &(kgen_sections_config){.max_device_bytes = limit}, &counter);
        uint64_t times = 0, total = 0;
        while (times < 3 && kgen_sections_add(counter, &sound, &last_error) == KGEN_OK)
            times++;
        assert_true(times == 3 || last_error.status == KGEN_ERROR_MEMORY);
        kgen_section *all;
        size_t count;
        OK(kgen_sections_export, counter, &all, &count);
        while (count > 0)
            total += all[--count].count;
        free(all);
        assert_int_equal(total, 5 * times);
        assert_true(kgen_sections_describe(counter).peak_device_bytes <= limit);
        outcomes[times == 3] += times > 0;
        kgen_sections_destroy(counter);
    }
    assert_true(outcomes[false] > 0 && outcomes[true] > 0);
}

static int set_up(void **state)
{
    return rig_set_up(state, sections_bundle);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(counts_arrays_on_either_side_and_clears, rig_drop_buffers),
        cmocka_unit_test_teardown(a_bad_batch_is_named_and_counts_nothing, rig_drop_buffers),
        cmocka_unit_test(counts_never_wrap),
        cmocka_unit_test(any_limit_loses_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
