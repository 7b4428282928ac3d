/* Opposite directions collide in pairs. With s and d the sum and the difference of a pair, j the
 * momentum and cs the speed of sound, its two populations become even + odd and even - odd, where
 *
 *   even = (1 - omega_even) s/2 + omega_even w (rho + (c.j)^2 / (2 cs^4 rho) - j.j / (2 cs^2 rho))
 *   odd  = (1 - omega_odd)  d/2 + omega_odd  w (c.j) / cs^2
 *
 * BGK has one omega and TRT two. The lone rho is the only term that shifts when populations are
 * stored less their weights: it becomes rho - 1, which keeps its small digits. */
#include "gen/lbm/collision.h"

static const char axis_names[AXES] = {'x', 'y'};

/* The pairs of a lattice, each under its first direction, and the shells of pairs that share a
 * weight. */
typedef struct {
    int count, shell_count;
    int forward[MOST_DIRECTIONS], backward[MOST_DIRECTIONS], shell[MOST_DIRECTIONS];
    rational shell_weight[MOST_DIRECTIONS];
    bool has_rest;
} pairing;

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

static ir_value constant(ir_builder *b, rational value)
{
    return ir_f32(b, (float)rational_value(value));
}

static ir_value scaled(ir_builder *b, rational factor, ir_value x)
{
    return rational_equal(factor, WHOLE(1)) ? x : ir_mul(b, constant(b, factor), x);
}

/* sum + multiple * x, where the sum starts as IR_NONE. A zero multiple adds no term. */
static ir_value accumulate(ir_builder *b, ir_value sum, int multiple, ir_value x)
{
    if (multiple == 0)
        return sum;
    if (sum == IR_NONE)
        return multiple == -1 ? ir_neg(b, x) : scaled(b, WHOLE(multiple), x);
    if (multiple == 1 || multiple == -1)
        return multiple == 1 ? ir_add(b, sum, x) : ir_sub(b, sum, x);
    return ir_fma(b, constant(b, WHOLE(multiple)), x, sum);
}

static ir_value project(ir_builder *b, const int velocity[AXES], const ir_value vector[AXES])
{
    ir_value sum = IR_NONE;
    for (int axis = 0; axis < AXES; axis++)
        sum = accumulate(b, sum, velocity[axis], vector[axis]);
    return sum;
}

/* 1/x to within an ULP, from integer and fma operations alone. A correctly rounded division costs
 * twice as much and branches; a hardware approximation has other bits on each GPU. The seed is
 * within 5.1%, a cubic step leaves 1.3e-4, and a Newton step 1.7e-8. */
static ir_value reciprocal(ir_builder *b, ir_value x)
{
    ir_value one = ir_f32(b, 1), minus_x = ir_neg(b, x);
    ir_value seed =
        ir_bitcast(b, IR_F32, ir_sub(b, ir_u32(b, 0x7ef311c7), ir_bitcast(b, IR_U32, x)));
    ir_name(b, seed, "seed");
    ir_value miss = ir_name(b, ir_fma(b, minus_x, seed, one), "miss");
    ir_value closer = ir_name(b, ir_fma(b, seed, ir_fma(b, miss, miss, miss), seed), "closer");
    return ir_fma(b, closer, ir_fma(b, minus_x, closer, one), closer);
}

static ir_value element(const method *m, ir_builder *b, const char *array, int index)
{
    return ir_input(b, IR_F32, job_format(m->job, "%s[%d]", array, index));
}

static void assign(const method *m, body *out, const char *array, int index, ir_value value)
{
    JOB_APPEND(m->job, out->outputs, out->output_count,
               (ir_output){job_format(m->job, "%s[%d]", array, index), value});
}

typedef struct {
    ir_value sum[MOST_DIRECTIONS], difference[MOST_DIRECTIONS]; /* of each pair */
    ir_value mass;                                              /* the sum of all populations */
    ir_value momentum[AXES];
} moments;

static moments take_moments(const method *m, const pairing *pairs, ir_builder *b)
{
    moments cell = {.mass = pairs->has_rest ? element(m, b, "f", 0) : IR_NONE};
    for (int p = 0; p < pairs->count; p++) {
        int i = pairs->forward[p];
        ir_value forward = element(m, b, "f", i), backward = element(m, b, "f", pairs->backward[p]);
        cell.sum[p] = ir_name(b, ir_add(b, forward, backward), "sum_%d", i);
        cell.difference[p] = ir_name(b, ir_sub(b, forward, backward), "difference_%d", i);
        cell.mass = accumulate(b, cell.mass, 1, cell.sum[p]);
        for (int axis = 0; axis < AXES; axis++)
            cell.momentum[axis] =
                accumulate(b, cell.momentum[axis], m->lattice->directions[i].velocity[axis],
                           cell.difference[p]);
    }
    ir_name(b, cell.mass, "mass");
    for (int axis = 0; axis < AXES; axis++)
        ir_name(b, cell.momentum[axis], "j%c", axis_names[axis]);
    return cell;
}

/* Positions in rates[]. Each shell has two gains after these. */
enum { KEEP_EVEN, KEEP_ODD, EVEN_OVER_ODD, DENSITY_SCALE, FIRST_GAIN };
#define ODD_GAIN(shell) (FIRST_GAIN + 2 * (shell))      /* omega_odd w / cs^2 */
#define EVEN_GAIN(shell) (FIRST_GAIN + 2 * (shell) + 1) /* omega_odd w */

typedef struct {
    ir_value at[FIRST_GAIN + 2 * MOST_DIRECTIONS];
} rates;

/* Rounding the odd gains and KEEP_ODD apart would scale the momentum a little at every step. So the
 * first gain is rounded to a multiple of 2^-24, and the rest follow from it: exactly, where the
 * weights differ by powers of two. */
static rates relax(const method *m, const pairing *pairs, ir_builder *b, ir_value omega_even,
                   ir_value omega_odd)
{
    rational cs2 = lattice_sound_speed_squared(m->lattice), first = pairs->shell_weight[0];
    ir_value half = ir_f32(b, 0.5f);
    ir_value gain = ir_fma(b, constant(b, rational_divide(first, cs2)), omega_odd, half);
    gain = ir_name(b, ir_sub(b, gain, half), "gain");

    rates r = {.at[KEEP_EVEN] = ir_fma(b, ir_neg(b, half), omega_even, half), .at[KEEP_ODD] = half};
    for (int shell = 0; shell < pairs->shell_count; shell++) {
        int squares = 0;
        for (int p = 0; p < pairs->count; p++) {
            int cx = m->lattice->directions[pairs->forward[p]].velocity[0];
            squares += pairs->shell[p] == shell ? cx * cx : 0;
        }
        ir_value odd = scaled(b, rational_divide(pairs->shell_weight[shell], first), gain);
        r.at[ODD_GAIN(shell)] = odd;
        r.at[EVEN_GAIN(shell)] = scaled(b, cs2, odd);
        r.at[KEEP_ODD] = accumulate(b, r.at[KEEP_ODD], -squares, odd);
    }
    r.at[EVEN_OVER_ODD] = m->kind == COLLISION_BGK
                              ? ir_f32(b, 1)
                              : ir_div(b, scaled(b, first, omega_even), r.at[EVEN_GAIN(0)]);
    r.at[DENSITY_SCALE] =
        ir_div(b, constant(b, rational_multiply(WHOLE(2), cs2)), r.at[EVEN_OVER_ODD]);
    return r;
}

static void collide(const method *m, const pairing *pairs, const rates *r, bool shifted, body *out)
{
    ir_builder *b = out->b;
    moments cell = take_moments(m, pairs, b);

    /* v is the velocity over DENSITY_SCALE. An empty cell of plain populations stays empty. */
    ir_value scale = r->at[DENSITY_SCALE];
    ir_value density = ir_fma(b, cell.mass, scale, shifted ? scale : ir_f32(b, 0x1p-100f));
    ir_value inverse = ir_name(b, reciprocal(b, ir_name(b, density, "scaled_density")), "inverse");
    ir_value v[AXES];
    ir_value base =
        m->kind == COLLISION_BGK ? cell.mass : ir_mul(b, r->at[EVEN_OVER_ODD], cell.mass);
    for (int axis = 0; axis < AXES; axis++) {
        v[axis] = ir_name(b, ir_mul(b, cell.momentum[axis], inverse), "v%c", axis_names[axis]);
        base = ir_fma(b, ir_neg(b, cell.momentum[axis]), v[axis], base);
    }
    ir_name(b, base, "base");

    ir_value rest = cell.mass;
    for (int p = 0; p < pairs->count; p++) {
        int i = pairs->forward[p], shell = pairs->shell[p];
        const int *c = m->lattice->directions[i].velocity;
        ir_value floor = ir_name(b, ir_mul(b, r->at[EVEN_GAIN(shell)], base), "shell_%d", shell);
        ir_value drive = ir_mul(b, r->at[ODD_GAIN(shell)], project(b, c, cell.momentum));
        ir_value pull = ir_fma(b, ir_name(b, drive, "drive_%d", i), project(b, c, v), floor);
        ir_value even = ir_name(b, ir_fma(b, r->at[KEEP_EVEN], cell.sum[p], pull), "even_%d", i);
        ir_value odd =
            ir_name(b, ir_fma(b, r->at[KEEP_ODD], cell.difference[p], drive), "odd_%d", i);
        assign(m, out, "f", i, ir_add(b, even, odd));
        assign(m, out, "f", pairs->backward[p], ir_sub(b, even, odd));
        rest = accumulate(b, rest, -2, even);
    }
    /* The rest population takes what is left, so that no rounded constant leaks mass. */
    if (pairs->has_rest)
        assign(m, out, "f", 0, rest);
}

void derive_rates(const method *m, body *out)
{
    pairing pairs = pair_up(m->lattice);
    rates r = relax(m, &pairs, out->b, ir_input(out->b, IR_F32, "omega_even"),
                    ir_input(out->b, IR_F32, "omega_odd"));
    for (int k = 0; k < FIRST_GAIN + 2 * pairs.shell_count; k++)
        assign(m, out, "rates", k, r.at[k]);
}

void derive_collision(const method *m, body *out)
{
    pairing pairs = pair_up(m->lattice);
    rates r = {0};
    for (int k = 0; k < FIRST_GAIN + 2 * pairs.shell_count; k++)
        r.at[k] = element(m, out->b, "rates", k);
    collide(m, &pairs, &r, true, out);
}

void derive_plain_collision(const method *m, body *out)
{
    method bgk = {m->job, m->lattice, COLLISION_BGK};
    pairing pairs = pair_up(m->lattice);
    ir_value omega = ir_input(out->b, IR_F32, "omega");
    rates r = relax(&bgk, &pairs, out->b, omega, omega);
    collide(&bgk, &pairs, &r, false, out);
}

/* w (rho - 1 + rho (c.u / cs^2 + (c.u)^2 / (2 cs^4) - u.u / (2 cs^2))) */
void derive_equilibrium(const method *m, body *out)
{
    ir_builder *b = out->b;
    rational linear = rational_divide(WHOLE(1), lattice_sound_speed_squared(m->lattice));
    rational square = rational_divide(rational_multiply(linear, linear), WHOLE(2));
    ir_value density = element(m, b, "moments", 0), u[AXES], uu = IR_NONE;
    for (int axis = 0; axis < AXES; axis++) {
        u[axis] = element(m, b, "moments", 1 + axis);
        uu = accumulate(b, uu, 1, ir_mul(b, u[axis], u[axis]));
    }
    ir_value excess = ir_name(b, ir_sub(b, density, ir_f32(b, 1)), "excess");
    ir_value base = ir_name(b, scaled(b, rational_divide(linear, WHOLE(-2)), uu), "base");
    for (int i = 0; i < m->lattice->count; i++) {
        const direction *d = &m->lattice->directions[i];
        ir_value cu = project(b, d->velocity, u), terms = base;
        if (cu != IR_NONE)
            terms = ir_fma(b, ir_name(b, cu, "cu_%d", i),
                           ir_fma(b, constant(b, square), cu, constant(b, linear)), base);
        assign(m, out, "f", i, scaled(b, d->weight, ir_fma(b, density, terms, excess)));
    }
}

void derive_moments(const method *m, body *out)
{
    ir_builder *b = out->b;
    pairing pairs = pair_up(m->lattice);
    moments cell = take_moments(m, &pairs, b);
    ir_value density = ir_name(b, ir_add(b, cell.mass, ir_f32(b, 1)), "density");
    assign(m, out, "moments", 0, density);
    for (int axis = 0; axis < AXES; axis++)
        assign(m, out, "moments", 1 + axis, ir_div(b, cell.momentum[axis], density));
}
