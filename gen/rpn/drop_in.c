/* The stack machine's opcodes: a function for each, and a list of them all. */
#include "gen/rpn/opcodes.h"
#include "gen/rpn/parts.h"

#include <string.h>

enum { SLOT_LANES = 4, NAMES_IN_A_LINE = 6 };

static const kgen_argument_info single_arguments[] = {
    {"instance", KGEN_PASS_VALUE, KGEN_TYPE_U32}, {"ops", KGEN_PASS_INPUT, KGEN_TYPE_U32},
    {"scalars", KGEN_PASS_INPUT, KGEN_TYPE_F32},  {"vectors", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"states", KGEN_PASS_BUFFER, KGEN_TYPE_U32},  {"count", KGEN_PASS_VALUE, KGEN_TYPE_U32},
};

static const kgen_argument_info top_arguments[] = {
    {"instance", KGEN_PASS_VALUE, KGEN_TYPE_U32},
    {"states", KGEN_PASS_INPUT, KGEN_TYPE_U32},
    {"out", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    {"index", KGEN_PASS_VALUE, KGEN_TYPE_U32},
};

static const kgen_argument_info batch_arguments[] = {
    {"ops", KGEN_PASS_INPUT, KGEN_TYPE_U32},       {"op_count", KGEN_PASS_VALUE, KGEN_TYPE_U32},
    {"scalars", KGEN_PASS_INPUT, KGEN_TYPE_F32},   {"scalar_count", KGEN_PASS_VALUE, KGEN_TYPE_U32},
    {"vectors", KGEN_PASS_INPUT, KGEN_TYPE_F32},   {"vector_count", KGEN_PASS_VALUE, KGEN_TYPE_U32},
    {"instances", KGEN_PASS_INPUT, KGEN_TYPE_U32}, {"states", KGEN_PASS_BUFFER, KGEN_TYPE_U32},
    {"count", KGEN_PASS_VALUE, KGEN_TYPE_U32},
};

static const kgen_kernel_info kernels[] = {
    {"modular_rpn_geometric_kernel", .arguments = single_arguments,
     .argument_count = COUNT_OF(single_arguments)},
    {"modular_rpn_extract_top", .arguments = top_arguments,
     .argument_count = COUNT_OF(top_arguments)},
    {"modular_rpn_batch_kernel", .group_size = {64, 1, 1}, .arguments = batch_arguments,
     .argument_count = COUNT_OF(batch_arguments)},
};

/* A body sees a scalar of any type in all three lanes, but a slot has zeros after the first. The
 * standard opcodes only choose such values, so they take and give slots as they are. */
static bool spreads_scalars(const rpn_opcode *opcode)
{
    return opcode->kind == RPN_BODY && !opcode->is_standard;
}

static ir_value if_vector(ir_builder *b, ir_value tag, ir_value lane, ir_value otherwise)
{
    return ir_select(b, ir_convert(b, IR_BOOL, tag), lane, otherwise);
}

/* A value of any type is a whole slot. Its first three lanes go through the opcode as a vector, and
 * then its tag as a scalar. */
static void load_operands(job *j, ir_builder *b, const rpn_opcode *opcode, bool tags,
                          rpn_value *operands)
{
    for (size_t i = 0; i < opcode->pop_count; i++) {
        rpn_type type = opcode->pops[i].type;
        bool is_tag = tags && type == RPN_ANY;
        operands[i].type = type == RPN_SCALAR || is_tag ? RPN_SCALAR : RPN_VECTOR;
        for (int lane = 0; lane < RPN_LANES; lane++) {
            const char *source = job_format(j, "in[%zu].%c", i, is_tag ? 'w' : 'x' + lane);
            operands[i].lanes[lane] = ir_input(b, IR_F32, source);
        }
        if (type != RPN_ANY || tags || !spreads_scalars(opcode))
            continue;
        ir_value tag = ir_input(b, IR_F32, job_format(j, "in[%zu].w", i));
        for (int lane = 1; lane < RPN_LANES; lane++)
            operands[i].lanes[lane] =
                if_vector(b, tag, operands[i].lanes[lane], operands[i].lanes[0]);
    }
}

/* A spec's own condition may read values of any type, and must not see their tags instead. */
static ir_value choose_tag(job *j, ir_builder *b, const rpn_opcode *opcode,
                           const rpn_value *operands, size_t result)
{
    ir_value tags[RPN_MOST_OPERANDS];
    for (size_t i = 0; i < opcode->pop_count; i++)
        tags[i] = ir_input(b, IR_F32, job_format(j, "in[%zu].w", i));
    return rpn_choose(b, opcode, operands, result, tags);
}

/* The machine has set each result to a zero of its type. */
static size_t build_outputs(job *j, ir_builder *b, const rpn_opcode *opcode, ir_output *outputs)
{
    rpn_value operands[RPN_MOST_OPERANDS], results[RPN_MOST_OPERANDS], tags[RPN_MOST_OPERANDS];
    load_operands(j, b, opcode, true, operands);
    rpn_apply(b, opcode, operands, tags);
    load_operands(j, b, opcode, false, operands);
    ir_value failed = rpn_apply(b, opcode, operands, results);
    size_t count = 0;
    for (size_t i = 0; i < opcode->push_count; i++) {
        rpn_type type = opcode->pushes[i].type;
        if (type == RPN_ANY && spreads_scalars(opcode)) {
            tags[i].lanes[0] = choose_tag(j, b, opcode, operands, i);
            for (int lane = 1; lane < RPN_LANES; lane++)
                results[i].lanes[lane] =
                    if_vector(b, tags[i].lanes[0], results[i].lanes[lane], ir_f32(b, 0));
        }
        int lanes = type == RPN_SCALAR ? 1 : type == RPN_VECTOR ? RPN_LANES : SLOT_LANES;
        for (int lane = 0; lane < lanes; lane++)
            outputs[count++] =
                (ir_output){job_format(j, "out[%zu].%c", i, "xyzw"[lane]),
                            lane < RPN_LANES ? results[i].lanes[lane] : tags[i].lanes[0]};
    }
    if (opcode->may_fail)
        outputs[count++] = (ir_output){"*failed", failed};
    return count;
}

static bool print_function(job *j, const rpn_opcode *opcode, FILE *includes, FILE *out)
{
    ir_builder *b = ir_create();
    ir_output outputs[RPN_MOST_OPERANDS * SLOT_LANES + 1];
    size_t count = b ? build_outputs(j, b, opcode, outputs) : 0;
    fprintf(out, "\nMACHINE_OPCODE(%s)\n{\n", rpn_constant_name(j, opcode));
    bool ok =
        b && ir_print_includes(b, outputs, count, includes) && ir_print(b, outputs, count, out);
    fputs("}\n", out);
    ir_destroy(b);
    return ok || fail_run(j, "there is not enough memory to print the opcodes");
}

/* A bit for each operand of that type, from the deepest up. */
static unsigned mask_of(const rpn_operand *operands, size_t count, rpn_type type)
{
    unsigned mask = 0;
    for (size_t i = 0; i < count; i++)
        mask |= (unsigned)(operands[i].type == type) << i;
    return mask;
}

static bool is_computed(const rpn_opcode *opcode)
{
    return opcode->kind == RPN_BODY || opcode->kind == RPN_PERMUTATION;
}

static void print_effects(job *j, const rpn_table *table, FILE *out)
{
    fputs("\n#define FOR_EACH_OPCODE_EFFECT(X)", out);
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *o = rpn_table_at(table, i);
        fprintf(out, " \\\n    X(%s, %zu, %zu, %#x, %#x, %#x, %d)", rpn_constant_name(j, o),
                o->pop_count, o->push_count, mask_of(o->pops, o->pop_count, RPN_SCALAR),
                mask_of(o->pops, o->pop_count, RPN_VECTOR),
                mask_of(o->pushes, o->push_count, RPN_VECTOR), o->kind == RPN_PERMUTATION);
    }
    fputc('\n', out);
}

static void print_names(job *j, const rpn_table *table, bool computed, FILE *out)
{
    fprintf(out, "\n#define FOR_EACH_%s_OPCODE(X)", computed ? "COMPUTED" : "MACHINE");
    for (size_t i = 0, count = 0; i < rpn_table_size(table); i++)
        if (is_computed(rpn_table_at(table, i)) == computed)
            fprintf(out, "%s X(%s)", count++ % NAMES_IN_A_LINE ? "" : " \\\n   ",
                    rpn_constant_name(j, rpn_table_at(table, i)));
    fputc('\n', out);
}

static void print_limits(const rpn_table *table, FILE *out)
{
    size_t pops = 2, pushes = 1;
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *opcode = rpn_table_at(table, i);
        pops = opcode->pop_count > pops ? opcode->pop_count : pops;
        pushes = opcode->push_count > pushes ? opcode->push_count : pushes;
    }
    fprintf(out,
            "\n#define MACHINE_OPCODES %zu\n#define MACHINE_MOST_POPS %zu\n#define "
            "MACHINE_MOST_PUSHES %zu\n",
            rpn_table_size(table), pops, pushes);
}

bool rpn_add_drop_in(rpn_parts *parts)
{
    job *j = parts->job;
    rpn_table *table = rpn_spec_table(j, parts->spec, &(rpn_dialect){RPN_DIALECT_K3D});
    if (!table)
        return false;
    text_stream functions;
    FILE *out = text_open(j, &functions);
    bool ok = true;
    for (size_t i = 0; ok && i < rpn_table_size(table); i++)
        if (is_computed(rpn_table_at(table, i)))
            ok = print_function(j, rpn_table_at(table, i), parts->source, out);
    print_limits(table, parts->source);
    fprintf(parts->source, "#define MACHINE_HAS_LONE_DOT %d\n#define MACHINE_HAS_SUPERPOSE %d\n",
            rpn_has_standard(table, "fractal_emit") && rpn_has_standard(table, "dot"),
            rpn_has_standard(table, "ifelse") && rpn_has_standard(table, "superpose"));
    print_effects(j, table, parts->source);
    print_names(j, table, false, parts->source);
    print_names(j, table, true, parts->source);
    fprintf(parts->source, "\n#include \"rpn/drop_in.cl\"\n%s\n", text_close(j, &functions));
    fprintf(parts->summary, "A stack machine with %zu opcodes.\n", rpn_table_size(table));
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        JOB_APPEND(j, parts->kernels, parts->kernel_count, kernels[i]);
    rpn_table_destroy(table);
    return ok;
}
