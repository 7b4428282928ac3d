/* libFuzzer's way in. It leaves alone a first argument of --PARSER. */
#include "tests/fuzz/parsers.h"

#include <stdint.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static harness *chosen;
static FILE *verdicts;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    REQUIRE(*argc > 1 && begins_with((*argv)[1], "--"));
    chosen = harness_named((*argv)[1] + 2);
    verdicts = fopen("/dev/null", "w");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_run(chosen, bytes, size, verdicts);
    return 0;
}
