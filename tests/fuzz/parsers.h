/* A harness for each parser. libFuzzer and the replay of its findings both run them from here. */
#ifndef KGEN_TESTS_FUZZ_PARSERS_H
#define KGEN_TESTS_FUZZ_PARSERS_H

#include "tools/family.h"

/* Reads the input, which has an uncounted NUL after it and may be changed, and uses what it gives.
 * Returns whether it was accepted. A refusal leaves its cause in the job. */
typedef bool harness(job *j, char *bytes, size_t size);

harness fuzz_spec, fuzz_expression, fuzz_bundle, fuzz_ptx, fuzz_code_object, fuzz_stl, fuzz_table,
    fuzz_conllu, fuzz_state;

/* Ends the process if no parser has that name. */
harness *harness_named(const char *name);

/* Prints "accepted", or the refusal. Aborts if the job's error says otherwise than the harness. */
void harness_run(harness *h, const void *bytes, size_t size, FILE *verdict);

/* For harnesses ------------------------------------------------------------------------------ */

#define REQUIRE(holds) ((holds) ? (void)0 : fail_requirement(#holds, __FILE__, __LINE__))
_Noreturn void fail_requirement(const char *text, const char *file, int line);

/* A name in the current folder, which holds these bytes until the next call with that name. */
const char *as_file(const char *name, const void *bytes, size_t size);

/* A bundle of the source tree. */
kgen_bundle *open_fixture(const char *path);

/* Those of kgen's families; ends with NULL. */
const gen_family *const *generators(job *j);

bool begins_with(const char *text, const char *start);

/* Replaces each line end by a NUL. */
const char **split_lines(job *j, char *text, size_t *count);

#endif
