/* What a sample's programs should give. They are built whole, as for the compiled kernel, so this
 * shares nothing with the translator or the interpreter but the bodies of the opcodes. */
#include "ir/opcodes/program.h"
#include "tools/rpn/population_sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 512, BLOCK_QUADS = BLOCK_ROWS / 4 };

/* Inputs are the columns and then, if it is to be differentiated, the constants. */
typedef struct {
    job memory;
    ir_builder *b;
    ir_value *inputs;
    const void **columns;
    size_t constant_count;
    ir_value value;
    bool is_sound;
} built_program;

static bool names_a_slot(const sample *s, const uint16_t *token, const uint16_t *end)
{
    const rpn_opcode *next = token + 1 < end ? rpn_table_decode(s->table, token[1]) : NULL;
    return next && (next->kind == RPN_STORE || next->kind == RPN_RECALL);
}

/* Returns false for an unknown opcode. */
static bool read_tokens(const sample *s, size_t program, bool varies_constants, built_program *p,
                        rpn_result *variables, rpn_program *read)
{
    const float *constants = s->constants + program * s->width;
    const uint16_t *end = s->tokens + (program + 1) * s->width;
    for (const uint16_t *at = end - s->width; at < end && *at != KGEN_RPN_TOKEN_PADDING; at++) {
        rpn_token token = {.kind = RPN_TOKEN_VARIABLE, .index = *at - KGEN_RPN_TOKEN_COLUMN};
        if (*at < KGEN_RPN_TOKEN_COLUMN) {
            const rpn_opcode *opcode = rpn_table_decode(s->table, *at);
            if (!opcode)
                return false;
            token.kind = RPN_TOKEN_OPCODE;
            token.index = (uint32_t)rpn_table_index(s->table, opcode);
        } else if (*at >= KGEN_RPN_TOKEN_VECTOR) {
            bool is_vector = *at == KGEN_RPN_TOKEN_VECTOR;
            bool varies = varies_constants && !names_a_slot(s, at, end);
            token.index = (uint32_t)(SAMPLE_COLUMNS + p->constant_count);
            rpn_value *value = &variables[token.index].value;
            value->type = is_vector ? RPN_VECTOR : RPN_SCALAR;
            for (size_t lane = 0; lane < (is_vector ? RPN_LANES : 1); lane++) {
                size_t k = p->constant_count++;
                if (k == s->width)
                    return false;
                value->lanes[lane] =
                    varies ? p->inputs[SAMPLE_COLUMNS + k] : ir_f32(p->b, constants[k]);
            }
        }
        JOB_APPEND(&p->memory, read->tokens, read->count, token);
    }
    return true;
}

/* The caller releases it, even after a failure. */
static bool build(const sample *s, size_t program, bool varies_constants, built_program *p)
{
    *p = (built_program){.memory.exhausted = s->job->exhausted, .b = ir_create()};
    if (!p->b)
        return fail_run(s->job, "out of memory");
    size_t input_count = SAMPLE_COLUMNS + (varies_constants ? s->most_constants : 0);
    rpn_result *variables = JOB_NEW(&p->memory, rpn_result, SAMPLE_COLUMNS + s->width + 1);
    p->inputs = JOB_NEW(&p->memory, ir_value, SAMPLE_COLUMNS + s->width);
    p->columns = JOB_NEW(&p->memory, const void *, input_count);
    for (size_t i = 0; i < input_count; i++) {
        p->inputs[i] = ir_input(p->b, IR_F32, job_format(&p->memory, "input_%zu", i));
        if (i < SAMPLE_COLUMNS) {
            variables[i].value.lanes[0] = p->inputs[i];
            p->columns[i] = s->columns[i];
            continue;
        }
        float *column = JOB_NEW(&p->memory, float, s->rows);
        for (size_t row = 0; row < s->rows; row++)
            column[row] = s->constants[program * s->width + i - SAMPLE_COLUMNS];
        p->columns[i] = column;
    }
    rpn_program read = {0};
    rpn_result result;
    ir_syntax_error error;
    p->is_sound = read_tokens(s, program, varies_constants, p, variables, &read) &&
                  rpn_build(p->b, s->table, &read, variables, &result, &error) &&
                  result.value.type == RPN_SCALAR;
    p->value = p->is_sound ? rpn_lane_or_nan(p->b, &result, 0) : ir_f32(p->b, NAN);
    return true;
}

static void release(built_program *p)
{
    ir_destroy(p->b);
    job_finish(&p->memory);
}

static bool evaluate(const sample *s, const built_program *p, ir_value value, float *results)
{
    return ir_evaluate(p->b, value, p->columns, s->rows, results) ||
           fail_run(s->job, "cannot evaluate a program on the host");
}

bool sample_evaluate(const sample *s, size_t program, float *outputs, bool *is_sound)
{
    built_program p;
    bool ok = build(s, program, false, &p) && evaluate(s, &p, p.value, outputs);
    *is_sound = p.is_sound;
    release(&p);
    return ok;
}

bool sample_differentiate(const sample *s, size_t program, size_t constant, float *outputs,
                          float *slopes)
{
    built_program p;
    ir_value slope = IR_NONE;
    bool ok = build(s, program, true, &p);
    if (ok)
        ir_gradient(p.b, p.value, p.inputs + SAMPLE_COLUMNS + constant, 1, &slope);
    ok = ok && evaluate(s, &p, p.value, outputs) && evaluate(s, &p, slope, slopes);
    release(&p);
    return ok;
}

static float loss_term(const sample *s, const float *outputs, size_t row, kgen_rpn_loss loss)
{
    float error = row < s->rows ? outputs[row] - s->columns[SAMPLE_COLUMNS][row] : 0;
    return loss == KGEN_RPN_MSE ? error * error : fabsf(error);
}

/* As docs/populations.md defines it. */
static float ordered_loss(const sample *s, const float *outputs, kgen_rpn_loss loss)
{
    float high = 0, low = 0;
    for (size_t first = 0; first < s->rows; first += BLOCK_ROWS) {
        float sums[BLOCK_QUADS];
        for (size_t q = 0, row = first; q < BLOCK_QUADS; q++, row += 4)
            sums[q] = (loss_term(s, outputs, row, loss) + loss_term(s, outputs, row + 1, loss)) +
                      (loss_term(s, outputs, row + 2, loss) + loss_term(s, outputs, row + 3, loss));
        for (size_t half = BLOCK_QUADS / 2; half > 0; half /= 2)
            for (size_t q = 0; q < half; q++)
                sums[q] += sums[q + half];
        float larger = fmaxf(high, sums[0]), smaller = fminf(high, sums[0]);
        high += sums[0];
        low += smaller - (high - larger);
    }
    float mean = (high + low) / (float)s->rows;
    return isfinite(mean) ? mean : INFINITY;
}

bool sample_check_loss(const sample *s, size_t program, const float *outputs, kgen_rpn_loss loss,
                       float found)
{
    float ordered = ordered_loss(s, outputs, loss);
    double exact = 0;
    for (size_t row = 0; row < s->rows; row++)
        exact += (double)loss_term(s, outputs, row, loss) / (double)s->rows;
    if (isinf(ordered))
        exact = INFINITY;
    /* Nine levels of sums and three more roundings; in fast maths, the functions' own errors. */
    double tolerance = s->is_strict ? 12 * 0x1p-24 : 1e-4;
    bool is_near =
        isinf(exact) ? found == INFINITY : fabs(found - exact) <= tolerance * exact + 0x1p-149;
    if (is_near && (!s->is_strict || found == ordered))
        return true;
    return fail_run(s->job, "the loss of program %zu is %.9g, but should be %.9g (%.9g in f64)",
                    program, found, ordered, exact);
}

/* The device applies the chain rule in another order, and a derivative may be the small difference
 * of large terms. So the error is measured against the whole gradient's terms. */
static bool check_derivatives(const sample *s, size_t program, built_program *p, kgen_rpn_loss loss,
                              const float *found)
{
    ir_value *derivatives = JOB_NEW(&p->memory, ir_value, s->most_constants);
    double *means = JOB_NEW(&p->memory, double, s->most_constants), scale = 1e-3;
    float *outputs = JOB_NEW(&p->memory, float, 2 * s->rows), *slopes = outputs + s->rows;
    ir_gradient(p->b, p->value, p->inputs + SAMPLE_COLUMNS, s->most_constants, derivatives);
    if (!evaluate(s, p, p->value, outputs))
        return false;
    bool is_finite = isfinite(ordered_loss(s, outputs, loss));
    for (size_t k = 0; is_finite && k < p->constant_count; k++) {
        if (!evaluate(s, p, derivatives[k], slopes))
            return false;
        for (size_t row = 0; row < s->rows; row++) {
            double error = outputs[row] - s->columns[SAMPLE_COLUMNS][row];
            double weight = loss == KGEN_RPN_MSE ? 2 * error : (error > 0) - (error < 0);
            means[k] += weight * slopes[row] / (double)s->rows;
            scale += fabs(weight * slopes[row]) / (double)s->rows;
        }
    }
    double tolerance = (s->is_strict ? 1e-5 : 1e-3) * scale;
    for (size_t k = 0; isfinite(scale) && k < s->most_constants; k++)
        if (!(fabs(found[k] - means[k]) <= tolerance))
            return fail_run(s->job, "derivative %zu of program %zu is %.9g, but should be %.9g", k,
                            program, found[k], means[k]);
    return true;
}

bool sample_check_gradient(const sample *s, size_t program, kgen_rpn_loss loss, const float *found)
{
    built_program p;
    bool ok = build(s, program, true, &p) && check_derivatives(s, program, &p, loss, found);
    release(&p);
    return ok;
}
