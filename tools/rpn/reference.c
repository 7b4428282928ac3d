#include "tools/rpn/reference.h"

#include "gen/rpn/formulas.h"

const spec *rpn_spec_of(job *j, const kgen_bundle *bundle)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    spec *s = JOB_NEW(j, spec, 1);
    *s = (spec){.name = manifest->name,
                .file = manifest->name,
                .parameters = (kgen_parameter *)manifest->parameters,
                .origins = JOB_NEW(j, const spec_node *, manifest->parameter_count),
                .parameter_count = manifest->parameter_count};
    return s;
}

bool rpn_evaluate_on_host(job *j, const kgen_bundle *bundle, const float *inputs, float *outputs,
                          size_t rows)
{
    rpn_formulas f;
    bool ok = rpn_formulas_open(j, rpn_spec_of(j, bundle), &f);
    const void **columns = JOB_NEW(j, const void *, f.inputs.count);
    for (size_t i = 0; i < f.inputs.count; i++)
        columns[i] = inputs + i * rows;
    for (size_t i = 0; ok && i < f.output_names.count; i++)
        ok = ir_evaluate(f.graph, f.outputs[i].value, columns, rows, outputs + i * rows) ||
             fail_run(j, "there is not enough memory to evaluate the programs on the host");
    rpn_formulas_close(&f);
    return ok;
}
