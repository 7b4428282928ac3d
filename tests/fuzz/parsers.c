#include "tests/fuzz/parsers.h"

#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    harness *run;
} parsers[] = {{"spec", fuzz_spec},   {"expression", fuzz_expression},   {"bundle", fuzz_bundle},
               {"ptx", fuzz_ptx},     {"code_object", fuzz_code_object}, {"stl", fuzz_stl},
               {"table", fuzz_table}, {"conllu", fuzz_conllu},           {"state", fuzz_state}};

void fail_requirement(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, text);
    abort();
}

harness *harness_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        if (strcmp(parsers[i].name, name) == 0)
            return parsers[i].run;
    fprintf(stderr, "there is no parser '%s'\n", name);
    exit(2);
}

/* Printing reads each of its texts, where the sanitizer sees it. */
static void print_unseen(const diagnostic *warning)
{
    char text[1];
    FILE *stream = fmemopen(text, sizeof text, "w");
    diagnostic_print(warning, stream);
    fclose(stream);
}

void harness_run(harness *h, const void *bytes, size_t size, FILE *verdict)
{
    job j = {.warn = print_unseen};
    bool accepted = h(&j, job_copy(&j, bytes, size), size);
    REQUIRE(accepted == (j.error.kind == FAULT_NONE));
    REQUIRE(accepted || *j.error.cause);
    if (accepted)
        fputs("accepted\n", verdict);
    else
        diagnostic_print(&j.error, verdict);
    job_finish(&j);
}

const char *as_file(const char *name, const void *bytes, size_t size)
{
    remove(name); /* a file system may put a file that is overwritten on the disk at once */
    FILE *stream = fopen(name, "wb");
    REQUIRE(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
    return name;
}

kgen_bundle *open_fixture(const char *path)
{
    kgen_bundle *bundle;
    REQUIRE(kgen_bundle_open_file(path, &bundle, NULL) == KGEN_OK);
    return bundle;
}

const gen_family *const *generators(job *j)
{
    const gen_family **list = NULL;
    size_t count = 0;
    for (const family *const *f = families; *f; f++)
        JOB_APPEND(j, list, count, (*f)->generator);
    JOB_APPEND(j, list, count, NULL);
    return list;
}

bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char **split_lines(job *j, char *text, size_t *count)
{
    const char **lines = NULL;
    for (*count = 0; text && *text;)
        JOB_APPEND(j, lines, *count, strsep(&text, "\n"));
    return lines;
}
