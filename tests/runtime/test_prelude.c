/* The prelude's built-in functions and strict arithmetic give the host's bits on every device. */
#include "prelude.kgen.h"
#include "tests/runtime/support/checks.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { ITEMS = 4096, GROUP = 64, REAL_RESULTS = 9, ATOMIC_WORDS = 12 };

static const kgen_grid all_items = {{ITEMS / GROUP}, {GROUP}};

static uint64_t random_bits(size_t index)
{
    return XXH64(&index, sizeof index, 1);
}

static void work_items_know_their_place(void **state)
{
    rig *r = *state;
    const kgen_grid grid = {{3, 2, 5}, {7, 4, 2}};
    static uint32_t found[3 * 7 * 2 * 4 * 5 * 2][3][4];
    kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
    OK(prelude_places, r->program, r->stream, grid, out);
    rig_read(r, out, found);
    for (uint32_t item = 0; item < COUNT_OF(found); item++)
        for (uint32_t axis = 0, rest = item; axis < 3; axis++) {
            uint32_t size = grid.group_size[axis], groups = grid.groups[axis];
            const uint32_t wanted[] = {rest % size, rest / size % groups, size, groups};
            assert_memory_equal(found[item][axis], wanted, sizeof wanted);
            rest /= size * groups;
        }
}

/* Operands: every triple of special values; then any bits; then sums that cancel, where fusing
 * shows. */
#define TEST_REALS(type, kernel, LIMITS)                                                           \
    static void kernel##_have_the_hosts_bits(void **state)                                         \
    {                                                                                              \
        const type special[] = {0,                                                                 \
                                -(type)0,                                                          \
                                1,                                                                 \
                                -0.5,                                                              \
                                2.5,                                                               \
                                -3.5,                                                              \
                                INFINITY,                                                          \
                                NAN,                                                               \
                                LIMITS##_MAX,                                                      \
                                LIMITS##_MIN,                                                      \
                                LIMITS##_TRUE_MIN};                                                \
        const size_t n = COUNT_OF(special), strides[] = {1, n, n * n};                             \
        static type in[ITEMS][3], found[ITEMS][REAL_RESULTS];                                      \
        for (size_t i = 0; i < ITEMS; i++)                                                         \
            for (size_t k = 0; k < 3; k++) {                                                       \
                uint64_t bits = random_bits(3 * i + k);                                            \
                if (i < n * n * n)                                                                 \
                    in[i][k] = special[i / strides[k] % n];                                        \
                else if (i % 2)                                                                    \
                    memcpy(&in[i][k], &bits, sizeof(type));                                        \
                else                                                                               \
                    in[i][k] = k < 2 ? (type)(int64_t)bits / 0x1p58f : -in[i][0] * in[i][1];       \
            }                                                                                      \
        rig *r = *state;                                                                           \
        kgen_buffer *out = rig_buffer(r, NULL, sizeof found);                                      \
        OK(prelude_##kernel, r->program, r->stream, all_items, rig_buffer(r, in, sizeof in), out); \
        rig_read(r, out, found);                                                                   \
        for (size_t i = 0; i < ITEMS; i++) {                                                       \
            type a = in[i][0], b = in[i][1], c = in[i][2];                                         \
            const type wanted[] = {a * b + c, fma(a, b, c), a / b,                                 \
                                   sqrt(a),   floor(a),     ceil(a),                               \
                                   trunc(a),  rint(a),      a == b ? INFINITY : fabs(a)};          \
            for (size_t k = 0; k < REAL_RESULTS; k++)                                              \
                if (!same_real(found[i][k], wanted[k]))                                            \
                    fail_msg("result %zu of %a, %a, %a is %a, not %a", k, a, b, c, found[i][k],    \
                             wanted[k]);                                                           \
        }                                                                                          \
    }

static bool same_real(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

TEST_REALS(float, floats, FLT)
TEST_REALS(double, doubles, DBL)

static float half_value(int bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? ldexpf((float)fraction, -24)
                                 : ldexpf((float)(1024 + fraction), exponent - 25);
    return bits >> 15 ? -size : size;
}

static double nearest_half(double x)
{
    double step = isfinite(x) && fabs(x) > 0x1p-14 ? ldexp(1.0, ilogb(x) - 10) : 0x1p-24;
    double rounded = rint(x / step) * step;
    return fabs(rounded) > 65504 ? rounded * INFINITY : rounded;
}

/* Every half, times factors that give ties, products just beside ties, and negative zeros. */
static void halves_round_to_nearest_even(void **state)
{
    enum { HALVES = 1 << 16 };
    const float factors[] = {1, 0.5f, 1.5f, -0.0f, 0x1p-11f, 1 + 0x1p-11f, 0x1.002002p0f};
    static float in[HALVES], found[HALVES][4];
    for (size_t i = 0; i < HALVES; i++)
        in[i] = i % 3 ? factors[i % COUNT_OF(factors)] : (float)(int32_t)random_bits(i) / 0x1p30f;
    rig *r = *state;
    kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
    OK(prelude_halves, r->program, r->stream, ((kgen_grid){{HALVES / GROUP}, {GROUP}}),
       rig_buffer(r, in, sizeof in), out);
    rig_read(r, out, found);
    for (unsigned i = 0; i < HALVES; i++) {
        const float x = half_value((int)i);
        assert_true(same_real(found[i][0], x));
        assert_true(same_real(found[i][1], half_value(i ^ 1) * in[i]));
        assert_true(same_real(half_value(found[i][2]), nearest_half(x * in[i])));
        assert_true(same_real(half_value(found[i][3]), nearest_half(fma(x, in[i], x))));
    }
}

/* The integer of that width and sign which the low bits spell. */
static __int128 integer_of(uint64_t bits, int width, bool is_signed)
{
    __int128 range = (__int128)1 << width, value = bits % range;
    return is_signed && value >= range / 2 ? value - range : value;
}

static void integers_have_the_hosts_bits(void **state)
{
    rig *r = *state;
    static uint64_t in[ITEMS][2], found[ITEMS][4][4];
    for (size_t i = 0; i < ITEMS; i++) {
        in[i][0] = i < 2 ? -i : random_bits(2 * i) >> (i % 2 ? 0 : i / 2 % 64);
        in[i][1] = random_bits(2 * i + 1);
    }
    kgen_buffer *out = rig_buffer(r, NULL, sizeof found);
    OK(prelude_integers, r->program, r->stream, all_items, rig_buffer(r, in, sizeof in), out);
    rig_read(r, out, found);
    for (size_t i = 0; i < ITEMS; i++)
        for (int type = 0; type < 4; type++) {
            int width = type < 2 ? 32 : 64, zeros = 0;
            __int128 a = integer_of(in[i][0], width, type % 2 == 0);
            __int128 b = integer_of(in[i][1], width, type % 2 == 0);
            while (zeros < width && !(in[i][0] >> (width - 1 - zeros) & 1))
                zeros++;
            assert_int_equal(found[i][type][0], a < b ? a : b);
            assert_int_equal(found[i][type][1], a < b ? b : a);
            assert_int_equal(found[i][type][2],
                             zeros + 256 * __builtin_popcountll(in[i][0] << (64 - width)));
            assert_int_equal(found[i][type][3], (unsigned __int128)a * b >> width);
        }
}

static void atomics_lose_no_update(void **state)
{
    rig *r = *state;
    enum { START = 100, COUNT = 96 };
    int32_t words[2][ATOMIC_WORDS], sum = 0, mixed = START;
    for (size_t k = 0; k < ATOMIC_WORDS; k++)
        words[0][k] = words[1][k] = k == 4 ? -1 : START;
    for (int item = 0; item < COUNT; item++) {
        sum += 2 * item - 21;
        mixed ^= 2 * item - 21;
    }
    kgen_buffer *buffers[] = {rig_buffer(r, words, sizeof words),
                              rig_buffer(r, words, sizeof words)};
    OK(prelude_atomics, r->program, r->stream, ((kgen_grid){{1}, {COUNT}}), buffers[0], buffers[1]);
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        const int32_t least = is_signed ? -21 : 1, most = is_signed ? 2 * (COUNT - 1) - 21 : -1;
        const int32_t replaced = 3 * START + (COUNT - 1) * (5 + 3);
        const int32_t wanted[] = {START + sum, START - sum,   least,         most,     1, -1,
                                  mixed,       START + COUNT, START - COUNT, replaced, 5, 3};
        rig_read(r, buffers[is_signed], words);
        assert_memory_equal(words[0], wanted, sizeof wanted);
        assert_memory_equal(words[1], wanted, sizeof wanted);
    }
}

static void wide_atomics_keep_the_upper_half(void **state)
{
    rig *r = *state;
    const uint64_t count = 96, half = 1ull << 32, found = (5 + 7 * (count - 1)) * half;
    const uint64_t wanted[] = {count * (half - 1), 7 * half, found, found};
    uint64_t words[] = {0, 5 * half, 0, 0};
    kgen_buffer *buffer = rig_buffer(r, words, sizeof words);
    OK(prelude_wide_atomics, r->program, r->stream, ((kgen_grid){{1}, {count}}), buffer);
    rig_read(r, buffer, words);
    assert_memory_equal(words, wanted, sizeof wanted);
}

static int set_up(void **state)
{
    return rig_set_up(state, prelude_bundle);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(work_items_know_their_place, rig_drop_buffers),
        cmocka_unit_test_teardown(floats_have_the_hosts_bits, rig_drop_buffers),
        cmocka_unit_test_teardown(doubles_have_the_hosts_bits, rig_drop_buffers),
        cmocka_unit_test_teardown(halves_round_to_nearest_even, rig_drop_buffers),
        cmocka_unit_test_teardown(integers_have_the_hosts_bits, rig_drop_buffers),
        cmocka_unit_test_teardown(atomics_lose_no_update, rig_drop_buffers),
        cmocka_unit_test_teardown(wide_atomics_keep_the_upper_half, rig_drop_buffers),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
