/* The cumulant method of Geier, Schönherr, Pasquali and Krafczyk (Comput. Math. Appl. 70, 2015),
 * with every cumulant above the second order relaxed at a rate of 1. What a collision leaves is
 * then a Gaussian, which its moments up to the second order determine.
 *
 * The work is done in Hermite moments, the sums of f H(cx) H(cy) H(cz) with H = 1, c or
 * (c^2 - 1/3) / 2. They are the Taylor coefficients of density x exp(u.k + k.spread.k / 2), where
 * the spread is the covariance less 1/3. All but the density vanish at rest, and with the density
 * less 1 in its place they give the populations less their weights, so no digits cancel. */
#include "gen/lbm/moments.h"

/* An index has a digit of base 3 for each axis: an order of H, or in the end a velocity plus 1. */
enum { MOST_TERMS = 27 };
static const int strides[MOST_AXES + 1] = {1, 3, 9, MOST_TERMS};

static int digit(int index, int axis)
{
    return index / strides[axis] % 3;
}

/* The derivative of the exponential along an axis gives each coefficient from lower ones. Along an
 * axis of order 1 it needs no halving. */
static ir_value higher_moment(const body *out, const ir_value *terms, int index, const ir_value *u,
                              const tensor *spread)
{
    int axes = out->method->lattice.axes, along = 0;
    for (int axis = 0; axis < axes; axis++)
        if (digit(index, axis) == 1 || (digit(index, axis) == 2 && digit(index, along) == 0))
            along = axis;
    int lower = index - strides[along];
    ir_value sum = ir_mul(out->b, u[along], terms[lower]);
    for (int axis = 0; axis < axes; axis++)
        if (digit(lower, axis))
            sum = ir_fma(out->b, axis < along ? spread->at[axis][along] : spread->at[along][axis],
                         terms[lower - strides[axis]], sum);
    return scaled(out, (rational){1, digit(index, along)}, sum);
}

/* From the three orders along an axis to its three velocities. The one at rest takes what the
 * others leave, so the rounding of 1/6 costs no mass. */
static void to_velocities(const body *out, ir_value *terms, int first, int stride)
{
    ir_value zeroth = terms[first], odd = terms[first + stride];
    ir_value even = add_scaled(out, terms[first + 2 * stride], (rational){1, 6}, zeroth);
    terms[first] = add_scaled(out, even, (rational){-1, 2}, odd);
    terms[first + stride] = accumulate(out, zeroth, -2, even);
    terms[first + 2 * stride] = add_scaled(out, even, (rational){1, 2}, odd);
}

void expand_cumulants(body *out, const moments *m, ir_value inverse)
{
    ir_builder *b = out->b;
    const lattice *lat = &out->method->lattice;
    ir_value terms[MOST_TERMS] = {m->mass}, u[MOST_AXES] = {IR_NONE};
    for (int axis = 0; axis < lat->axes; axis++) {
        terms[strides[axis]] = m->momentum[axis];
        u[axis] = ir_mul(b, m->momentum[axis], inverse);
    }
    tensor spread = {0};
    FOR_EACH_COMPONENT(out, row, column) {
        ir_value flux = m->flux.at[row][column];
        terms[strides[row] + strides[column]] =
            scaled(out, (rational){1, 1 + (row == column)}, flux);
        spread.at[row][column] =
            ir_mul(b, ir_fma(b, ir_neg(b, u[row]), m->momentum[column], flux), inverse);
        ir_name(b, spread.at[row][column], "spread_%c%c", AXIS_NAMES[row], AXIS_NAMES[column]);
    }
    for (int index = 0; index < lat->count; index++)
        if (digit(index, 0) + digit(index, 1) + digit(index, 2) > 2)
            terms[index] =
                ir_name(b, higher_moment(out, terms, index, u, &spread), "hermite_%d%d%d",
                        digit(index, 0), digit(index, 1), digit(index, 2));

    for (int axis = lat->axes == 2 ? 1 : 2; axis >= 0; axis--)
        for (int index = 0; index < lat->count; index++)
            if (digit(index, axis) == 0)
                to_velocities(out, terms, index, strides[axis]);
    for (int i = 0; i < lat->count; i++) {
        int index = 0;
        for (int axis = 0; axis < lat->axes; axis++)
            index += (lat->directions[i].velocity[axis] + 1) * strides[axis];
        assign(out, "f", i, terms[index]);
    }
}
