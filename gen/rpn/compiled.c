/* The spec's programs as straight-line code. */
#include "gen/rpn/formulas.h"
#include "gen/rpn/parts.h"
#include "ir/copy.h"

static const kgen_argument_info arguments[] = {
    {"inputs", KGEN_PASS_INPUT, KGEN_TYPE_F32},   {"input_stride", KGEN_PASS_VALUE, KGEN_TYPE_U64},
    {"outputs", KGEN_PASS_BUFFER, KGEN_TYPE_F32}, {"output_stride", KGEN_PASS_VALUE, KGEN_TYPE_U64},
    {"rows", KGEN_PASS_VALUE, KGEN_TYPE_U64},
};

static bool print_kernel(rpn_parts *parts, const rpn_formulas *f, const ir_builder *graph)
{
    size_t output_count = f->output_names.count;
    ir_counts counts;
    if (!ir_count(graph, f->outputs, output_count, &counts) ||
        !ir_print_includes(graph, f->outputs, output_count, parts->source))
        return false;
    fprintf(parts->summary,
            "A row of the compiled programs: %zu additions, %zu multiplications, %zu fmas,\n"
            "%zu divisions, %zu calls and %zu other operations, for %zu bytes of traffic.\n",
            counts.additions, counts.multiplications, counts.fmas, counts.divisions, counts.calls,
            counts.others, sizeof(float) * (f->inputs.count + output_count));
    unsigned rows = rpn_rows_per_item(parts->spec);
    JOB_APPEND(parts->job, parts->kernels, parts->kernel_count,
               (kgen_kernel_info){.name = "rpn_compiled",
                                  .group_size = {RPN_COMPILED_GROUP_SIZE, 1, 1},
                                  .arguments = arguments,
                                  .argument_count = COUNT_OF(arguments)});
    fprintf(parts->source,
            "\n#define ROW_INPUTS %zu\n#define ROW_OUTPUTS %zu\n#define ROW_CHOICES %zu\n"
            "#define ROWS_PER_ITEM %u\n#define ROW_GROUP_SIZE %d\n\n#include "
            "\"rpn/compiled.cl\"\n\nROW_FUNCTION\n{\n",
            f->inputs.count, output_count, counts.others, rows, RPN_COMPILED_GROUP_SIZE);
    bool printed = ir_print(graph, f->outputs, output_count, parts->source);
    fputs("}\n\n", parts->source);
    return printed;
}

bool rpn_add_compiled(rpn_parts *parts)
{
    rpn_formulas f;
    bool ok = rpn_formulas_open(parts->job, parts->spec, &f);
    if (ok && f.output_names.count > 0) {
        ir_builder *graph = ir_reorder(f.graph, f.outputs, f.output_names.count);
        ok = (graph && print_kernel(parts, &f, graph)) ||
             fail_run(parts->job, "there is not enough memory to print the programs");
        ir_destroy(graph);
    }
    rpn_formulas_close(&f);
    return ok;
}
