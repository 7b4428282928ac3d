/* BGK and TRT in two dimensions and f32, with no force and no eddy viscosity. Stored digests hold
 * these to this order of operations; collision.c has every other case.
 *
 * Opposite directions collide in pairs. With s and d the sum and the difference of a pair, j the
 * momentum and cs the speed of sound, its two populations become even + odd and even - odd, where
 *
 *   even = (1 - omega_even) s/2 + omega_even w (rho + (c.j)^2 / (2 cs^4 rho) - j.j / (2 cs^2 rho))
 *   odd  = (1 - omega_odd)  d/2 + omega_odd  w (c.j) / cs^2
 *
 * BGK has one omega and TRT two. The lone rho is the only term that shifts when populations are
 * stored less their weights: it becomes rho - 1, which keeps its small digits. */
#include "gen/lbm/collision.h"
#include "gen/lbm/moments.h"
#include "templates/lbm/layout.h"

enum { PLANE = 2 };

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
static rates relax(const body *out, bool two_rates, ir_value omega_even, ir_value omega_odd)
{
    ir_builder *b = out->b;
    const method *m = out->method;
    const pairing *pairs = &m->pairs;
    rational cs2 = lattice_sound_speed_squared(&m->lattice), first = pairs->shell_weight[0];
    ir_value half = ir_f32(b, 0.5f);
    ir_value gain = ir_fma(b, constant(out, rational_divide(first, cs2)), omega_odd, half);
    gain = ir_name(b, ir_sub(b, gain, half), "gain");

    rates r = {.at[KEEP_EVEN] = ir_fma(b, ir_neg(b, half), omega_even, half), .at[KEEP_ODD] = half};
    for (int shell = 0; shell < pairs->shell_count; shell++) {
        int squares = 0;
        for (int p = 0; p < pairs->count; p++) {
            int cx = m->lattice.directions[pairs->forward[p]].velocity[0];
            squares += pairs->shell[p] == shell ? cx * cx : 0;
        }
        ir_value odd = scaled(out, rational_divide(pairs->shell_weight[shell], first), gain);
        r.at[ODD_GAIN(shell)] = odd;
        r.at[EVEN_GAIN(shell)] = scaled(out, cs2, odd);
        r.at[KEEP_ODD] = accumulate(out, r.at[KEEP_ODD], -squares, odd);
    }
    r.at[EVEN_OVER_ODD] =
        two_rates ? ir_div(b, scaled(out, first, omega_even), r.at[EVEN_GAIN(0)]) : ir_f32(b, 1);
    r.at[DENSITY_SCALE] =
        ir_div(b, constant(out, rational_multiply(WHOLE(2), cs2)), r.at[EVEN_OVER_ODD]);
    return r;
}

static void collide(body *out, const rates *r, bool two_rates, bool shifted)
{
    ir_builder *b = out->b;
    const method *m = out->method;
    const pairing *pairs = &m->pairs;
    populations f = read_populations(out);
    moments cell = conserved_moments(out, &f);

    /* v is the velocity over DENSITY_SCALE. An empty cell of plain populations stays empty. */
    ir_value scale = r->at[DENSITY_SCALE];
    ir_value density = ir_fma(b, cell.mass, scale, shifted ? scale : ir_f32(b, 0x1p-100f));
    ir_value inverse =
        ir_name(b, reciprocal(out, ir_name(b, density, "scaled_density")), "inverse");
    ir_value v[MOST_AXES] = {0};
    ir_value base = two_rates ? ir_mul(b, r->at[EVEN_OVER_ODD], cell.mass) : cell.mass;
    for (int axis = 0; axis < PLANE; axis++) {
        v[axis] = ir_name(b, ir_mul(b, cell.momentum[axis], inverse), "v%c", AXIS_NAMES[axis]);
        base = ir_fma(b, ir_neg(b, cell.momentum[axis]), v[axis], base);
    }
    ir_name(b, base, "base");

    ir_value rest = cell.mass;
    for (int p = 0; p < pairs->count; p++) {
        int i = pairs->forward[p], shell = pairs->shell[p];
        const int *c = m->lattice.directions[i].velocity;
        ir_value floor = ir_name(b, ir_mul(b, r->at[EVEN_GAIN(shell)], base), "shell_%d", shell);
        ir_value drive = ir_mul(b, r->at[ODD_GAIN(shell)], project(out, c, cell.momentum));
        ir_value pull = ir_fma(b, ir_name(b, drive, "drive_%d", i), project(out, c, v), floor);
        ir_value even = ir_name(b, ir_fma(b, r->at[KEEP_EVEN], f.sum[p], pull), "even_%d", i);
        ir_value odd = ir_name(b, ir_fma(b, r->at[KEEP_ODD], f.difference[p], drive), "odd_%d", i);
        assign(out, "f", i, ir_add(b, even, odd));
        assign(out, "f", pairs->backward[p], ir_sub(b, even, odd));
        rest = accumulate(out, rest, -2, even);
    }
    /* The rest population takes what is left, so that no rounded constant leaks mass. */
    if (pairs->has_rest)
        assign(out, "f", 0, rest);
}

bool is_planar(const method *m)
{
    return m->lattice.axes == PLANE && m->type == IR_F32 && !m->has_force && !m->has_smagorinsky &&
           (m->kind == COLLISION_BGK || m->kind == COLLISION_TRT);
}

void derive_planar_rates(body *out)
{
    rates r =
        relax(out, out->method->kind == COLLISION_TRT, element(out, "settings", SETTING_OMEGA_EVEN),
              element(out, "settings", SETTING_OMEGA_ODD));
    for (int k = 0; k < FIRST_GAIN + 2 * out->method->pairs.shell_count; k++)
        assign(out, "rates", k, r.at[k]);
}

void derive_planar_collision(body *out)
{
    rates r = {0};
    for (int k = 0; k < FIRST_GAIN + 2 * out->method->pairs.shell_count; k++)
        r.at[k] = element(out, "rates", k);
    collide(out, &r, out->method->kind == COLLISION_TRT, true);
}

void derive_plain_collision(body *out)
{
    out->type = IR_F32;
    ir_value omega = ir_input(out->b, IR_F32, "omega");
    rates r = relax(out, false, omega, omega);
    collide(out, &r, false, false);
}
