#include "tools/lbm/oracle_collide.h"

#include <math.h>
#include <string.h>

enum { MOST = ORACLE_MOST_DIRECTIONS };

/* A cell before its collision. */
typedef struct {
    double density, u[3];
    double departure[MOST]; /* from equilibrium */
    double source[MOST];    /* Guo's, without its factor 1 - omega/2 */
    double omega_even, omega_odd;
} cell;

struct oracle_collision {
    const char *name;
    void (*collide)(const oracle_method *m, const cell *c, double *f);
    bool has_bulk_rate;
};

/* A polynomial of the velocity, of norm 1 under the weights. */
struct oracle_moment {
    double at[MOST];
    int order;
    bool is_trace;
};

static double dot(const int *c, const double *u)
{
    return c[0] * u[0] + c[1] * u[1] + c[2] * u[2];
}

static double square(const double *u)
{
    return u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
}

static double equilibrium(const oracle_method *m, int i, double density, const double *u)
{
    double cs2 = m->sound_speed_squared, cu = dot(m->velocities[i], u);
    return m->weights[i] * density *
           (1 + cu / cs2 + cu * cu / (2 * cs2 * cs2) - square(u) / (2 * cs2));
}

/* Returns the density. The velocity includes `share` of the force. */
static double measure(const oracle_method *m, const double *f, double share, double u[3])
{
    double density = 0;
    for (int i = 0; i < m->directions; i++)
        density += f[i];
    for (int axis = 0; axis < 3; axis++) {
        double momentum = share * m->force[axis];
        for (int i = 0; i < m->directions; i++)
            momentum += f[i] * m->velocities[i][axis];
        u[axis] = momentum / density;
    }
    return density;
}

static double second_moment(const oracle_method *m, const double *f, int a, int b)
{
    double sum = 0;
    for (int i = 0; i < m->directions; i++)
        sum += f[i] * m->velocities[i][a] * m->velocities[i][b];
    return sum;
}

/* BGK and TRT ---------------------------------------------------------------------------------- */

static void collide_bgk(const oracle_method *m, const cell *c, double *f)
{
    for (int i = 0; i < m->directions; i++)
        f[i] += -c->omega_even * c->departure[i] + (1 - c->omega_even / 2) * c->source[i];
}

static void collide_trt(const oracle_method *m, const cell *c, double *f)
{
    for (int i = 0; i < m->directions; i++) {
        int k = m->opposites[i];
        f[i] += -c->omega_even * (c->departure[i] + c->departure[k]) / 2 -
                c->omega_odd * (c->departure[i] - c->departure[k]) / 2 +
                (1 - c->omega_even / 2) * (c->source[i] + c->source[k]) / 2 +
                (1 - c->omega_odd / 2) * (c->source[i] - c->source[k]) / 2;
    }
}

/* MRT ------------------------------------------------------------------------------------------ */

static double inner_product(const oracle_method *m, const double *p, const double *q)
{
    double sum = 0;
    for (int i = 0; i < m->directions; i++)
        sum += m->weights[i] * p[i] * q[i];
    return sum;
}

/* Gram-Schmidt, twice over for its rounding. A polynomial that the lattice cannot tell from earlier
 * ones is left out. */
static void extend_basis(const oracle_method *m, struct oracle_moment *basis, int *count,
                         struct oracle_moment next)
{
    double norm = sqrt(inner_product(m, next.at, next.at));
    for (int k = 0; k < 2 * *count; k++) {
        const double *earlier = basis[k % *count].at;
        double shared = inner_product(m, next.at, earlier);
        for (int i = 0; i < m->directions; i++)
            next.at[i] -= shared * earlier[i];
    }
    double left = sqrt(inner_product(m, next.at, next.at));
    if (left <= 1e-9 * norm || *count == m->directions)
        return;
    for (int i = 0; i < m->directions; i++)
        next.at[i] /= left;
    basis[(*count)++] = next;
}

static struct oracle_moment monomial(const oracle_method *m, const int powers[3])
{
    struct oracle_moment p = {.order = powers[0] + powers[1] + powers[2]};
    for (int i = 0; i < m->directions; i++) {
        p.at[i] = 1;
        for (int axis = 0; axis < 3; axis++)
            for (int factor = 0; factor < powers[axis]; factor++)
                p.at[i] *= m->velocities[i][axis];
    }
    return p;
}

/* Monomials by their order, with the square of the speed first of the second order. */
static const struct oracle_moment *orthogonal_basis(job *j, const oracle_method *m)
{
    struct oracle_moment *basis = JOB_NEW(j, struct oracle_moment, (size_t)m->directions);
    struct oracle_moment trace = {.order = 2, .is_trace = true};
    for (int i = 0; i < m->directions; i++)
        for (int axis = 0; axis < 3; axis++)
            trace.at[i] += m->velocities[i][axis] * m->velocities[i][axis];
    /* Seven speeds along an axis need powers up to the sixth. */
    for (int order = 0, count = 0; order <= 3 * 6 && count < m->directions; order++) {
        if (order == 2)
            extend_basis(m, basis, &count, trace);
        for (int x = 0; x <= order; x++)
            for (int y = 0; x + y <= order; y++)
                extend_basis(m, basis, &count, monomial(m, (const int[]){x, y, order - x - y}));
    }
    return basis;
}

static void collide_mrt(const oracle_method *m, const cell *c, double *f)
{
    for (int k = 0; k < m->directions; k++) {
        const struct oracle_moment *p = &m->basis[k];
        double omega = p->is_trace     ? m->omega_bulk
                       : p->order == 2 ? c->omega_even
                       : p->order % 2  ? 1.5
                                       : 1;
        double change = 0;
        for (int i = 0; i < m->directions; i++)
            change += p->at[i] * (-omega * c->departure[i] + (1 - omega / 2) * c->source[i]);
        for (int i = 0; i < m->directions; i++)
            f[i] += m->weights[i] * p->at[i] * change;
    }
}

/* Regularised BGK (Latt and Chopard, Math. Comput. Simul. 72, 2006) ---------------------------- */

/* The departure is replaced by its Hermite terms of the first order, -F/2, and of the second. */
static void collide_regularized(const oracle_method *m, const cell *c, double *f)
{
    double cs2 = m->sound_speed_squared, stress[3][3];
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            stress[a][b] = second_moment(m, c->departure, a, b);
    for (int i = 0; i < m->directions; i++) {
        const int *v = m->velocities[i];
        double terms = -dot(v, m->force) / (2 * cs2);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                terms += (v[a] * v[b] - (a == b) * cs2) * stress[a][b] / (2 * cs2 * cs2);
        f[i] += -c->departure[i] + (1 - c->omega_even) * m->weights[i] * terms +
                (1 - c->omega_even / 2) * c->source[i];
    }
}

/* Cumulants (Geier, Schönherr, Pasquali and Krafczyk, Comput. Math. Appl. 70, 2015) ------------ */

typedef struct {
    double mean[3], covariance[3][3];
} cumulants;

/* The mean of the product of those components, as the sum over their partitions into singles and
 * pairs: there is no higher cumulant. */
static double moment_of(const cumulants *k, const int *components, int count)
{
    if (count == 0)
        return 1;
    double sum = k->mean[components[0]] * moment_of(k, components + 1, count - 1);
    for (int partner = 1; partner < count; partner++) {
        int others[6] = {0}, left = 0;
        for (int other = 1; other < count; other++)
            if (other != partner)
                others[left++] = components[other];
        sum += k->covariance[components[0]][components[partner]] * moment_of(k, others, left);
    }
    return sum;
}

static void populations_of(const oracle_method *m, double density, const cumulants *k, double *f)
{
    /* The polynomial that is 1 at one of the speeds -1, 0 and 1, and 0 at the others. */
    static const double lagrange[3][3] = {{0, -0.5, 0.5}, {1, 0, -1}, {0, 0.5, 0.5}};
    memset(f, 0, (size_t)m->directions * sizeof *f);
    for (int term = 0; term < m->directions; term++) {
        const int powers[] = {term % 3, term / 3 % 3, term / 9};
        int components[6] = {0}, count = 0;
        for (int axis = 0; axis < 3; axis++)
            for (int factor = 0; factor < powers[axis]; factor++)
                components[count++] = axis;
        double moment = density * moment_of(k, components, count);
        for (int i = 0; i < m->directions; i++) {
            const int *v = m->velocities[i];
            f[i] += moment * lagrange[v[0] + 1][powers[0]] * lagrange[v[1] + 1][powers[1]] *
                    lagrange[v[2] + 1][powers[2]];
        }
    }
}

static void collide_cumulant(const oracle_method *m, const cell *c, double *f)
{
    double central[3][3] = {{0}}, shear = c->omega_even, bulk = m->omega_bulk, rho = c->density;
    for (int i = 0; i < m->directions; i++)
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                central[a][b] +=
                    f[i] * (m->velocities[i][a] - c->u[a]) * (m->velocities[i][b] - c->u[b]);
    double mean = (central[0][0] + central[1][1] + central[2][2]) / m->axes;
    double cubic[3] = {0}, mean_cubic = 0;
    for (int a = 0; a < m->axes; a++) {
        double derivative = -1.5 * (shear * (central[a][a] - mean) + bulk * (mean - rho / 3)) / rho;
        cubic[a] = -3 * rho * c->u[a] * c->u[a] * derivative;
        mean_cubic += cubic[a] / m->axes;
    }
    /* The central moments of the first order go from -F/2 to F/2. */
    cumulants after = {0};
    for (int a = 0; a < m->axes; a++) {
        after.mean[a] = c->u[a] + m->force[a] / (2 * rho);
        for (int b = 0; b < m->axes; b++) {
            double relaxed = (1 - shear) * central[a][b];
            if (a == b)
                relaxed += -(1 - shear) * mean + (1 - shear / 2) * (cubic[a] - mean_cubic) +
                           bulk * rho / 3 + (1 - bulk) * mean + (1 - bulk / 2) * mean_cubic;
            after.covariance[a][b] = relaxed / rho - m->force[a] * m->force[b] / (4 * rho * rho);
        }
    }
    populations_of(m, rho, &after, f);
}

/* A cell --------------------------------------------------------------------------------------- */

/* Iterates tau = tau_0 + C^2 |S| / cs^2, where the strain rate S is the stress over
 * -2 density cs^2 tau, by Newton's method. */
static double eddy_relaxation_time(const oracle_method *m, const cell *c)
{
    double stress[3][3] = {{0}}, trace = 0, size = 0, cs2 = m->sound_speed_squared;
    for (int a = 0; a < m->axes; a++) {
        for (int b = 0; b < m->axes; b++)
            stress[a][b] = second_moment(m, c->departure, a, b) +
                           (c->u[a] * m->force[b] + m->force[a] * c->u[b]) / 2;
        trace += m->collision->has_bulk_rate ? stress[a][a] : 0;
    }
    for (int a = 0; a < m->axes; a++)
        for (int b = 0; b < m->axes; b++) {
            double part = stress[a][b] - (a == b) * trace / m->axes;
            size += 2 * part * part;
        }
    double tau = 1 / m->omega_even;
    for (int pass = 0; pass < 12; pass++) {
        double strain = sqrt(size) / (2 * c->density * cs2 * tau);
        double eddy = m->smagorinsky * m->smagorinsky * strain / cs2;
        tau -= (tau - 1 / m->omega_even - eddy) / (1 + eddy / tau);
    }
    return tau;
}

void oracle_collide(const oracle_method *m, double *f)
{
    cell c = {.omega_even = m->omega_even, .omega_odd = m->omega_odd};
    c.density = measure(m, f, 0.5, c.u);
    double cs2 = m->sound_speed_squared;
    for (int i = 0; i < m->directions; i++) {
        const int *v = m->velocities[i];
        c.departure[i] = f[i] - equilibrium(m, i, c.density, c.u);
        for (int axis = 0; axis < 3; axis++)
            c.source[i] += m->weights[i] * m->force[axis] *
                           ((v[axis] - c.u[axis]) / cs2 + dot(v, c.u) * v[axis] / (cs2 * cs2));
    }
    if (m->smagorinsky != 0) {
        double tau = eddy_relaxation_time(m, &c);
        c.omega_even = 1 / tau;
        c.omega_odd = 1 / (m->magic / (tau - 0.5) + 0.5);
    }
    m->collision->collide(m, &c, f);
}

void oracle_equilibrium(const oracle_method *m, const double moments[4], double *f)
{
    double u[3];
    for (int axis = 0; axis < 3; axis++)
        u[axis] = moments[1 + axis] + m->force[axis] / (2 * moments[0]);
    for (int i = 0; i < m->directions; i++)
        f[i] = equilibrium(m, i, moments[0], u);
}

void oracle_density_and_velocity(const oracle_method *m, const double *f, double moments[4])
{
    moments[0] = measure(m, f, -0.5, &moments[1]);
}

/* The method ----------------------------------------------------------------------------------- */

static const struct oracle_collision collisions[] = {
    {"bgk", collide_bgk, false},
    {"trt", collide_trt, false},
    {"mrt", collide_mrt, true},
    {"regularized", collide_regularized, false},
    {"regularized_moments", collide_regularized, false},
    {"cumulant", collide_cumulant, true},
};

static const kgen_parameter *find(const kgen_parameter *parameters, size_t count, const char *name,
                                  kgen_parameter_type type)
{
    for (size_t k = 0; k < count; k++)
        if (strcmp(parameters[k].name, name) == 0 && parameters[k].type == type &&
            parameters[k].count > 0)
            return &parameters[k];
    return NULL;
}

static bool read_lattice(const kgen_parameter *velocities, const kgen_parameter *weights,
                         oracle_method *m)
{
    if (!velocities || !weights || weights->count < 2 || weights->count / 2 > MOST)
        return false;
    m->directions = (int)(weights->count / 2);
    m->axes = (int)(velocities->count / (size_t)m->directions);
    if (m->axes != 2 && m->axes != 3)
        return false;
    const int64_t *component = velocities->integers, *weight = weights->integers;
    for (int i = 0; i < m->directions; i++, weight += 2) {
        int *c = m->velocities[i];
        for (int axis = 0; axis < m->axes; axis++)
            c[axis] = (int)*component++;
        m->weights[i] = (double)weight[0] / (double)weight[1];
        m->sound_speed_squared += m->weights[i] * c[0] * c[0];
        for (int k = 0; k <= i; k++) {
            const int *other = m->velocities[k];
            if (other[0] == -c[0] && other[1] == -c[1] && other[2] == -c[2])
                m->opposites[i] = k, m->opposites[k] = i;
        }
    }
    return true;
}

bool oracle_method_create(job *j, const kgen_parameter *parameters, size_t parameter_count,
                          const kgen_lbm_config *config, oracle_method *m)
{
    *m = (oracle_method){.magic = config->trt_magic, .smagorinsky = config->smagorinsky};
    const kgen_parameter *name =
        find(parameters, parameter_count, "collision", KGEN_PARAMETER_TEXTS);
    for (size_t k = 0; name && k < COUNT_OF(collisions); k++)
        if (strcmp(name->texts[0], collisions[k].name) == 0)
            m->collision = &collisions[k];
    if (!m->collision ||
        !read_lattice(
            find(parameters, parameter_count, "lattice.velocities", KGEN_PARAMETER_INTEGERS),
            find(parameters, parameter_count, "lattice.weights", KGEN_PARAMETER_INTEGERS), m))
        return fail_run(j, "the bundle lacks its lattice or its collision");

    double cs2 = m->sound_speed_squared, tau = config->viscosity / cs2 + 0.5;
    m->omega_even = 1 / tau;
    m->omega_odd = 1 / (m->magic / (tau - 0.5) + 0.5);
    m->omega_bulk =
        config->bulk_viscosity == 0 ? 1 : 1 / (config->bulk_viscosity * m->axes / (2 * cs2) + 0.5);
    memcpy(m->force, config->body_force, (size_t)m->axes * sizeof(double));
    if (m->collision->collide == collide_mrt)
        m->basis = orthogonal_basis(j, m);
    return true;
}
