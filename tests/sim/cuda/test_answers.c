/* The stand-in must answer as the real driver did: fixtures/answers-v1.txt. With a GPU, the real
 * driver is asked again, and KGEN_RECORD=FOLDER writes its answers there. */
#include "tests/sim/cuda/conversations.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/support/checks.h"

#define FIXTURE "answers-v1.txt"

/* Returns whether the driver was there and the child ended well. */
static bool in_child(driver_choice choice, const conversation *c, FILE *transcript)
{
    fflush(transcript);
    pid_t child = fork();
    if (child == 0) {
        driver d;
        bool ready = driver_open(&d, choice) && (!c->started || driver_start(&d));
        if (ready)
            c->hold(&d, transcript);
        _exit(ready && fflush(transcript) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void introduce(const driver *d, FILE *transcript)
{
    char description[128];
    driver_describe(d, description, sizeof description);
    fprintf(transcript, "# kgen CUDA answers 1, from %s\n", description);
}

/* False if there is no such driver. */
static bool converse(driver_choice choice, FILE *transcript)
{
    assert_non_null(transcript);
    setvbuf(transcript, NULL, _IOLBF, 0);
    if (!in_child(choice, &(conversation){.hold = introduce, .started = true}, transcript))
        return false;
    for (const conversation *c = conversations; c->name; c++) {
        fprintf(transcript, "\n## %s\n", c->name);
        if (!in_child(choice, c, transcript))
            fprintf(transcript, "the process failed\n");
    }
    return true;
}

/* The first lines name the devices, and differ. */
static void compare_with_fixture(FILE *transcript)
{
    FILE *fixture = fopen(SOURCE_DIR "/tests/sim/cuda/fixtures/" FIXTURE, "r");
    assert_non_null(fixture);
    assert_int_equal(fseek(transcript, 0, SEEK_SET), 0);
    unsigned differences = 0, line = 0;
    for (bool more = true; more; line++) {
        char expected[256] = "", found[256] = "";
        more = fgets(expected, sizeof expected, fixture) != NULL;
        more = fgets(found, sizeof found, transcript) && more;
        if (line > 0 && strcmp(expected, found) != 0) {
            print_error("line %u: expected %s         but found %s", line + 1, expected, found);
            differences++;
        }
    }
    fclose(fixture);
    fclose(transcript);
    assert_int_equal(differences, 0);
    assert_true(line > 100);
}

static void the_stand_in_answers_as_the_real_driver_did(void **state)
{
    (void)state;
    FILE *transcript = tmpfile();
    assert_true(converse(STAND_IN, transcript));
    compare_with_fixture(transcript);
}

static void the_real_driver_still_answers_so(void **state)
{
    (void)state;
    char path[PATH_MAX];
    bool recording = recording_path(FIXTURE, path, sizeof path);
    FILE *transcript = recording ? fopen(path, "w+") : tmpfile();
    if (converse(REAL_DRIVER, transcript)) {
        compare_with_fixture(transcript);
        return;
    }
    fclose(transcript);
    assert_false(recording);
    print_message("there is no GPU of compute capability 9\n");
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stand_in_answers_as_the_real_driver_did),
        cmocka_unit_test(the_real_driver_still_answers_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
