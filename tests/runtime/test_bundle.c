/* Opening bundles: a stored one, and every kind of damage to it. */
#include "runtime/core/bundle_format.h"
#include "tests/runtime/support/probe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MUTATIONS = 20000 };

/* A copy of the stored bundle that a test may change. */
static union {
    bundle_header header;
    unsigned char bytes[1 << 16];
} copy;

static kgen_bytes fresh_copy(void)
{
    kgen_bytes stored = stored_probe();
    assert_in_range(stored.size, 1, sizeof copy - 1);
    return (kgen_bytes){memcpy(copy.bytes, stored.data, stored.size), stored.size};
}

static kgen_bytes repaired(size_t size)
{
    copy.header.size = (uint32_t)size;
    copy.header.checksum = XXH64(copy.bytes + BUNDLE_CHECKED_FROM, size - BUNDLE_CHECKED_FROM, 0);
    return (kgen_bytes){copy.bytes, size};
}

static void expect_refusal(kgen_bytes bytes, const char *words)
{
    kgen_bundle *bundle;
    FAILS(BUNDLE, words, kgen_bundle_open, bytes, &bundle);
    assert_null(bundle);
    assert_non_null(strchr(last_error.message, '\n'));
}

static void reads_the_parameters_of_format_1(void **state)
{
    (void)state;
    kgen_bundle *bundle;
    OK(kgen_bundle_open, stored_probe(), &bundle);
    const kgen_parameter *size = kgen_bundle_parameter(bundle, "size", KGEN_PARAMETER_INTEGERS, 2);
    const kgen_parameter *words = kgen_bundle_parameter(bundle, "words", KGEN_PARAMETER_TEXTS, 3);
    assert_true(size->integers[0] == -3 && size->integers[1] == INT64_MAX && !size->compiled);
    assert_true(words->compiled);
    assert_string_equal(words->texts[1], "");
    assert_string_equal(words->texts[2], "drei ü");
    assert_true(
        kgen_bundle_parameter(bundle, "fluid.viscosity", KGEN_PARAMETER_REALS, 1)->reals[0] == 0.1);
    assert_int_equal(kgen_bundle_parameter(bundle, "empty", KGEN_PARAMETER_REALS, 0)->count, 0);
    assert_null(kgen_bundle_parameter(bundle, "size", KGEN_PARAMETER_INTEGERS, 3));
    assert_null(kgen_bundle_parameter(bundle, "size", KGEN_PARAMETER_REALS, 1));
    assert_null(kgen_bundle_parameter(bundle, "absent", KGEN_PARAMETER_REALS, 0));
    kgen_bundle_close(bundle);
}

static void reads_the_tables_of_format_1(void **state)
{
    (void)state;
    kgen_bundle *bundle;
    OK(kgen_bundle_open, stored_probe(), &bundle);
    const kgen_manifest *m = kgen_bundle_manifest(bundle);
    assert_string_equal(m->name, "probe");
    assert_string_equal(m->family, "test");
    assert_string_equal(m->generator, "kgen 0.1.0");
    assert_true(m->schedule_count == 3 && m->kernel_count == 6 && m->artefact_count == 3);
    assert_int_equal(m->schedules[0].local_bytes, UINT32_MAX);
    assert_int_equal(m->schedules[2].suits, KGEN_CLASS_CPU);
    assert_int_equal(kgen_schedule_macro(&m->schedules[2], "SIGNED", 0), -5);
    assert_int_equal(kgen_schedule_macro(&m->schedules[1], "SIGNED", 9), 9);
    const kgen_kernel_info *add = &m->kernels[1];
    assert_string_equal(add->schedule, "gpu");
    assert_true(add->group_size[0] == 512 && add->groups_per_unit == 2 && add->argument_count == 4);
    assert_string_equal(add->arguments[0].name, "in");
    assert_int_equal(add->arguments[0].passing, KGEN_PASS_INPUT);
    assert_string_equal(m->artefacts[2].target, "gfx942");
    assert_int_equal(m->artefacts[2].least_driver, 50600000);
    assert_memory_equal(m->artefacts[2].code.data, "\177ELF", 4);
    kgen_bundle_close(bundle);
}

static void refuses_every_truncation(void **state)
{
    (void)state;
    size_t whole = fresh_copy().size;
    expect_refusal((kgen_bytes){NULL, 0}, "not a kgen bundle");
    for (size_t size = 1; size < whole; size++)
        expect_refusal((kgen_bytes){copy.bytes, size}, "truncated");
    for (size_t size = offsetof(bundle_header, name); size < whole; size++)
        expect_refusal(repaired(size), "damaged");
}

static void refuses_a_changed_bit_in_any_byte(void **state)
{
    (void)state;
    kgen_bytes bytes = fresh_copy();
    for (size_t i = 0; i < bytes.size; i++) {
        copy.bytes[i] ^= 1 << i % 8;
        expect_refusal(bytes, "");
        copy.bytes[i] ^= 1 << i % 8;
    }
}

static void names_the_cause(void **state)
{
    (void)state;
    size_t size = fresh_copy().size;
    expect_refusal((kgen_bytes){"family: lbm\n", 12}, "not a kgen bundle");
    expect_refusal((kgen_bytes){copy.bytes, size + 1}, "longer than its header says");
    copy.header.version = BUNDLE_VERSION + 1;
    expect_refusal((kgen_bytes){copy.bytes, size}, "checksum does not match");
    expect_refusal(repaired(size), "newer than*\nupgrade kgen");
    fresh_copy();
    memmove(copy.bytes + 4, copy.bytes + 5, size - 5);
    expect_refusal((kgen_bytes){copy.bytes, size - 1}, "copied as text");
    /* A macro's name reaches an OpenCL compiler's options. */
    fresh_copy();
    memcpy(memmem(copy.bytes, size, "SIGNED", 6), "A -I.B", 6);
    expect_refusal(repaired(size), "a name is not letters");
}

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

/* Mostly a place among the tables, since most bytes are code, which opening does not read. */
static size_t random_place(uint64_t *seed, size_t size)
{
    bundle_header header;
    memcpy(&header, stored_probe().data, sizeof header);
    bundle_span artefacts = header.artefacts, kernels = header.kernels;
    size_t tables_end = kernels.offset + kernels.count * sizeof(bundle_kernel);
    size_t choice = next_random(seed) % 8, at = next_random(seed);
    if (choice == 0)
        return at % size;
    return choice == 1 ? artefacts.offset + at % (size - artefacts.offset) : at % tables_end;
}

/* Writing a manifest again reads all that it points to, under the sanitizers' eyes. */
static void opens_or_refuses_mutations_with_a_repaired_checksum(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t opened = 0;
    for (int round = 0; round < MUTATIONS; round++) {
        size_t size = fresh_copy().size;
        for (uint32_t changes = 1 + next_random(&seed) % 3; changes > 0; changes--) {
            size_t at = random_place(&seed, size);
            const uint32_t any = next_random(&seed);
            const uint32_t words[] = {0, UINT32_MAX, (uint32_t)size - any % 32, any % size, any};
            if (next_random(&seed) % 2)
                copy.bytes[at] ^= 1 << any % 8;
            else
                memcpy(copy.bytes + at / 4 * 4, &words[next_random(&seed) % COUNT_OF(words)], 4);
        }
        kgen_bundle *bundle;
        kgen_status status = kgen_bundle_open(repaired(size), &bundle, NULL);
        if (status == KGEN_OK) {
            kgen_bundle_close(bundle_of(kgen_bundle_manifest(bundle)));
            opened++;
        } else {
            assert_int_equal(status, KGEN_ERROR_BUNDLE);
        }
        kgen_bundle_close(bundle);
    }
    assert_in_range(opened, MUTATIONS / 100, MUTATIONS / 2);
}

static void opens_files(void **state)
{
    (void)state;
    kgen_bundle *bundle;
    kgen_bytes stored = stored_probe();
    int file = memfd_create("bundle", MFD_CLOEXEC);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    FAILS(BUNDLE, "not a kgen bundle", kgen_bundle_open_file, path, &bundle);
    assert_int_equal(write(file, stored.data, stored.size), stored.size);
    OK(kgen_bundle_open_file, path, &bundle);
    kgen_bundle_close(bundle);
    assert_int_equal(ftruncate(file, 100), 0);
    FAILS(BUNDLE, "/fd/* is truncated: it has 100 of", kgen_bundle_open_file, path, &bundle);
    assert_int_equal(ftruncate(file, 1L << 40), 0);
    FAILS(BUNDLE, "longer than", kgen_bundle_open_file, path, &bundle);
    close(file);
    FAILS(FILE, "No such file", kgen_bundle_open_file, path, &bundle);
    FAILS(FILE, "not a plain file", kgen_bundle_open_file, "/", &bundle);
    assert_null(bundle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_parameters_of_format_1),
        cmocka_unit_test(reads_the_tables_of_format_1),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(refuses_a_changed_bit_in_any_byte),
        cmocka_unit_test(names_the_cause),
        cmocka_unit_test(opens_or_refuses_mutations_with_a_repaired_checksum),
        cmocka_unit_test(opens_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
