/* Harnesses for what people write: specs, formulas and OpenCL C. */
#include "gen/builtins/builtins.h"
#include "gen/builtins/tokens.h"
#include "gen/kernel/source.h"
#include "ir/opcodes/program.h"
#include "tests/fuzz/parsers.h"
#include "tools/rpn/run_program_file.h"

#include <string.h>

/* Specs -------------------------------------------------------------------------------------- */

#define SETTING "#set "

/* It reads as if it lay among the examples, whose files it may name. A line that begins with
 * SETTING, which is a comment to YAML, is given as --set gives it. */
bool fuzz_spec(job *j, char *bytes, size_t size)
{
    const char **settings = NULL;
    size_t line_count, count = 0;
    const char **lines = split_lines(j, job_copy(j, bytes, size), &line_count);
    for (size_t i = 0; i < line_count; i++)
        if (begins_with(lines[i], SETTING))
            JOB_APPEND(j, settings, count, lines[i] + strlen(SETTING));
    const spec *s = spec_read(j, generators(j), SOURCE_DIR "/examples/fuzzed.yaml",
                              (kgen_bytes){bytes, size}, settings, count);
    /* Generating a user's kernel would start a compiler. */
    return s && (strcmp(s->family->name, "kernel") == 0 || s->family->generate(j, s, &(module){0}));
}

/* Formulas ----------------------------------------------------------------------------------- */

static const char *const variables[] = {"x", "y", "X", "theta", "sigma", "length", "gravity"};
enum { VARIABLES = COUNT_OF(variables) };

static bool refuse(job *j, const char *text, const ir_syntax_error *error)
{
    REQUIRE(error->offset <= strlen(text));
    return fail_input(j, NOWHERE, "%s", error->cause);
}

static void use_value(job *j, ir_builder *b, ir_value value, const ir_value *inputs)
{
    static const float rows[] = {0.5f, -3};
    const void *columns[VARIABLES];
    for (size_t i = 0; i < VARIABLES; i++)
        columns[i] = rows;
    float results[COUNT_OF(rows)];
    REQUIRE(ir_evaluate(b, value, columns, COUNT_OF(rows), results));
    ir_output outputs[] = {{"value", value}, {"slope", IR_NONE}};
    REQUIRE(ir_gradient(b, value, inputs, 1, &outputs[1].value));
    text_stream text;
    REQUIRE(ir_print(b, outputs, COUNT_OF(outputs), text_open(j, &text)));
    text_close(j, &text);
}

/* A formula goes to the parser of case files too, which has its own names and functions. */
static bool read_program(job *j, const rpn_table *table, const char *text)
{
    ir_builder *b = ir_create();
    rpn_names *names = rpn_names_create(false);
    ir_value inputs[VARIABLES];
    ir_binding bindings[VARIABLES];
    rpn_result bound[VARIABLES], result;
    for (size_t i = 0; i < VARIABLES; i++) {
        inputs[i] = ir_input(b, IR_F32, variables[i]);
        bindings[i] = (ir_binding){variables[i], inputs[i]};
        bound[i] = (rpn_result){.value = {RPN_SCALAR, {inputs[i]}}};
        rpn_names_add(names, variables[i]);
    }
    ir_syntax_error error;
    ir_value value = ir_parse_infix(b, text, bindings, VARIABLES, &error);
    if (value != IR_NONE)
        use_value(j, b, value, inputs);
    else
        REQUIRE(*error.cause && error.offset <= strlen(text));

    bool postfix = begins_with(text, "rpn:");
    text += postfix ? strlen("rpn:") : 0;
    rpn_program program = {0};
    bool ok = rpn_parse(table, names, postfix ? RPN_POSTFIX : RPN_INFIX, text, &program, &error) &&
              rpn_build(b, table, &program, bound, &result, &error);
    if (ok)
        use_value(j, b, rpn_lane_or_nan(b, &result, 0), inputs);
    rpn_program_free(&program);
    rpn_names_destroy(names);
    ir_destroy(b);
    return ok || refuse(j, text, &error);
}

static bool read_programs(job *j, const char *bytes, size_t size)
{
    static rpn_table *standard;
    if (!standard)
        standard = rpn_table_create(&(rpn_recipe){0}, &(rpn_table_error){0});
    program_file file;
    if (!program_file_read(j, as_file("programs.txt", bytes, size), &file))
        return false;
    program_file_names(j, &file, NULL);
    for (size_t i = 0; i < file.count; i++)
        if (!read_program(j, standard, file.texts[i]))
            return false;
    return true;
}

/* An opcode table as a bundle holds it, and then a program over it. */
static bool read_table(job *j, char *text)
{
    size_t count;
    const char **lines = split_lines(j, text, &count);
    rpn_table_error error;
    rpn_table *table = rpn_table_restore(lines, count - 1, NULL, &error);
    bool ok = table ? read_program(j, table, lines[count - 1])
                    : fail_input(j, NOWHERE, "%s", error.syntax.cause);
    rpn_table_destroy(table);
    return ok;
}

/* OpenCL C ----------------------------------------------------------------------------------- */

static bool scan_source(job *j, const char *bytes, size_t size)
{
    const char *text = job_format(j, "{family: kernel, source: %s}", as_file("a.cl", bytes, size));
    const spec *s =
        spec_read(j, generators(j), "a.yaml", (kgen_bytes){text, strlen(text)}, NULL, 0);
    user_source source;
    if (!s || !user_source_read(j, s, &source))
        return false;
    for (source_token t = {.text = source.text}; source_token_next(&t);)
        REQUIRE(t.length > 0 && strnlen(t.text, t.length) == t.length);
    /* Listing the built-in functions takes as long as a hundred runs without it. */
    if (size % 64 == 0)
        builtins_front(j, builtins_mark_own(j, source.text));
    return true;
}

bool fuzz_expression(job *j, char *bytes, size_t size)
{
    return begins_with(bytes, "//cl\n") ? scan_source(j, bytes, size)
           : begins_with(bytes, "1\t")  ? read_table(j, bytes)
                                        : read_programs(j, bytes, size);
}
