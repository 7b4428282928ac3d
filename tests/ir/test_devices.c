/* Every form, printed and compiled, gives on every device what the evaluator gives. */
#include "gen/build.h"
#include "tests/ir/checks.h"
#include "tests/runtime/support/checks.h"

#include <string.h>

enum { ROWS = 512, GROUP = 64, INPUTS = TYPE_COUNT * MAX_OPERANDS };

/* A cell has 8 bytes, with its value first. A device may not store a bool, and gets an int. */
static const char *cell(job *j, const char *buffer, ir_type type, int index)
{
    return job_format(j, "((__global %s *)(%s + %d))[0]",
                      ir_types[type == IR_BOOL ? IR_I32 : type].opencl_name, buffer, index);
}

static ir_builder *build_every_form(job *j, ir_output outputs[FORM_COUNT])
{
    ir_builder *b = ir_create();
    ir_value inputs[TYPE_COUNT][MAX_OPERANDS];
    for (int i = 0; i < INPUTS; i++) {
        const ir_type type = i / MAX_OPERANDS;
        inputs[type][i % MAX_OPERANDS] = ir_input(b, type, cell(j, "in", type, i));
    }
    for (ir_form form = 0; form < FORM_COUNT; form++) {
        ir_value operands[MAX_OPERANDS] = {IR_NONE};
        for (int i = 0; i < ir_forms[form].arity; i++)
            operands[i] = inputs[ir_forms[form].operands[i]][i];
        outputs[form] = (ir_output){cell(j, "out", ir_forms[form].result, (int)form),
                                    build_form(b, form, operands)};
    }
    return b;
}

static bool generate(job *j, const spec *s, module *m)
{
    (void)s;
    static const kgen_argument_info arguments[] = {{"in", KGEN_PASS_INPUT, KGEN_TYPE_U64},
                                                   {"out", KGEN_PASS_BUFFER, KGEN_TYPE_U64}};
    static const kgen_kernel_info kernel = {"forms", .arguments = arguments, .argument_count = 2};
    ir_output outputs[FORM_COUNT];
    ir_builder *b = build_every_form(j, outputs);
    text_stream text;
    FILE *out = text_open(j, &text);
    assert_true(ir_print_includes(b, outputs, FORM_COUNT, out));
    fprintf(out,
            "__kernel void forms(__global const ulong *in, __global ulong *out)\n{\n"
            "    in += %d * get_global_id(0);\n    out += %d * get_global_id(0);\n",
            INPUTS, FORM_COUNT);
    assert_true(ir_print(b, outputs, FORM_COUNT, out));
    fputs("}\n", out);
    ir_destroy(b);
    *m = (module){.definitions = text_close(j, &text),
                  .template_path = "prelude/prelude.h",
                  .kernels = &kernel,
                  .kernel_count = 1};
    return true;
}

static rig *open_rig(job *j)
{
    kgen_device *device;
    OK(kgen_device_open, device_name, &device);
    const target *t = target_for_device(j, kgen_device_describe(device)->target);
    const spec *s = &(spec){.name = "forms",
                            .file = "forms",
                            .family = &(gen_family){.name = "test", .generate = generate}};
    kgen_manifest manifest;
    kgen_bytes bundle = {0};
    if (!t || !build_manifests(j, &s, 1, (target_list){&t, 1}, NULL, &manifest) ||
        !bundle_write(j, &manifest, &bundle))
        fail_msg("%s", j->error.cause);
    return rig_open(device, bundle);
}

static void printed_forms_have_the_evaluators_bits(void **state)
{
    (void)state;
    static ir_scalar in[ROWS][INPUTS], out[ROWS][FORM_COUNT];
    uint64_t random = 1;
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < INPUTS; i++) {
            const ir_scalar value = random_scalar(&random, i / MAX_OPERANDS);
            memcpy(&in[row][i], &value, ir_types[i / MAX_OPERANDS].bytes);
        }

    job j = {0};
    rig *r = open_rig(&j);
    kgen_kernel *kernel;
    OK(kgen_program_kernel, r->program, "forms", NULL, &kernel);
    const kgen_argument arguments[] = {kgen_pass_buffer(rig_buffer(r, in, sizeof in)),
                                       kgen_pass_buffer(rig_buffer(r, out, sizeof out))};
    const kgen_grid grid = {{ROWS / GROUP}, {GROUP}};
    OK(kgen_launch, r->stream, kernel, grid, arguments, COUNT_OF(arguments));
    rig_read(r, arguments[1].buffer, out);
    rig_close(r);

    ir_output outputs[FORM_COUNT];
    ir_builder *b = build_every_form(&j, outputs);
    for (int row = 0; row < ROWS; row++) {
        const void *columns[INPUTS];
        for (int i = 0; i < INPUTS; i++)
            columns[i] = &in[row][i];
        for (ir_form form = 0; form < FORM_COUNT; form++) {
            ir_scalar wanted;
            assert_true(ir_evaluate(b, outputs[form].value, columns, 1, &wanted));
            if (!is_same(ir_forms[form].result, &wanted, &out[row][form]))
                fail_msg("row %d: %s on %s", row, ir_forms[form].expression,
                         ir_types[ir_forms[form].operands[0]].name);
        }
    }
    ir_destroy(b);
    job_finish(&j);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(printed_forms_have_the_evaluators_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
