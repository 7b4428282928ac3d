#include "tests/ir/checks.h"

#include <float.h>
#include <math.h>
#include <string.h>

int graph_set_up(void **state)
{
    *state = ir_create();
    formula(*state, "x");
    return 0;
}

int graph_tear_down(void **state)
{
    ir_destroy(*state);
    return 0;
}

ir_value try_formula(ir_builder *b, const char *text, ir_syntax_error *error)
{
    ir_binding names[] = {{"x", IR_NONE}, {"y", IR_NONE}, {"z", IR_NONE}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i].value = ir_input(b, IR_F32, names[i].name);
    return ir_parse_infix(b, text, names, COUNT_OF(names), error);
}

ir_value formula(ir_builder *b, const char *text)
{
    ir_syntax_error error;
    const ir_value value = try_formula(b, text, &error);
    if (!value)
        fail_msg("%.80s: %s", text, error.cause);
    return value;
}

float value_at(const ir_builder *b, ir_value value, float x, float y, float z)
{
    float result;
    assert_true(ir_evaluate(b, value, (const void *[]){&x, &y, &z}, 1, &result));
    return result;
}

bool is_same(ir_type type, const void *first, const void *second)
{
    ir_scalar a = {0}, b = {0};
    memcpy(&a, first, ir_types[type].bytes);
    memcpy(&b, second, ir_types[type].bytes);
    return memcmp(first, second, ir_types[type].bytes) == 0 ||
           (type == IR_F32 && isnan(a.f32) && isnan(b.f32)) ||
           (type == IR_F64 && isnan(a.f64) && isnan(b.f64));
}

bool is_same_f32(float first, float second)
{
    return is_same(IR_F32, &first, &second);
}

/* Knuth's linear congruential generator from MMIX. */
uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

ir_scalar random_scalar(uint64_t *state, ir_type type)
{
    static const double reals[] = {0,   0,        1,   1,   2,       3,
                                   0.5, INFINITY, NAN, 3e9, FLT_MAX, FLT_TRUE_MIN};
    static const uint32_t integers[] = {0, 1, 2, UINT32_MAX, INT32_MAX, 1u << 31};
    const bool is_special = random_below(state, 2);
    const uint32_t bits = random_below(state, UINT32_MAX);
    const double size = is_special ? reals[bits % COUNT_OF(reals)] : bits / 7e8;
    const double real = random_below(state, 2) ? size : -size;
    switch (type) {
    case IR_BOOL:
        return (ir_scalar){.boolean = is_special};
    case IR_F32:
        return (ir_scalar){.f32 = (float)real};
    case IR_F64:
        return (ir_scalar){.f64 = real};
    default:
        return (ir_scalar){.u32 = is_special ? integers[bits % COUNT_OF(integers)] : bits};
    }
}

ir_value build_form(ir_builder *b, ir_form form, const ir_value operands[MAX_OPERANDS])
{
    const ir_form_info *info = &ir_forms[form];
    if (info->operation == OP_BITCAST)
        return ir_bitcast(b, info->result, operands[0]);
    if (info->operation == OP_CAST || info->operation == OP_SATURATE)
        return ir_convert(b, info->result, operands[0]);
    return ir_build(b, info->operation, operands[0], operands[1], operands[2]);
}
