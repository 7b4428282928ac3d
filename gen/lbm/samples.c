/* A first look at a spec's formulas, while their lines are known. The runtime sees every cell. */
#include "gen/lbm/keys.h"
#include "ir/infix.h"

#include <math.h>

enum { MOST_ACROSS_BOX = 33, MOST_ACROSS_FACE = 257 }; /* odd, so that the middle is one */

static void spread_points(job *j, const spec *s, int face, samples *taken)
{
    const int64_t *size = spec_parameter(s, "size")->integers;
    double cell = is_si(s) ? real_or(s, "cell_size", 1) : 1;
    int64_t most = face == WHOLE_BOX ? MOST_ACROSS_BOX : MOST_ACROSS_FACE, across[3];
    int normal = face == WHOLE_BOX ? -1 : face / 2;
    taken->count = 1;
    for (int axis = 0; axis < taken->axes; axis++) {
        across[axis] = axis == normal ? 1 : size[axis] < most ? size[axis] : most;
        taken->count *= (size_t)across[axis];
    }
    for (int64_t axis = 0, stride = 1; axis < taken->axes; stride *= across[axis++]) {
        taken->points[axis] = JOB_NEW(j, float, taken->count);
        for (int64_t k = 0; k < (int64_t)taken->count; k++) {
            int64_t step = k / stride % across[axis];
            int64_t index = across[axis] > 1 ? step * (size[axis] - 1) / (across[axis] - 1) : 0;
            double place = axis == normal ? (double)(face % 2 * size[axis]) : (double)index + 0.5;
            taken->points[axis][k] = (float)place * (float)cell;
        }
    }
}

static bool evaluate(job *j, const spec *s, ir_builder *b, const kgen_parameter *formulas,
                     samples *taken)
{
    const char *const *names = coordinate_names(s);
    const int64_t *size = spec_parameter(s, "size")->integers;
    double cell = is_si(s) ? real_or(s, "cell_size", 1) : 1;
    ir_binding bindings[6];
    for (int axis = 0; axis < taken->axes; axis++) {
        bindings[axis] = (ir_binding){names[axis], ir_input(b, IR_F32, names[axis])};
        bindings[taken->axes + axis] =
            (ir_binding){names[taken->axes + axis], ir_f32(b, (float)((double)size[axis] * cell))};
    }
    const void *const columns[] = {taken->points[0], taken->points[1], taken->points[2]};
    for (int k = 0; k < taken->components; k++) {
        ir_syntax_error syntax;
        ir_value value =
            ir_parse_infix(b, formulas->texts[k], bindings, 2 * (size_t)taken->axes, &syntax);
        if (value == IR_NONE)
            return fail_input(j, spec_where(s, formulas->name), "in %s: %s", formulas->name,
                              syntax.cause);
        taken->values[k] = JOB_NEW(j, float, taken->count);
        if (!ir_evaluate(b, value, columns, taken->count, taken->values[k]))
            return fail_run(j, "there is not enough memory to evaluate %s", formulas->name);
    }
    return true;
}

bool samples_take(job *j, const spec *s, const kgen_parameter *formulas, int face, samples *taken)
{
    *taken = (samples){.axes = lbm_axes(s), .components = (int)formulas->count};
    if (formulas->count == 0)
        return true;
    spread_points(j, s, face, taken);
    ir_builder *b = ir_create();
    bool ok = b ? evaluate(j, s, b, formulas, taken)
                : fail_run(j, "there is not enough memory to read %s", formulas->name);
    ir_destroy(b);
    return ok;
}

double samples_length(const samples *taken, size_t k)
{
    double squares = 0;
    for (int c = 0; c < taken->components; c++)
        squares += (double)taken->values[c][k] * (double)taken->values[c][k];
    return sqrt(squares);
}

const char *samples_describe(job *j, const samples *taken, size_t k)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    bool is_vector = taken->components > 1;
    for (int c = 0; c < taken->components; c++)
        fprintf(out, "%s%g", c ? ", " : is_vector ? "[" : "", (double)taken->values[c][k]);
    fputs(is_vector ? "] at" : " at", out);
    for (int axis = 0; axis < taken->axes; axis++) {
        double at = (double)taken->points[axis][k];
        fprintf(out, "%s %c = %g", axis ? "," : "", "xyz"[axis], at);
    }
    return text_close(j, &text);
}
