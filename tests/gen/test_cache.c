/* What makes the cache hit and miss. A script stands in for the compilers, and gives other code
 * each time that it runs. */
#include "gen/build.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct {
    const char *target, *definitions, *cache;
    kgen_parameter parameter;
    int64_t value;
    kgen_macro macro;
    kgen_schedule schedule;
    kgen_argument_info argument;
    kgen_kernel_info kernel;
    char last_code[64];
} inputs;

static const char *const programs[] = {"KGEN_CC", "KGEN_CLANG", "KGEN_LLD"};
static char folder[] = "/tmp/kgen-test-XXXXXX";
static inputs now;

static bool generate(job *j, const spec *s, module *m)
{
    (void)j;
    (void)s;
    *m = (module){.definitions = now.definitions,
                  .template_path = "prelude/prelude.h",
                  .schedules = &now.schedule,
                  .schedule_count = 1,
                  .kernels = &now.kernel,
                  .kernel_count = 1};
    return true;
}

/* Builds, and says whether the code is that of the build before. */
static bool hits(void)
{
    job j = {0};
    const spec *s = &(spec){.name = "cached",
                            .family = &(gen_family){.name = "test", .generate = generate},
                            .parameters = &now.parameter,
                            .parameter_count = 1};
    target_list targets = {0};
    kgen_manifest manifest = {0};
    bool built = targets_parse(&j, now.target, &targets) &&
                 build_manifests(&j, &s, 1, targets, now.cache, &manifest);
    const char *code = built ? manifest.artefacts[0].code.data : "";
    assert_memory_equal(code, "code ", 5);
    bool same = strcmp(code, now.last_code) == 0;
    snprintf(now.last_code, sizeof now.last_code, "%s", code);
    job_finish(&j);
    return same;
}

static void expect_a_miss_then_a_hit(void)
{
    assert_false(hits());
    assert_true(hits());
}

static void append(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void for_each_file(const char *pattern, int (*act)(const char *path))
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(act(found.gl_pathv[i]), 0);
    globfree(&found);
}

static int set_up(void **state)
{
    (void)state;
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        char path[32];
        snprintf(path, sizeof path, "./%s", programs[i]);
        append(path, "#!/bin/sh\necho code $$\n");
        assert_true(chmod(path, 0700) == 0 && setenv(programs[i], path, true) == 0);
    }
    now = (inputs){.target = "gfx942",
                   .definitions = "one",
                   .cache = "cache",
                   .parameter = {"key", KGEN_PARAMETER_INTEGERS, false, 1, .integers = &now.value},
                   .macro = {"ROWS", 1},
                   .schedule = {"only", .macros = &now.macro, .macro_count = 1},
                   .argument = {"x", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
                   .kernel = {"k", "only", .arguments = &now.argument, .argument_count = 1}};
    expect_a_miss_then_a_hit();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for_each_file("cache/*", remove);
    for_each_file("*", remove);
    return rmdir(folder);
}

static void a_run_time_key_is_no_part_of_the_key(void **state)
{
    (void)state;
    now.value++;
    assert_true(hits());
}

#define CHANGE(field, value) (now.field = (value), expect_a_miss_then_a_hit())

static void all_that_shapes_the_code_is(void **state)
{
    (void)state;
    CHANGE(target, "gfx90a");
    CHANGE(definitions, "two");
    CHANGE(parameter.compiled, true);
    CHANGE(value, 7);
    CHANGE(macro.value, 2);
    CHANGE(schedule.local_bytes, 4);
    CHANGE(argument.type, KGEN_TYPE_F64);
    CHANGE(kernel.group_size[0], 64);
    CHANGE(kernel.groups_per_unit, 2);
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        append(programs[i], "\n");
        expect_a_miss_then_a_hit();
    }
}

static int lengthen(const char *path)
{
    append(path, "x");
    return 0;
}

static int empty(const char *path)
{
    return truncate(path, 0);
}

static void a_damaged_entry_is_a_miss(void **state)
{
    (void)state;
    for_each_file("cache/*", lengthen);
    expect_a_miss_then_a_hit();
    for_each_file("cache/*", empty);
    expect_a_miss_then_a_hit();
}

static void a_folder_that_cannot_be_made_is_ignored(void **state)
{
    (void)state;
    now.cache = "KGEN_CC/cache";
    assert_false(hits());
    assert_false(hits());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_time_key_is_no_part_of_the_key),
        cmocka_unit_test(all_that_shapes_the_code_is),
        cmocka_unit_test(a_damaged_entry_is_a_miss),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_ignored),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
