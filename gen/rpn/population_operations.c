#include "gen/rpn/population_operations.h"

#include <string.h>

enum { MOST_FLOATS = RPN_MOST_OPERANDS * RPN_LANES, MOST_OWN_UNROLLED = 8 };

/* What symbolic regression commonly uses, and is short enough to write out for every row. */
static const char *const unrolled_names[] = {"div",  "pdiv",  "neg", "abs", "square",
                                             "sqrt", "psqrt", "exp", "log", "plog",
                                             "min",  "max",   "tanh"};
static const char *const angular_names[] = {"sin", "cos"};

/* An opcode applied to inputs, with its vectors taken apart. */
typedef struct {
    ir_builder *b;
    ir_value inputs[MOST_FLOATS], outputs[MOST_FLOATS], failed;
    size_t input_count, output_count;
} application;

static bool is_narrow(const rpn_opcode *opcode)
{
    return opcode->is_scalar && !opcode->may_fail && opcode->pop_count >= 1 &&
           opcode->pop_count <= 2;
}

static const char *slot_text(job *j, const char *array, size_t index)
{
    return job_format(j, "%s[%zu * POPULATION_BLOCK]", array, index);
}

/* A narrow operation reads `narrow_inputs`, and a wide one its slots. The caller destroys a->b. */
static bool apply(job *j, const population_operation *operation, const char *const narrow_inputs[2],
                  application *a)
{
    const rpn_opcode *opcode = operation->opcode;
    *a = (application){.b = ir_create()};
    if (!a->b)
        return fail_run(j, "out of memory");
    rpn_value operands[RPN_MOST_OPERANDS], results[RPN_MOST_OPERANDS];
    for (size_t i = 0; i < opcode->pop_count; i++) {
        operands[i].type = opcode->pops[i].type == RPN_ANY ? operation->any : opcode->pops[i].type;
        for (size_t lane = 0; lane < rpn_lane_count(operands[i].type); lane++, a->input_count++) {
            const char *source = is_narrow(opcode) && i < 2 ? narrow_inputs[i]
                                                            : slot_text(j, "slots", a->input_count);
            a->inputs[a->input_count] = operands[i].lanes[lane] = ir_input(a->b, IR_F32, source);
        }
    }
    a->failed = rpn_apply(a->b, opcode, operands, results);
    for (size_t i = 0; a->failed && i < opcode->push_count; i++)
        for (size_t lane = 0; lane < rpn_lane_count(results[i].type); lane++)
            a->outputs[a->output_count++] = results[i].lanes[lane];
    return a->failed || fail_run(j, "opcode %s: %s", opcode->entry.name, ir_failure(a->b));
}

/* Numbering ---------------------------------------------------------------------------------- */

static bool is_listed(const rpn_opcode *opcode, const char *const *names, size_t count)
{
    for (size_t i = 0; opcode->is_standard && !opcode->is_quirk && i < count; i++)
        if (strcmp(opcode->entry.name, names[i]) == 0)
            return true;
    return false;
}

typedef struct {
    size_t quick, own_unrolled;
} tier_counts;

static operation_tier narrow_tier(const rpn_opcode *opcode, ir_counts cost, tier_counts *taken)
{
    bool is_one_instruction = cost.additions + cost.multiplications == 1 &&
                              cost.fmas + cost.divisions + cost.calls + cost.others == 0;
    if (opcode->pop_count == 2 && is_one_instruction && taken->quick++ < MOST_QUICK_OPERATIONS)
        return TIER_QUICK;
    if (is_listed(opcode, angular_names, COUNT_OF(angular_names)))
        return TIER_ANGULAR;
    if (is_listed(opcode, unrolled_names, COUNT_OF(unrolled_names)))
        return TIER_UNROLLED;
    size_t length = cost.additions + cost.multiplications + cost.fmas + cost.others +
                    8 * cost.divisions + 32 * cost.calls;
    bool is_short_and_own = !opcode->is_standard && length <= 32;
    return is_short_and_own && taken->own_unrolled++ < MOST_OWN_UNROLLED ? TIER_UNROLLED
                                                                         : TIER_NARROW;
}

/* Equal expressions are one node, so whether it commutes is seen by building it both ways. */
static bool classify_narrow(job *j, population_operation *operation, tier_counts *taken)
{
    application a;
    if (!apply(j, operation, (const char *const[]){"x", "y"}, &a)) {
        ir_destroy(a.b);
        return false;
    }
    ir_counts cost = {0};
    ir_value derivatives[2];
    ir_scalar constant;
    bool ok = ir_count(a.b, &(ir_output){"result", a.outputs[0]}, 1, &cost) &&
              ir_gradient(a.b, a.outputs[0], a.inputs, a.input_count, derivatives);
    operation->tier = narrow_tier(operation->opcode, cost, taken);
    operation->is_linear = ok && ir_is_constant(a.b, derivatives[0], &constant) &&
                           ir_is_constant(a.b, derivatives[a.input_count - 1], &constant);
    if (a.input_count == 2) {
        rpn_value swapped[] = {{.lanes = {a.inputs[1]}}, {.lanes = {a.inputs[0]}}}, result;
        operation->commutes =
            rpn_apply(a.b, operation->opcode, swapped, &result) && result.lanes[0] == a.outputs[0];
    }
    ok = ok && !ir_failure(a.b);
    ir_destroy(a.b);
    return ok || fail_run(j, "out of memory");
}

population_operation *population_list_operations(rpn_parts *parts, size_t *count)
{
    job *j = parts->job;
    population_operation *found = NULL;
    size_t found_count = 0;
    tier_counts taken = {0};
    for (size_t i = 0; i < rpn_table_size(parts->table); i++) {
        population_operation operation = {.opcode = rpn_table_at(parts->table, i),
                                          .tier = TIER_WIDE};
        if (operation.opcode->kind != RPN_BODY)
            continue;
        if (is_narrow(operation.opcode) && !classify_narrow(j, &operation, &taken))
            return NULL;
        JOB_APPEND(j, found, found_count, operation);
        operation.any = RPN_VECTOR;
        if (rpn_takes_any_type(operation.opcode))
            JOB_APPEND(j, found, found_count, operation);
    }

    population_operation *numbered = JOB_NEW(j, population_operation, found_count);
    *count = 0;
    for (operation_tier tier = TIER_QUICK; tier <= TIER_WIDE; tier++)
        for (size_t i = 0; i < found_count; i++)
            if (found[i].tier == tier) {
                found[i].name = job_format(j, "%s_%zu", found[i].opcode->entry.name, *count);
                numbered[(*count)++] = found[i];
            }
    return numbered;
}

/* Printing ----------------------------------------------------------------------------------- */

static bool print_function(rpn_parts *parts, const application *a, const ir_output *outputs,
                           size_t count, const char *opening, const char *closing)
{
    FILE *out = parts->source;
    if (ir_print_includes(a->b, outputs, count, out) && fputs(opening, out) >= 0 &&
        ir_print(a->b, outputs, count, out) && fprintf(out, "%s}\n\n", closing) >= 0)
        return true;
    return fail_run(parts->job, "%s", ir_failure(a->b) ? ir_failure(a->b) : "out of memory");
}

static bool print_forward(rpn_parts *parts, const population_operation *operation,
                          const application *a)
{
    job *j = parts->job;
    if (operation->tier != TIER_WIDE)
        return print_function(
            parts, a, &(ir_output){"result", a->outputs[0]}, 1,
            job_format(j, "KGEN_INLINE float forward_%s(float x, float y)\n{\n    float result;\n",
                       operation->name),
            "    return result;\n");
    ir_output outputs[MOST_FLOATS + 1] = {{"fails", a->failed}};
    for (size_t k = 0; k < a->output_count; k++)
        outputs[k + 1] = (ir_output){slot_text(j, "slots", a->input_count + k), a->outputs[k]};
    return print_function(
        parts, a, outputs, a->output_count + 1,
        job_format(j, "KGEN_INLINE bool forward_%s(__global float *slots)\n{\n    bool fails;\n",
                   operation->name),
        "    return fails;\n");
}

/* The chain rule's product, in which a zero wins over an infinity or a NaN. So a value that is not
 * used, such as a branch not taken, cannot spoil a gradient. */
static ir_value chain(ir_builder *b, ir_value adjoint, ir_value derivative)
{
    const ir_value zero = ir_f32(b, 0), product = ir_mul(b, adjoint, derivative);
    ir_scalar constant;
    if (ir_is_constant(b, derivative, &constant) && constant.f32 - constant.f32 == 0)
        return constant.f32 == 0 ? zero : product;
    return ir_select(b, ir_or(b, ir_equal(b, adjoint, zero), ir_equal(b, derivative, zero)), zero,
                     product);
}

static bool print_backward(rpn_parts *parts, const population_operation *operation,
                           const application *a)
{
    job *j = parts->job;
    bool is_wide = operation->tier == TIER_WIDE;
    ir_output outputs[MOST_FLOATS] = {{"x[0]", IR_NONE}, {"y[0]", IR_NONE}};
    for (size_t i = 0; is_wide && i < a->input_count; i++)
        outputs[i].target = slot_text(j, "adjoints", i);
    for (size_t k = 0; k < a->output_count; k++) {
        ir_value derivatives[MOST_FLOATS];
        if (!ir_gradient(a->b, a->outputs[k], a->inputs, a->input_count, derivatives))
            return fail_run(j, "out of memory");
        ir_value adjoint = ir_input(
            a->b, IR_F32, is_wide ? slot_text(j, "adjoints", a->input_count + k) : "adjoint");
        for (size_t i = 0; i < a->input_count; i++) {
            ir_value term = chain(a->b, adjoint, derivatives[i]);
            outputs[i].value = k ? ir_add(a->b, outputs[i].value, term) : term;
        }
    }
    const char *arguments = is_wide ? "__global const float *slots, __global float *adjoints"
                                    : "float *x, float *y, float adjoint";
    return print_function(
        parts, a, outputs, a->output_count ? a->input_count : 0,
        job_format(j, "KGEN_INLINE void backward_%s(%s)\n{\n", operation->name, arguments), "");
}

bool population_print_operation(rpn_parts *parts, const population_operation *operation)
{
    application forward, backward = {0};
    bool ok = apply(parts->job, operation, (const char *const[]){"x", "y"}, &forward) &&
              print_forward(parts, operation, &forward) &&
              apply(parts->job, operation, (const char *const[]){"x[0]", "y[0]"}, &backward) &&
              print_backward(parts, operation, &backward);
    ir_destroy(forward.b);
    ir_destroy(backward.b);
    return ok;
}
