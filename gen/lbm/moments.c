#include "gen/lbm/moments.h"

#include <float.h>
#include <stdlib.h>

static const int *velocity_of(const body *out, int pair)
{
    return out->method->lattice.directions[out->method->pairs.forward[pair]].velocity;
}

/* From populations ---------------------------------------------------------------------------- */

populations read_populations(const body *out)
{
    ir_builder *b = out->b;
    const pairing *pairs = &out->method->pairs;
    populations f = {.rest = pairs->has_rest ? element(out, "f", 0) : IR_NONE};
    for (int p = 0; p < pairs->count; p++) {
        int i = pairs->forward[p];
        ir_value forward = element(out, "f", i), backward = element(out, "f", pairs->backward[p]);
        f.sum[p] = ir_name(b, ir_add(b, forward, backward), "sum_%d", i);
        f.difference[p] = ir_name(b, ir_sub(b, forward, backward), "difference_%d", i);
    }
    return f;
}

static void add_momentum(const body *out, const populations *f, moments *m)
{
    for (int axis = 0; axis < out->method->lattice.axes; axis++) {
        for (int p = 0; p < out->method->pairs.count; p++)
            m->momentum[axis] =
                accumulate(out, m->momentum[axis], velocity_of(out, p)[axis], f->difference[p]);
        ir_name(out->b, m->momentum[axis], "j%c", AXIS_NAMES[axis]);
    }
}

moments conserved_moments(const body *out, const populations *f)
{
    moments m = {.mass = f->rest};
    for (int p = 0; p < out->method->pairs.count; p++)
        m.mass = accumulate(out, m.mass, 1, f->sum[p]);
    ir_name(out->b, m.mass, "mass");
    add_momentum(out, f, &m);
    return m;
}

/* The first pair whose velocity differs from this one's in signs alone. */
static int first_mirror_image(const body *out, int pair)
{
    const int *c = velocity_of(out, pair);
    for (int p = 0;; p++) {
        const int *other = velocity_of(out, p);
        if (abs(other[0]) == abs(c[0]) && abs(other[1]) == abs(c[1]) && abs(other[2]) == abs(c[2]))
            return p;
    }
}

/* Mirror images count alike towards the mass and the diagonal, so they are summed once. */
moments all_moments(const body *out, const populations *f)
{
    const method *how = out->method;
    ir_value images[MOST_DIRECTIONS] = {IR_NONE};
    for (int p = 0; p < how->pairs.count; p++) {
        int first = first_mirror_image(out, p);
        images[first] = accumulate(out, images[first], 1, f->sum[p]);
    }
    moments m = {.mass = f->rest};
    for (int p = 0; p < how->pairs.count; p++)
        m.mass = accumulate(out, m.mass, images[p] != IR_NONE, images[p]);
    ir_name(out->b, m.mass, "mass");
    add_momentum(out, f, &m);

    rational pressure = rational_subtract(WHOLE(0), lattice_sound_speed_squared(&how->lattice));
    FOR_EACH_COMPONENT(out, row, column) {
        const ir_value *terms = row == column ? images : f->sum;
        ir_value sum = IR_NONE;
        for (int p = 0; p < how->pairs.count; p++)
            if (terms[p] != IR_NONE)
                sum = accumulate(out, sum, velocity_of(out, p)[row] * velocity_of(out, p)[column],
                                 terms[p]);
        if (row == column)
            sum = add_scaled(out, sum, pressure, m.mass);
        m.flux.at[row][column] =
            ir_name(out->b, sum, "flux_%c%c", AXIS_NAMES[row], AXIS_NAMES[column]);
    }
    return m;
}

ir_value trace(const body *out, const tensor *t)
{
    ir_value sum = IR_NONE;
    for (int axis = 0; axis < out->method->lattice.axes; axis++)
        sum = accumulate(out, sum, 1, t->at[axis][axis]);
    return sum;
}

/* To populations ------------------------------------------------------------------------------ */

/* A multiple of the weights, by shell. The rest direction is a last shell. */
typedef struct {
    rational at[MOST_DIRECTIONS];
    rational missing; /* from the total that they should have */
} coefficients;

/* The value of that type that constant() gives. */
static rational representable(const body *out, rational value)
{
    int bits = out->type == IR_F64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    double size = rational_value(value);
    for (; size >= 1; bits--)
        size /= 2;
    for (; size < 0.5 && bits < 60; bits++)
        size *= 2;
    return rational_round(value, bits);
}

/* Rounds factor x w for each shell so that the sum of counts[shell] x coefficient, which mass or
 * momentum is multiplied by at every step, is exactly `total`. Each term of that sum is made a
 * multiple of the ULP below 1, and one shell takes what the others leave. Its count must be a
 * power of two; the rest direction's is, and so is that of the axes for a sum over cx^2. */
static coefficients balance(const body *out, rational factor, const int *counts, rational total)
{
    const method *how = out->method;
    int digits = out->type == IR_F64 ? DBL_MANT_DIG : FLT_MANT_DIG, taker = -1;
    coefficients c = {.missing = total};
    double largest = 0;
    for (int shell = 0; shell < how->pairs.shell_count + how->pairs.has_rest; shell++) {
        rational weight = shell < how->pairs.shell_count ? how->pairs.shell_weight[shell]
                                                         : how->lattice.directions[0].weight;
        int twos =
            __builtin_ctz((unsigned)counts[shell] | 16u); /* finer would overflow f64's fractions */
        c.at[shell] =
            representable(out, rational_round(rational_multiply(factor, weight), digits + twos));
        rational share = rational_multiply(WHOLE(counts[shell]), c.at[shell]);
        c.missing = rational_subtract(c.missing, share);
        if (counts[shell] == 1 << twos && rational_value(share) > largest)
            largest = rational_value(share), taker = shell;
    }
    if (taker < 0)
        return c;
    rational count = WHOLE(counts[taker]);
    rational wanted = rational_add(c.at[taker], rational_divide(c.missing, count));
    c.at[taker] = representable(out, wanted);
    c.missing = rational_multiply(count, rational_subtract(wanted, c.at[taker]));
    return c;
}

typedef struct {
    rational trace_factor;              /* 1 / (2 cs^2) */
    coefficients zeroth, first, second; /* w, w / cs^2 and w / (2 cs^4) */
} expansion;

static expansion expansion_of(const body *out)
{
    const pairing *pairs = &out->method->pairs;
    int members[MOST_DIRECTIONS] = {0}, squares[MOST_DIRECTIONS] = {0};
    for (int p = 0; p < pairs->count; p++) {
        members[pairs->shell[p]] += 2;
        squares[pairs->shell[p]] += 2 * velocity_of(out, p)[0] * velocity_of(out, p)[0];
    }
    members[pairs->shell_count] = pairs->has_rest;
    rational linear = rational_divide(WHOLE(1), lattice_sound_speed_squared(&out->method->lattice));
    rational half = rational_divide(linear, WHOLE(2));
    expansion e = {.trace_factor = representable(out, half)};
    e.zeroth = balance(out, WHOLE(1), members, WHOLE(1));
    e.first = balance(out, linear, squares, WHOLE(1));
    e.second = balance(out, rational_multiply(linear, half), squares, e.trace_factor);
    return e;
}

/* sum + coefficient x multiple x value, with no new rounding of the coefficient. */
static ir_value add_term(const body *out, ir_value sum, rational coefficient, int multiple,
                         ir_value value)
{
    if (abs(multiple) > 2)
        return add_scaled(out, sum, coefficient, scaled(out, WHOLE(multiple), value));
    return add_scaled(out, sum, rational_multiply(coefficient, WHOLE(multiple)), value);
}

/* The diagonal comes first, so that mirror images share it. */
static ir_value even_part(const body *out, const expansion *e, int pair, ir_value base,
                          const tensor *flux)
{
    const int shell = out->method->pairs.shell[pair], *c = velocity_of(out, pair);
    ir_value even = ir_name(out->b, scaled(out, e->zeroth.at[shell], base), "shell_%d", shell);
    for (int axis = 0; axis < out->method->lattice.axes; axis++)
        even = add_term(out, even, e->second.at[shell], c[axis] * c[axis], flux->at[axis][axis]);
    FOR_EACH_COMPONENT(out, row, column)
        if (row != column)
            even = add_term(out, even, e->second.at[shell], 2 * c[row] * c[column],
                            flux->at[row][column]);
    return even;
}

static void assign_keeping(body *out, int i, ir_value keep, ir_value value)
{
    assign(out, "f", i, keep ? ir_fma(out->b, keep, element(out, "f", i), value) : value);
}

void expand(body *out, const moments *m, kept keep)
{
    ir_builder *b = out->b;
    const pairing *pairs = &out->method->pairs;
    expansion e = expansion_of(out);
    populations f = read_populations(out);
    ir_value flux_trace = ir_name(b, trace(out, &m->flux), "trace");
    ir_value base = ir_fma(b, ir_neg(b, constant(out, e.trace_factor)), flux_trace, m->mass);
    ir_name(b, base, "base");

    if (pairs->has_rest) {
        ir_value rest = scaled(out, e.zeroth.at[pairs->shell_count], base);
        rest = add_scaled(out, rest, e.second.missing, flux_trace);
        if (keep.sum)
            rest = ir_fma(b, keep.sum, ir_add(b, f.rest, f.rest), rest);
        assign_keeping(out, 0, keep.each, rest);
    }
    for (int p = 0; p < pairs->count; p++) {
        const int i = pairs->forward[p], *c = velocity_of(out, p);
        ir_value even = even_part(out, &e, p, base, &m->flux);
        if (keep.sum)
            even = ir_fma(b, keep.sum, f.sum[p], even);
        ir_name(b, even, "even_%d", i);
        /* The odd part is gain x odd. A gain near 1/3 must be fused into a sum: on its own, the
         * product rounds more often one way than the other, and momentum drifts. */
        ir_value gain = constant(out, e.first.at[pairs->shell[p]]);
        ir_value odd = project(out, c, m->momentum);
        if (keep.difference) {
            odd = ir_fma(b, gain, odd, ir_mul(b, keep.difference, f.difference[p]));
            gain = number(out, 1);
        }
        assign_keeping(out, i, keep.each, ir_fma(b, gain, odd, even));
        assign_keeping(out, pairs->backward[p], keep.each, ir_fma(b, ir_neg(b, gain), odd, even));
    }
}
