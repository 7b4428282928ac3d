/* replay PARSER FILE...: prints each file's verdict, and a NUL. It writes in the current folder. */
#include "gen/support/files.h"
#include "tests/fuzz/parsers.h"

#include <stdint.h>

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    harness *chosen = harness_named(argv[1]);
    for (int i = 2; i < argc; i++) {
        job j = {0};
        kgen_bytes input;
        REQUIRE(file_read(&j, argv[i], INT32_MAX, &input));
        harness_run(chosen, input.data, input.size, stdout);
        putchar('\0');
        fflush(stdout);
        job_finish(&j);
    }
    return 0;
}
