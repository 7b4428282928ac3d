/* Tuning records, on a simulator, whose name is the same on every machine. Under the probe's
 * schedules `add` shows its group size, so check_add() sees which one really ran. */
#include "gen/support/files.h"
#include "tests/runtime/support/probe.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GREEDY, GPU, CPU, RECORD_BYTES = 296 };

static char folder[] = "/tmp/kgen-tuning-XXXXXX";

static const kgen_schedule *schedule(const rig *r, size_t index)
{
    return &kgen_bundle_manifest(r->bundle)->schedules[index];
}

static const char *save(rig *r, size_t index, uint64_t work)
{
    static char path[PATH_MAX];
    kgen_program *program;
    OK(kgen_program_load_schedule, r->device, r->bundle, schedule(r, index), &program);
    assert_ptr_equal(kgen_program_tuned(program, 12345), schedule(r, index));
    OK(kgen_program_save_tuning, program, work, path, sizeof path);
    kgen_program_destroy(program);
    return path;
}

static const char *reload(rig *r)
{
    kgen_program_destroy(r->program);
    OK(kgen_program_load, r->device, r->bundle, &r->program);
    return kgen_program_schedule(r->program)->name;
}

static void replace(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static int set_up(void **state)
{
    setenv("KGEN_TUNING", folder, true);
    return rig_set_up(state, stored_probe());
}

static int tear_down(void **state)
{
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    return rig_tear_down(state);
}

static void a_record_decides_what_runs(void **state)
{
    rig *r = *state;
    assert_string_equal(reload(r), "gpu");
    assert_null(kgen_program_tuned(r->program, 0));
    save(r, CPU, 0);
    assert_string_equal(reload(r), "cpu");
    check_add(r, NULL);

    kgen_program *untuned;
    OK(kgen_program_load_schedule, r->device, r->bundle, NULL, &untuned);
    assert_ptr_equal(kgen_program_schedule(untuned), schedule(r, GPU));
    kgen_program_destroy(untuned);
}

static void a_record_serves_sizes_within_a_factor_of_two(void **state)
{
    rig *r = *state;
    save(r, CPU, 100);
    save(r, GPU, 300);
    save(r, CPU, UINT64_MAX);
    assert_string_equal(reload(r), "gpu");
    const uint64_t cases[][2] = {{50, CPU}, {170, CPU}, {180, GPU}, {600, GPU}, {UINT64_MAX, CPU}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_ptr_equal(kgen_program_tuned(r->program, cases[i][0]), schedule(r, cases[i][1]));
    assert_null(kgen_program_tuned(r->program, 49));
    assert_null(kgen_program_tuned(r->program, 601));
    save(r, CPU, 0);
    reload(r);
    assert_ptr_equal(kgen_program_tuned(r->program, 601), schedule(r, CPU));
}

static void the_first_format_is_still_read(void **state)
{
    rig *r = *state;
    setenv("KGEN_TUNING", SOURCE_DIR "/tests/runtime/fixtures/tuning-1", true);
    assert_string_equal(reload(r), "cpu");
}

static void a_damaged_record_is_passed_over(void **state)
{
    rig *r = *state;
    job j = {0};
    const char *path = save(r, CPU, 0);
    kgen_bytes sound;
    assert_true(file_read(&j, path, RECORD_BYTES, &sound));
    for (size_t at = 0; at < RECORD_BYTES; at += at < 48 ? 1 : 31) {
        char *bytes = job_copy(&j, sound.data, sound.size);
        replace(path, bytes, at);
        assert_string_equal(reload(r), "gpu");
        bytes[at] ^= 4;
        replace(path, bytes, sound.size);
        assert_string_equal(reload(r), "gpu");
    }
    assert_int_equal(remove(path) || mkfifo(path, 0600), 0);
    assert_string_equal(reload(r), "gpu");
    save(r, CPU, 0);
    assert_string_equal(reload(r), "cpu");
    job_finish(&j);
}

static void a_record_for_another_device_is_passed_over(void **state)
{
    rig *r = *state;
    kgen_device *device;
    OK(kgen_device_open, "sim:gfx942", &device);
    rig *other = rig_open(device, stored_probe());
    char theirs[PATH_MAX];
    snprintf(theirs, sizeof theirs, "%s", save(other, CPU, 0));
    rig_close(other);
    assert_string_equal(reload(r), "gpu");
    assert_int_equal(rename(theirs, save(r, GPU, 0)), 0);
    assert_string_equal(reload(r), "gpu");
}

static void readers_see_whole_records_while_others_write(void **state)
{
    enum { WRITERS = 3, ROUNDS = 100 };
    rig *r = *state;
    save(r, CPU, 0);
    reload(r);
    for (int i = 0; i < WRITERS; i++)
        if (fork() == 0) {
            for (int k = 0; k < ROUNDS; k++)
                if (kgen_program_save_tuning(r->program, 0, NULL, 0, NULL))
                    _exit(1);
            _exit(0);
        }
    for (int k = 0; k < ROUNDS; k++)
        assert_string_equal(reload(r), "cpu");
    for (int status; wait(&status) > 0;)
        assert_int_equal(status, 0);
}

static void failures_say_why(void **state)
{
    rig *r = *state;
    kgen_program *program;
    FAILS(UNSUPPORTED, "greedy*does not fit", kgen_program_load_schedule, r->device, r->bundle,
          schedule(r, GREEDY), &program);
    FAILS(ARGUMENT, "not one of bundle", kgen_program_load_schedule, r->device, r->bundle,
          &(kgen_schedule){.name = "gpu"}, &program);
    setenv("KGEN_TUNING", save(r, CPU, 0), true);
    FAILS(FILE, "cannot write*KGEN_TUNING", kgen_program_save_tuning, r->program, 0, NULL, 0);
    kgen_kernel *kernel;
    OK(kgen_program_kernel, r->program, "add", NULL, &kernel);
    FAILS(UNSUPPORTED, "does not tell", kgen_kernel_resources, kernel, &(kgen_resources){0});
}

int main(void)
{
    if (!mkdtemp(folder))
        return 1;
    device_name = "sim:sm_90";
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {TEST(a_record_decides_what_runs),
                                       TEST(a_record_serves_sizes_within_a_factor_of_two),
                                       TEST(the_first_format_is_still_read),
                                       TEST(a_damaged_record_is_passed_over),
                                       TEST(a_record_for_another_device_is_passed_over),
                                       TEST(readers_see_whole_records_while_others_write),
                                       TEST(failures_say_why)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
