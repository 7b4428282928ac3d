/* <kgen/htm_detector.h> as an application uses it, on the default device. */
#include "small.kgen.h"
#include "tests/runtime/support/checks.h"

#include <kgen/htm_detector.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 120, FIELDS = 2, COLUMN_WORDS = 4, ACTIVE_COLUMNS = 8 };

static int set_up(void **state)
{
    return rig_set_up(state, small_bundle);
}

static kgen_htm_detector *create(const rig *r)
{
    kgen_htm_detector *d;
    OK(kgen_htm_detector_create, r->program, r->stream, NULL, &d);
    OK(kgen_htm_detector_add_streams, d, 2);
    return d;
}

static void predicts_the_columns_of_each_streams_next_row(void **state)
{
    kgen_htm_detector *d = create(*state);
    size_t count;
    const kgen_htm_field *fields = kgen_htm_detector_fields(d, &count);
    assert_true(count == FIELDS && fields[0].kind == KGEN_HTM_NUMBER &&
                fields[1].kind == KGEN_HTM_TIME);
    double values[ROWS][FIELDS] = {{0}};
    uint32_t streams[ROWS], predicted[ROWS][COLUMN_WORDS];
    kgen_htm_score scores[ROWS];
    for (int row = 0; row < ROWS; row++) {
        streams[row] = row % 2;
        values[row][0] = row == ROWS - 1 ? NAN : (double)(row % 6);
    }
    OK(kgen_htm_detector_score, d, (kgen_htm_rows){ROWS, streams, *values, scores, *predicted});
    int counts[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        for (int word = 0; word < COLUMN_WORDS; word++)
            counts[row] += __builtin_popcount(predicted[row][word]);
    for (int row = 2; row < ROWS - 1; row++)
        assert_true((1 - scores[row].raw) * ACTIVE_COLUMNS <= (float)counts[row - 2]);
    assert_true(counts[0] == 0 && counts[ROWS - 2] >= ACTIVE_COLUMNS && scores[ROWS - 2].raw == 0);
    assert_true(scores[ROWS - 1].status == KGEN_HTM_ROW_MISSING && counts[ROWS - 1] == 0);
    kgen_htm_detector_destroy(d);
}

static void a_refused_call_changes_nothing(void **state)
{
    kgen_htm_detector *d = create(*state);
    double values[2 * FIELDS] = {1, 0, 2, 60};
    kgen_htm_score scores[2];
    void *before, *after;
    size_t size, size_after;
    OK(kgen_htm_detector_score, d, (kgen_htm_rows){2, NULL, values, .scores = scores});
    OK(kgen_htm_detector_save, d, 0, &before, &size);
    FAILS(ARGUMENT, "no stream 2", kgen_htm_detector_score, d,
          (kgen_htm_rows){2, (uint32_t[]){0, 2}, values, .scores = scores});
    FAILS(ARGUMENT, "whole_input", kgen_htm_detector_set_range, d, 0, 0, 0, 1);
    OK(kgen_htm_detector_save, d, 1, &after, &size_after);
    for (size_t at = 0; at < size_after; at += 37) {
        FAILS(ARGUMENT, "", kgen_htm_detector_load, d, 0, (kgen_bytes){after, at});
        ((char *)after)[at] ^= 1;
        FAILS(ARGUMENT, "", kgen_htm_detector_load, d, 0, (kgen_bytes){after, size_after});
        ((char *)after)[at] ^= 1;
    }
    free(after);
    OK(kgen_htm_detector_save, d, 0, &after, &size_after);
    assert_true(size == size_after && memcmp(before, after, size) == 0);
    free(before);
    free(after);
    kgen_htm_detector_destroy(d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predicts_the_columns_of_each_streams_next_row),
        cmocka_unit_test(a_refused_call_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}
