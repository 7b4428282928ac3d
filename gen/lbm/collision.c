/* Every collision takes the moments up to the second order, relaxes them, and expands them again.
 * The methods differ in what they keep of the higher moments, and those are never computed: under
 * the lattice's weights they are orthogonal to the expansion, so keeping a part of them is keeping
 * that part of the populations, and expanding so much less.
 *
 *   bgk           keeps 1 - omega of each population
 *   trt           keeps 1 - omega_even of a pair's sum, and 1 - omega_odd of its difference
 *   mrt           keeps 1 - omega_odd of its difference; the trace of the flux has its own rate
 *   regularized   keeps nothing
 *   cumulant      keeps nothing, has mrt's rate for the trace, and expands to a Gaussian
 *
 * A force F enters as in Guo, Zheng and Shi (Phys. Rev. E 65, 2002): the velocity is
 * u = (j + F/2) / density, the momentum j gains F, and the flux gains (1 - omega/2) (u F + F u). */
#include "gen/lbm/collision.h"

#include "gen/lbm/moments.h"
#include "templates/lbm/layout.h"

#include <math.h>

/* Rates ---------------------------------------------------------------------------------------- */

/* Thin shear layers want it above 1.2, and walls below 1.9. Taking it from trt's magic number would
 * leave the odd moments all but undamped at a low viscosity. */
static const double mrt_odd_rate = 1.5;

typedef enum {
    RATE_EVEN,      /* omega of shear */
    RATE_EVEN_KEPT, /* 1 - omega, halved for trt, which applies it to sums */
    RATE_ODD,
    RATE_ODD_KEPT, /* (1 - omega) / 2 */
    RATE_BULK,
    RATE_TIME,  /* 1 / omega of shear, before the eddy viscosity */
    RATE_EDDY,  /* 2 sqrt(2) C^2 / cs^4 */
    RATE_MAGIC, /* (1/omega_even - 1/2) (1/omega_odd - 1/2) */
    RATE_FORCE, /* one for each axis */
    RATE_KINDS = RATE_FORCE + MOST_AXES
} rate_kind;

typedef struct {
    ir_value at[RATE_KINDS];
} rates;

static bool has_bulk_rate(const method *m)
{
    return m->kind == COLLISION_MRT || m->kind == COLLISION_CUMULANT;
}

/* Whether the method uses it, and it is the same in every cell. */
static bool is_shared(const method *m, int kind)
{
    bool trt = m->kind == COLLISION_TRT, eddy = m->has_smagorinsky;
    switch (kind) {
    case RATE_EVEN:
    case RATE_EVEN_KEPT:
        return !eddy;
    case RATE_ODD:
    case RATE_ODD_KEPT:
        return trt && !eddy;
    case RATE_BULK:
        return has_bulk_rate(m);
    case RATE_TIME:
    case RATE_EDDY:
        return eddy;
    case RATE_MAGIC:
        return trt && eddy;
    default:
        return m->has_force && kind - RATE_FORCE < m->lattice.axes;
    }
}

static rates read_rates(const body *out)
{
    rates r = {0};
    for (int kind = 0, slot = 0; kind < RATE_KINDS; kind++)
        if (is_shared(out->method, kind))
            r.at[kind] = element(out, "rates", slot++);
    return r;
}

/* Sets a rate and the part that is kept. 1 - omega is rounded for a small omega, so omega is taken
 * back from it: the two must sum to exactly 1, or mass or momentum would be scaled at each step. */
static void set_rate(const body *out, rates *r, rate_kind kind, ir_value omega)
{
    ir_value one = number(out, 1), keep = ir_sub(out->b, one, omega);
    bool halved = kind == RATE_ODD || out->method->kind == COLLISION_TRT;
    r->at[kind] = ir_sub(out->b, one, keep);
    r->at[kind + 1] = scaled(out, (rational){1, 1 + halved}, keep);
}

void derive_rates(body *out)
{
    const method *m = out->method;
    if (is_planar(m)) {
        derive_planar_rates(out);
        return;
    }
    ir_builder *b = out->b;
    ir_value one = number(out, 1), half = number(out, 0.5);
    ir_value even = element(out, "settings", SETTING_OMEGA_EVEN);
    ir_value odd = element(out, "settings", SETTING_OMEGA_ODD);
    ir_value smagorinsky = element(out, "settings", SETTING_SMAGORINSKY);
    double cs2 = rational_value(lattice_sound_speed_squared(&m->lattice));

    rates r = {.at[RATE_BULK] = element(out, "settings", SETTING_OMEGA_BULK)};
    set_rate(out, &r, RATE_EVEN, even);
    set_rate(out, &r, RATE_ODD, odd);
    r.at[RATE_TIME] = ir_div(b, one, even);
    r.at[RATE_EDDY] =
        ir_mul(b, number(out, sqrt(8) / (cs2 * cs2)), ir_mul(b, smagorinsky, smagorinsky));
    r.at[RATE_MAGIC] =
        ir_mul(b, ir_sub(b, r.at[RATE_TIME], half), ir_sub(b, ir_div(b, one, odd), half));
    for (int axis = 0; axis < MOST_AXES; axis++)
        r.at[RATE_FORCE + axis] = element(out, "settings", SETTING_FORCE + axis);
    for (int kind = 0, slot = 0; kind < RATE_KINDS; kind++)
        if (is_shared(m, kind))
            assign(out, "rates", slot++, r.at[kind]);
}

/* The collision -------------------------------------------------------------------------------- */

typedef struct {
    moments before;
    const ir_value *force; /* each IR_NONE without one */
    ir_value inverse;      /* of the density */
    ir_value u[MOST_AXES];
    ir_value lagging[MOST_AXES]; /* j - F/2 */
    tensor stress;               /* the flux less its equilibrium, plus (u F + F u) / 2 */
} cell;

static ir_value add_force(const body *out, ir_value sum, rational factor, ir_value force)
{
    return force == IR_NONE ? sum : add_scaled(out, sum, factor, force);
}

/* sum + (x y + y x) / 2, at one component. Without a force, x and y are parallel. */
static ir_value add_outer(const body *out, ir_value sum, const ir_value *x, const ir_value *y,
                          int row, int column)
{
    if (row == column || !out->method->has_force)
        return add_product(out, sum, x[row], y[column]);
    ir_value both = ir_fma(out->b, x[row], y[column], ir_mul(out->b, x[column], y[row]));
    return add_scaled(out, sum, (rational){1, 2}, both);
}

static cell examine(const body *out, const rates *r)
{
    ir_builder *b = out->b;
    populations f = read_populations(out);
    cell c = {.before = all_moments(out, &f), .force = &r->at[RATE_FORCE]};
    ir_value density = ir_name(b, ir_add(b, c.before.mass, number(out, 1)), "density");
    c.inverse = ir_name(b, reciprocal(out, density), "inverse");
    ir_value minus_u[MOST_AXES] = {IR_NONE};
    for (int axis = 0; axis < out->method->lattice.axes; axis++) {
        ir_value j = c.before.momentum[axis];
        c.u[axis] = ir_mul(b, add_force(out, j, (rational){1, 2}, c.force[axis]), c.inverse);
        minus_u[axis] = ir_neg(b, ir_name(b, c.u[axis], "u%c", AXIS_NAMES[axis]));
        c.lagging[axis] = add_force(out, j, (rational){-1, 2}, c.force[axis]);
    }
    FOR_EACH_COMPONENT(out, row, column)
        c.stress.at[row][column] = ir_name(
            b, add_outer(out, c.before.flux.at[row][column], minus_u, c.lagging, row, column),
            "stress_%c%c", AXIS_NAMES[row], AXIS_NAMES[column]);
    return c;
}

static ir_value mean_diagonal(const body *out, const tensor *t)
{
    return scaled(out, (rational){1, out->method->lattice.axes}, trace(out, t));
}

/* Smagorinsky's viscosity C^2 |S| depends on the relaxation time through the stress, which leaves a
 * quadratic to solve (Hou, Sterling, Chen and Doolen, 1996). A trace that has its own rate is left
 * out, since it does not scale with that time. */
static void add_eddy_viscosity(const body *out, const cell *c, rates *r)
{
    ir_builder *b = out->b;
    ir_value diagonal = IR_NONE, others = IR_NONE;
    FOR_EACH_COMPONENT(out, row, column) {
        ir_value part = c->stress.at[row][column], *sum = row == column ? &diagonal : &others;
        if (row == column && has_bulk_rate(out->method))
            part = ir_sub(b, part, mean_diagonal(out, &c->stress));
        *sum = add_product(out, *sum, part, part);
    }
    ir_value size = ir_name(b, ir_sqrt(b, accumulate(out, diagonal, 2, others)), "stress_size");
    ir_value least = r->at[RATE_TIME], half = number(out, 0.5);
    ir_value root = ir_sqrt(
        b, ir_fma(b, ir_mul(b, r->at[RATE_EDDY], c->inverse), size, ir_mul(b, least, least)));
    ir_value time = ir_name(b, ir_mul(b, half, ir_add(b, least, root)), "relaxation_time");
    set_rate(out, r, RATE_EVEN, reciprocal(out, time));
    if (out->method->kind == COLLISION_TRT) {
        ir_value excess = ir_sub(b, time, half);
        set_rate(out, r, RATE_ODD,
                 ir_mul(b, excess, reciprocal(out, ir_fma(b, half, excess, r->at[RATE_MAGIC]))));
    }
}

/* omega density u u + (1 - omega/2) (u F + F u), plus `keep` of the flux if that is given. */
static tensor relaxed_flux(const body *out, const cell *c, ir_value omega, ir_value keep)
{
    ir_builder *b = out->b;
    bool forced = out->method->has_force;
    ir_value pull[MOST_AXES] = {IR_NONE};
    for (int axis = 0; axis < out->method->lattice.axes; axis++)
        pull[axis] = forced ? accumulate(out, ir_mul(b, omega, c->lagging[axis]), 2, c->force[axis])
                            : ir_mul(b, ir_mul(b, omega, c->inverse), c->before.momentum[axis]);
    tensor flux = {0};
    FOR_EACH_COMPONENT(out, row, column) {
        ir_value part =
            add_outer(out, IR_NONE, forced ? c->u : c->before.momentum, pull, row, column);
        flux.at[row][column] = keep ? ir_fma(b, keep, c->before.flux.at[row][column], part) : part;
    }
    return flux;
}

/* Takes the trace from the rate of shear to its own. The cumulant method also makes up for the
 * moments cx^3, cy^3 and cz^3 that the lattice lacks, with the velocity's derivatives along the
 * axes taken from the stress, as in Geier et al. */
static void relax_trace(const body *out, const cell *c, const rates *r, tensor *flux)
{
    ir_builder *b = out->b;
    int axes = out->method->lattice.axes;
    ir_value omega = r->at[RATE_EVEN], gap = ir_sub(b, omega, r->at[RATE_BULK]);
    ir_value returned = ir_name(b, ir_mul(b, gap, mean_diagonal(out, &c->stress)), "returned");
    if (out->method->kind == COLLISION_CUMULANT) {
        tensor cubic = {0};
        ir_value share = ir_fma(b, number(out, -2.25), omega, number(out, 4.5));
        for (int axis = 0; axis < axes; axis++) {
            ir_value relaxed = ir_fma(b, omega, c->stress.at[axis][axis], ir_neg(b, returned));
            cubic.at[axis][axis] = ir_mul(b, ir_mul(b, c->u[axis], c->u[axis]), relaxed);
            flux->at[axis][axis] = ir_fma(b, share, cubic.at[axis][axis], flux->at[axis][axis]);
        }
        returned = ir_fma(b, scaled(out, (rational){9, 4 * (int64_t)axes}, gap), trace(out, &cubic),
                          returned);
    }
    for (int axis = 0; axis < axes; axis++)
        flux->at[axis][axis] = ir_add(b, flux->at[axis][axis], returned);
}

/* m[] is the mass, the momentum, then the flux row by row from the diagonal. */
static void store_moments(body *out, const moments *m)
{
    int slot = 0;
    assign(out, "m", slot++, m->mass);
    for (int axis = 0; axis < out->method->lattice.axes; axis++)
        assign(out, "m", slot++, m->momentum[axis]);
    FOR_EACH_COMPONENT(out, row, column)
        assign(out, "m", slot++, m->flux.at[row][column]);
}

void derive_collision(body *out)
{
    const method *m = out->method;
    if (is_planar(m)) {
        derive_planar_collision(out);
        return;
    }
    ir_builder *b = out->b;
    rates r = read_rates(out);
    if (m->kind == COLLISION_MRT)
        set_rate(out, &r, RATE_ODD, number(out, mrt_odd_rate));
    cell c = examine(out, &r);
    if (m->has_smagorinsky)
        add_eddy_viscosity(out, &c, &r);

    bool bgk = m->kind == COLLISION_BGK, trt = m->kind == COLLISION_TRT;
    ir_value omega = ir_name(b, r.at[RATE_EVEN], "omega"), odd = bgk ? omega : r.at[RATE_ODD];
    kept keep = {.each = bgk ? r.at[RATE_EVEN_KEPT] : IR_NONE,
                 .sum = trt ? r.at[RATE_EVEN_KEPT] : IR_NONE,
                 .difference = r.at[RATE_ODD_KEPT]};
    moments after = {.mass = bgk || trt ? ir_mul(b, omega, c.before.mass) : c.before.mass,
                     .flux =
                         relaxed_flux(out, &c, omega, bgk || trt ? IR_NONE : r.at[RATE_EVEN_KEPT])};
    for (int axis = 0; axis < m->lattice.axes; axis++)
        after.momentum[axis] =
            add_product(out, c.force[axis], odd ? odd : number(out, 1), c.before.momentum[axis]);
    if (has_bulk_rate(m))
        relax_trace(out, &c, &r, &after.flux);

    if (m->kind == COLLISION_REGULARIZED_MOMENTS)
        store_moments(out, &after);
    else if (m->kind == COLLISION_CUMULANT)
        expand_cumulants(out, &after, c.inverse);
    else
        expand(out, &after, keep);
}

/* Into and out of a cell's state --------------------------------------------------------------- */

void derive_stored_moments(body *out)
{
    populations f = read_populations(out);
    moments m = all_moments(out, &f);
    store_moments(out, &m);
}

void derive_expansion(body *out)
{
    int slot = 0;
    moments m = {.mass = element(out, "m", slot++)};
    for (int axis = 0; axis < out->method->lattice.axes; axis++)
        m.momentum[axis] = element(out, "m", slot++);
    FOR_EACH_COMPONENT(out, row, column)
        m.flux.at[row][column] = element(out, "m", slot++);
    expand(out, &m, (kept){0});
}

/* w (rho - 1 + rho (c.u / cs^2 + (c.u)^2 / (2 cs^4) - u.u / (2 cs^2))), where u is ahead by the
 * half of the force that a collision adds after it has measured the velocity. */
void derive_equilibrium(body *out)
{
    ir_builder *b = out->b;
    const lattice *lat = &out->method->lattice;
    rates r = read_rates(out);
    rational linear = rational_divide(WHOLE(1), lattice_sound_speed_squared(lat));
    rational square = rational_divide(rational_multiply(linear, linear), WHOLE(2));
    ir_value density = element(out, "moments", 0), u[MOST_AXES] = {IR_NONE}, uu = IR_NONE;
    for (int axis = 0; axis < lat->axes; axis++) {
        u[axis] = element(out, "moments", 1 + axis);
        if (out->method->has_force)
            u[axis] = add_scaled(out, u[axis], (rational){1, 2},
                                 ir_div(b, r.at[RATE_FORCE + axis], density));
        uu = accumulate(out, uu, 1, ir_mul(b, u[axis], u[axis]));
    }
    ir_value excess = ir_name(b, ir_sub(b, density, number(out, 1)), "excess");
    ir_value base = ir_name(b, scaled(out, rational_divide(linear, WHOLE(-2)), uu), "base");
    for (int i = 0; i < lat->count; i++) {
        const direction *d = &lat->directions[i];
        ir_value cu = project(out, d->velocity, u), terms = base;
        if (cu != IR_NONE)
            terms = ir_fma(b, ir_name(b, cu, "cu_%d", i),
                           ir_fma(b, constant(out, square), cu, constant(out, linear)), base);
        assign(out, "f", i, scaled(out, d->weight, ir_fma(b, density, terms, excess)));
    }
}

void derive_density_and_velocity(body *out)
{
    ir_builder *b = out->b;
    rates r = read_rates(out);
    populations f = read_populations(out);
    moments m = conserved_moments(out, &f);
    ir_value density = ir_name(b, ir_add(b, m.mass, number(out, 1)), "density");
    assign(out, "moments", 0, density);
    for (int axis = 0; axis < out->method->lattice.axes; axis++) {
        ir_value j = add_force(out, m.momentum[axis], (rational){-1, 2}, r.at[RATE_FORCE + axis]);
        assign(out, "moments", 1 + axis, ir_div(b, j, density));
    }
}
