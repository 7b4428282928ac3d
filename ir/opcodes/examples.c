#include "ir/opcodes/examples.h"

#include "ir/syntax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A number with this many significant digits was rounded to them; one with fewer is meant exactly,
 * but for the rounding of a few operations. */
enum { ROUNDED_DIGITS = 4 };
#define RELATIVE_TOLERANCE 0x1p-21f

static const char form_remedy[] =
    "write the operands, '->' and the results, as in '2 3 -> 5', or '1 0 -> fails'";

static float tolerance_of(const char *text, float value)
{
    int count = 0;
    bool has_point = false;
    for (text += strspn(text, "+- "); *text == '.' || (*text >= '0' && *text <= '9'); text++) {
        has_point |= *text == '.';
        count += *text != '.' && (count || *text != '0');
    }
    if (!isfinite(value) || value == 0)
        return 0;
    double unit = 1;
    while (unit > fabsf(value))
        unit /= 10;
    while (unit * 10 <= fabsf(value))
        unit *= 10;
    for (int i = 1; i < count; i++)
        unit /= 10;
    const float rounding = has_point && count >= ROUNDED_DIGITS ? (float)(unit / 2) : 0;
    return rounding + fabsf(value) * RELATIVE_TOLERANCE;
}

static bool read_results(const rpn_program *results, const ir_reading *right, rpn_example *example)
{
    rpn_outcome *expected = &example->expected;
    for (const rpn_token *at = results->tokens; at < results->tokens + results->count; at++) {
        const char *text = right->text + at->offset;
        if (at->kind == RPN_TOKEN_OPCODE || expected->count == RPN_MOST_OPERANDS)
            return ir_refuse(right, text, form_remedy, "the results must be up to %d plain values",
                             RPN_MOST_OPERANDS);
        const size_t i = expected->count++;
        expected->values[i].type = at->kind == RPN_TOKEN_VECTOR ? RPN_VECTOR : RPN_SCALAR;
        for (size_t lane = 0; lane < rpn_lane_count(expected->values[i].type); lane++) {
            if (at->kind == RPN_TOKEN_VECTOR)
                text += strcspn(text, "[,") + 1;
            expected->values[i].lanes[lane] = at->value[lane];
            example->tolerances[i][lane] = tolerance_of(text, at->value[lane]);
        }
    }
    return true;
}

static bool read_sides(const rpn_table *table, const rpn_opcode *opcode, rpn_names *names,
                       char *text, rpn_example *example, ir_syntax_error *error)
{
    const ir_reading left = {text, error};
    char *arrow = strstr(text, "->");
    if (!arrow)
        return ir_refuse(&left, text, form_remedy, "'->' is missing");
    *arrow = '\0';
    if (!rpn_parse(table, names, RPN_POSTFIX, text, &example->program, error))
        return false;
    const rpn_token last = {RPN_TOKEN_OPCODE, (uint32_t)rpn_table_index(table, opcode),
                            .offset = (uint32_t)(arrow - text)};
    if (!rpn_program_append(&example->program, last))
        return ir_refuse(&left, text, "", IR_NO_MEMORY);

    const ir_reading right = {arrow + 2, error};
    const ir_token word = ir_scan(right.text);
    example->expected = (rpn_outcome){.failed = ir_token_is_in_any_case(word, "fails") &&
                                                !ir_token_after(word).length};
    rpn_program results = {0};
    const bool read = example->expected.failed ||
                      (rpn_parse(table, names, RPN_POSTFIX, right.text, &results, error) &&
                       read_results(&results, &right, example));
    if (!read)
        error->offset += (size_t)(right.text - text);
    rpn_program_free(&results);
    return read;
}

bool rpn_example_read(const rpn_table *table, const rpn_opcode *opcode, const char **text,
                      rpn_example *example, ir_syntax_error *error)
{
    const char *start = *text, *end = strchrnul(start, ';');
    *text = *end ? end + 1 : NULL;
    char *copy = strndup(start, (size_t)(end - start));
    rpn_names *names = rpn_names_create(false);
    const bool read = copy && names
                          ? read_sides(table, opcode, names, copy, example, error)
                          : ir_refuse(&(ir_reading){start, error}, start, "", IR_NO_MEMORY);
    rpn_names_destroy(names);
    free(copy);
    return read;
}

bool rpn_example_holds(const rpn_example *example, const rpn_outcome *outcome)
{
    const rpn_outcome *expected = &example->expected;
    if (expected->failed || outcome->failed)
        return expected->failed == outcome->failed;
    bool holds = expected->count == outcome->count;
    for (size_t i = 0; holds && i < expected->count; i++) {
        holds = expected->values[i].type == outcome->values[i].type;
        for (size_t lane = 0; holds && lane < rpn_lane_count(expected->values[i].type); lane++) {
            const float wanted = expected->values[i].lanes[lane];
            const float found = outcome->values[i].lanes[lane];
            holds = found == wanted || (isnan(found) && isnan(wanted)) ||
                    fabsf(found - wanted) <= example->tolerances[i][lane];
        }
    }
    return holds;
}

bool rpn_fold(const rpn_table *table, const rpn_program *program, rpn_outcome *outcome,
              ir_syntax_error *error)
{
    ir_builder *b = ir_create();
    if (!b) {
        *error = (ir_syntax_error){.cause = IR_NO_MEMORY};
        return false;
    }
    rpn_stack stack;
    const bool built = rpn_build_stack(b, table, program, NULL, &stack, error);
    ir_scalar known = {0};
    if (built) {
        ir_is_constant(b, stack.failed, &known);
        *outcome = (rpn_outcome){.failed = known.boolean, .count = stack.count};
    }
    for (size_t i = 0; built && i < stack.count; i++) {
        outcome->values[i].type = stack.values[i].type;
        for (size_t lane = 0; lane < rpn_lane_count(stack.values[i].type); lane++) {
            ir_is_constant(b, stack.values[i].lanes[lane], &known);
            outcome->values[i].lanes[lane] = known.f32;
        }
    }
    ir_destroy(b);
    return built;
}

void rpn_outcome_print(const rpn_outcome *outcome, FILE *stream)
{
    if (outcome->failed || !outcome->count)
        fputs(outcome->failed ? "fails" : "nothing", stream);
    for (size_t i = 0; !outcome->failed && i < outcome->count; i++) {
        const float *lanes = outcome->values[i].lanes;
        fputs(i ? " " : "", stream);
        if (outcome->values[i].type == RPN_VECTOR)
            fprintf(stream, "[%.9g,%.9g,%.9g]", lanes[0], lanes[1], lanes[2]);
        else
            fprintf(stream, "%.9g", lanes[0]);
    }
}
