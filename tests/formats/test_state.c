#include "gen/support/files.h"
#include "tools/formats/state.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define PATH BINARY_DIR "/test.state"

static const state_kind KIND = {"probe", 2};
static const char *const PIECES[] = {"first", "", "the third piece"};

static kgen_bytes save(job *j)
{
    state_writer w;
    assert_true(state_start(j, PATH, KIND, &w));
    for (size_t i = 0; i < COUNT_OF(PIECES); i++)
        state_add(&w, PIECES[i], strlen(PIECES[i]));
    state_finish(&w);
    kgen_bytes saved = {0};
    assert_true(files_commit(j) && file_read(j, PATH, 1000, &saved));
    return saved;
}

static void replace(const void *bytes, size_t size)
{
    int file = open(PATH, O_WRONLY | O_TRUNC);
    assert_true(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
}

/* The cause of the refusal, or NULL. No piece that is handed over may be a wrong one. */
static const char *load(job *outer, state_kind kind)
{
    job j = {0};
    state_reader r;
    kgen_bytes piece;
    size_t count = 0;
    bool ok = state_open(&j, PATH, kind, &r);
    for (; ok && (ok = state_next(&j, &r, &piece)) && piece.data; count++)
        assert_true(count < COUNT_OF(PIECES) && piece.size == strlen(PIECES[count]) &&
                    memcmp(piece.data, PIECES[count], piece.size) == 0);
    assert_true(ok ? count == COUNT_OF(PIECES) : j.error.kind == FAULT_INPUT);
    const char *cause = ok ? NULL : job_format(outer, "%s", j.error.cause);
    state_close(&r);
    job_finish(&j);
    return cause;
}

static void only_its_own_family_and_version_are_read(void **unused)
{
    (void)unused;
    job j = {0};
    save(&j);
    assert_null(load(&j, KIND));
    assert_null(load(&j, (state_kind){"probe", 3}));
    assert_non_null(strstr(load(&j, (state_kind){"probe", 1}), "newer"));
    assert_non_null(strstr(load(&j, (state_kind){"other", 2}), "of the probe family"));
    replace("a,b\n", 4);
    assert_non_null(strstr(load(&j, KIND), "not a state file"));
    job_finish(&j);
}

static void every_cut_and_flipped_bit_is_found(void **unused)
{
    (void)unused;
    job j = {0};
    kgen_bytes saved = save(&j);
    for (size_t i = 0; i < saved.size; i++) {
        replace(saved.data, i);
        assert_non_null(strstr(load(&j, KIND), "cut short"));
        unsigned char *changed = job_copy(&j, saved.data, saved.size);
        changed[i] ^= 1U << i % 8;
        replace(changed, saved.size);
        assert_non_null(load(&j, KIND));
    }
    replace(saved.data, saved.size + 1);
    assert_non_null(load(&j, KIND));
    job_finish(&j);
}

static void an_absent_file_is_new_if_it_can_be_written(void **unused)
{
    (void)unused;
    job j = {0};
    state_reader r;
    unlink(PATH);
    assert_true(state_open(&j, PATH, KIND, &r));
    assert_null(r.stream);
    assert_false(state_open(&j, PATH "/below", KIND, &r));
    job_finish(&j);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_its_own_family_and_version_are_read),
        cmocka_unit_test(every_cut_and_flipped_bit_is_found),
        cmocka_unit_test(an_absent_file_is_new_if_it_can_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
