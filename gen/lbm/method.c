#include "gen/lbm/method.h"

#include "gen/lbm/lbm.h"

const char *const collision_names[] = {
    [COLLISION_BGK] = "bgk",
    [COLLISION_TRT] = "trt",
    [COLLISION_MRT] = "mrt",
    [COLLISION_REGULARIZED] = "regularized",
    [COLLISION_REGULARIZED_MOMENTS] = "regularized_moments",
    [COLLISION_CUMULANT] = "cumulant",
    NULL,
};

static pairing pair_up(const lattice *lat)
{
    pairing pairs = {.has_rest = lattice_opposite(lat, 0) == 0};
    for (int i = 0; i < lat->count; i++) {
        int opposite = lattice_opposite(lat, i), shell = 0;
        if (opposite <= i)
            continue;
        rational weight = lat->directions[i].weight;
        while (shell < pairs.shell_count && !rational_equal(pairs.shell_weight[shell], weight))
            shell++;
        if (shell == pairs.shell_count)
            pairs.shell_weight[pairs.shell_count++] = weight;
        pairs.forward[pairs.count] = i;
        pairs.backward[pairs.count] = opposite;
        pairs.shell[pairs.count++] = shell;
    }
    return pairs;
}

method *method_of(job *j, const spec *s)
{
    method *m = JOB_NEW(j, method, 1);
    m->job = j;
    m->lattice = lattice_of(s);
    m->pairs = pair_up(&m->lattice);
    for (size_t kind = 0; collision_names[kind]; kind++)
        if (lbm_chooses(s, "collision", collision_names[kind]))
            m->kind = (collision_kind)kind;
    m->type = lbm_chooses(s, "storage", "f64") ? IR_F64 : IR_F32;
    m->has_force = lbm_has_body_force(s);
    m->has_smagorinsky = lbm_has_smagorinsky(s);
    return m;
}

ir_value element(const body *out, const char *array, int index)
{
    return ir_input(out->b, out->type, job_format(out->method->job, "%s[%d]", array, index));
}

void assign(body *out, const char *array, int index, ir_value value)
{
    job *j = out->method->job;
    JOB_APPEND(j, out->outputs, out->output_count,
               (ir_output){job_format(j, "%s[%d]", array, index), value});
}

ir_value number(const body *out, double value)
{
    return out->type == IR_F64 ? ir_f64(out->b, value) : ir_f32(out->b, (float)value);
}

ir_value constant(const body *out, rational value)
{
    return number(out, rational_value(value));
}

ir_value scaled(const body *out, rational factor, ir_value x)
{
    return add_product(out, IR_NONE, constant(out, factor), x);
}

ir_value add_product(const body *out, ir_value sum, ir_value factor, ir_value x)
{
    return sum == IR_NONE ? ir_mul(out->b, factor, x) : ir_fma(out->b, factor, x, sum);
}

ir_value add_scaled(const body *out, ir_value sum, rational factor, ir_value x)
{
    return rational_equal(factor, WHOLE(0)) ? sum : add_product(out, sum, constant(out, factor), x);
}

ir_value accumulate(const body *out, ir_value sum, int factor, ir_value x)
{
    return add_scaled(out, sum, WHOLE(factor), x);
}

ir_value project(const body *out, const int velocity[MOST_AXES], const ir_value vector[MOST_AXES])
{
    ir_value sum = IR_NONE;
    for (int axis = 0; axis < MOST_AXES; axis++)
        sum = accumulate(out, sum, velocity[axis], vector[axis]);
    return sum;
}

/* In f32, from integer and fma operations alone. A correctly rounded division costs twice as much
 * and branches; a hardware approximation has other bits on each GPU. The seed is within 5.1%, a
 * cubic step leaves 1.3e-4, and a Newton step 1.7e-8. */
ir_value reciprocal(const body *out, ir_value x)
{
    ir_builder *b = out->b;
    ir_value one = number(out, 1);
    if (out->type == IR_F64)
        return ir_div(b, one, x);
    ir_value minus_x = ir_neg(b, x);
    ir_value seed =
        ir_bitcast(b, IR_F32, ir_sub(b, ir_u32(b, 0x7ef311c7), ir_bitcast(b, IR_U32, x)));
    ir_name(b, seed, "seed");
    ir_value miss = ir_name(b, ir_fma(b, minus_x, seed, one), "miss");
    ir_value closer = ir_name(b, ir_fma(b, seed, ir_fma(b, miss, miss, miss), seed), "closer");
    return ir_fma(b, closer, ir_fma(b, minus_x, closer, one), closer);
}
