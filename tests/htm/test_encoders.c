/* The encoders and the likelihood, from specs, with no device. */
#include "gen/htm/htm.h"
#include "runtime/htm/encoders.h"
#include "runtime/htm/likelihood.h"
#include "tests/runtime/support/checks.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WORDS = 16, HOUR = 3600, DAY = 24 * HOUR, MONDAY = 1397433600 };

typedef struct {
    uint32_t words[WORDS];
} code;

static struct {
    kgen_bundle *bundle;
    encoder_set set;
    encoder_state states[MOST_ENCODERS];
    bool outside;
    likelihood_settings settings;
} now;

static int forget(void **unused)
{
    (void)unused;
    kgen_bundle_close(now.bundle);
    memset(&now, 0, sizeof now);
    return 0;
}

static void use(const char *encoders, const char *anomaly)
{
    forget(NULL);
    job j = {0};
    const char *text =
        job_format(&j, "{family: htm, encoders: {x: {%s}}, anomaly: {%s}}", encoders, anomaly);
    const spec *s = spec_read(&j, (const gen_family *[]){&htm_generator, NULL}, "test.yaml",
                              (kgen_bytes){text, strlen(text)}, NULL, 0);
    assert_non_null(s);
    now.bundle = bundle_of(&(kgen_manifest){"test", "htm", "test", s->parameters,
                                            .parameter_count = s->parameter_count});
    job_finish(&j);
    OK(encoders_read, now.bundle, 1, &now.set);
    OK(likelihood_read, now.bundle, &now.settings);
}

static code encode(double value)
{
    code c = {{0}};
    now.outside = encoders_encode(&now.set, now.states, &value, c.words);
    return c;
}

static int overlap(code a, code b)
{
    int count = 0;
    for (int i = 0; i < WORDS; i++)
        count += __builtin_popcount(a.words[i] & b.words[i]);
    return count;
}

static int shared(double a, double b)
{
    code first = encode(a);
    return overlap(first, encode(b));
}

static void rdse_keeps_neighbours_near_and_others_apart(void **unused)
{
    (void)unused;
    use("rdse: {resolution: 1}", "");
    int by_chance = 0;
    for (int bucket = -300; bucket < 300; bucket++) {
        assert_int_equal(shared(bucket, bucket + 0.99), 21);
        for (int distance = 1; distance < 21; distance += 4)
            assert_in_range(shared(bucket, bucket + distance), 21 - distance, 21);
        by_chance += shared(bucket * 50, bucket * 50 + 1e6);
    }
    assert_in_range(by_chance, 560, 760); /* 600 * 21 * 21 / 400 = 662, and its deviation 25 */
}

static void rdse_aliases_no_extremes(void **unused)
{
    (void)unused;
    use("rdse: {resolution: 1}", "");
    const double values[] = {0,     0x1p32, 0x1p53, 0x1p64,  1e30,
                             1e299, 1e300,  -1e300, DBL_MAX, -DBL_MAX};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        for (size_t k = 0; k <= i; k++)
            assert_in_range(shared(values[i], values[k]), i == k ? 21 : 0, i == k ? 21 : 7);
    assert_int_equal(shared(-0.9, 0.9), 20);
}

static void auto_follows_the_first_rows_only(void **unused)
{
    (void)unused;
    use("rdse: {buckets: 10, auto_rows: 3}", "");
    const double values[] = {5, 5, 5, 5, 15, 19, 45, 1000}, widths[] = {0, 0, 0, 0, 1, 1, 4, 4};
    code first = encode(5);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        encode(values[i]);
        assert_true(now.states[0].resolution == widths[i]);
    }
    assert_int_equal(overlap(first, encode(5)), 21);
}

static void the_range_rule_has_a_margin(void **unused)
{
    (void)unused;
    use("rdse: {}", "");
    const double values[] = {0, 0, 100, 104.9, 110.2, 50, -5.5, -11.4};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        encode(values[i]);
        assert_int_equal(now.outside, i == 4 || i == 7);
    }
}

static void runs_of_bits_lie_where_they_should(void **unused)
{
    (void)unused;
    static const char
        plain[] = "scalar: {minimum: -5, maximum: 5, resolution: 1, active_bits: 3}",
        ring[] = "scalar: {minimum: 0, maximum: 360, radius: 90, active_bits: 2, periodic: true}",
        hours[] = "time_of_day: {active_bits: 2, radius: 2, utc_offset: -1}",
        days[] = "day_of_week: {active_bits: 2}, weekend: {active_bits: 1}",
        names[] = "category: {active_bits: 2, values: [a, b]}";
    static const struct {
        const char *encoders;
        double value;
        uint32_t size, bits;
    } cases[] = {{plain, -5, 13, 7},
                 {plain, -1e308, 13, 7},
                 {plain, 0.6, 13, 7 << 6},
                 {plain, 99, 13, 7 << 10},
                 {ring, 45, 8, 3 << 1},
                 {ring, -45, 8, 0x81},
                 {ring, 719, 8, 3},
                 {hours, MONDAY + 4 * HOUR - 1, 24, 3 << 2},
                 {hours, MONDAY + 4 * HOUR, 24, 3 << 3},
                 {hours, -DAY, 24, 1 << 23 | 1},
                 {days, MONDAY, 16, 3 | 1 << 14},
                 {days, MONDAY + 5 * DAY - 1, 16, 3 << 8 | 1 << 14},
                 {days, MONDAY + 5 * DAY, 16, 3 << 10 | 1 << 15},
                 {days, -4 * DAY, 16, 3 << 12 | 1 << 15},
                 {names, 2, 6, 3 << 4},
                 {names, 9, 6, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        use(cases[i].encoders, "");
        assert_int_equal(now.set.bits, cases[i].size);
        assert_int_equal(encode(cases[i].value).words[0], cases[i].bits);
    }
    assert_true(encoder_category(now.set.items, "b") == 2 &&
                encoder_category(now.set.items, "c") == 0);
    use("category: {}", "");
    assert_in_range(
        shared(encoder_category(now.set.items, "1"), encoder_category(now.set.items, "2")), 0, 7);
}

#define PLAIN \
    "learning_period: 5, estimation_samples: 100, historic_window_size: 1e9, averaging_window: 1"

/* Raw scores of mean 0.2 and deviation 0.1. */
static likelihood_state warmed_up(void)
{
    likelihood_state state = {0};
    for (int row = 0; row < 105; row++) {
        kgen_htm_score score = likelihood_score(&now.settings, &state,
                                                row < 5   ? 1
                                                : row % 2 ? 0.1f
                                                          : 0.3f,
                                                true);
        assert_true(score.status == KGEN_HTM_ROW_WARMUP && score.anomaly == 0);
    }
    return state;
}

static void the_score_is_the_logarithm_of_the_normal_tail(void **unused)
{
    (void)unused;
    use("rdse: {}", PLAIN ", quiet_period: 0, range_rule: false");
    likelihood_state state = warmed_up();
    for (int step = 0; step <= 40; step++) {
        double raw = step / 40.0, tail = erfc((raw - 0.2) / 0.1 / sqrt(2)) / 2;
        kgen_htm_score score = likelihood_score(&now.settings, &state, (float)raw, true);
        assert_int_equal(score.status, KGEN_HTM_ROW_OK);
        assert_float_equal(score.anomaly, fmin(-log10(tail) / 10, 1), 1e-5);
    }
}

static void an_incident_alarms_once_and_again_if_it_leaves_the_range(void **unused)
{
    (void)unused;
    use("rdse: {}", PLAIN ", quiet_period: 2");
    likelihood_state state = warmed_up();
    /* m: an average that would alarm; R: a value outside the range. */
    const char rows[] = ".m.m.mRR..m..R", alarms[] = ".x....x...x..x";
    for (size_t i = 0; rows[i]; i++) {
        kgen_htm_score score =
            likelihood_score(&now.settings, &state, rows[i] == 'm' ? 0.7f : 0.2f, rows[i] == 'R');
        assert_int_equal(score.anomaly >= KGEN_HTM_ALARM, alarms[i] == 'x');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rdse_keeps_neighbours_near_and_others_apart),
        cmocka_unit_test(rdse_aliases_no_extremes),
        cmocka_unit_test(auto_follows_the_first_rows_only),
        cmocka_unit_test(the_range_rule_has_a_margin),
        cmocka_unit_test(runs_of_bits_lie_where_they_should),
        cmocka_unit_test(the_score_is_the_logarithm_of_the_normal_tail),
        cmocka_unit_test(an_incident_alarms_once_and_again_if_it_leaves_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
