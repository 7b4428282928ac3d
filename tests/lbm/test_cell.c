/* The arithmetic of one cell, for every lattice and collision, through the IR's evaluator: it gives
 * the bits of a device and needs no compiler. */
#include "gen/lbm/collision.h"
#include "gen/lbm/lbm.h"
#include "templates/lbm/layout.h"
#include "tools/lbm/oracle_collide.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Lattices ------------------------------------------------------------------------------------- */

typedef struct {
    const char *name;
    int axes; /* 0 for a built-in one */
    struct {
        int sizes[3]; /* of a velocity's components, the largest first */
        const char *weight;
    } shells[7];
} lattice_case;

static const lattice_case lattices[] = {
    {.name = "D2Q9"},
    {.name = "D3Q27"},
    {.name = "D3Q19"},
    {.name = "D3Q15"},
    {"D2Q17",
     2,
     {{{0}, "5/16"}, {{1}, "7/60"}, {{1, 1}, "11/240"}, {{2}, "1/120"}, {{2, 2}, "1/960"}}},
    /* Shan, Yuan and Chen, J. Fluid Mech. 550, 2006. */
    {"D3Q39",
     3,
     {{{0}, "1/12"},
      {{1}, "1/12"},
      {{1, 1, 1}, "1/27"},
      {{2}, "2/135"},
      {{2, 2}, "1/432"},
      {{3}, "1/1620"}}},
};
enum { PRODUCT_LATTICES = 2 }; /* the first ones, which take cumulants */

static const char *const collisions[] = {"bgk",         "trt",     "mrt", "regularized_moments",
                                         "regularized", "cumulant"};

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static const char *lattice_text(job *j, const lattice_case *l)
{
    const char *velocities = "", *weights = "";
    for (int k = 0; k < 7 * 7 * 7; k++) {
        int c[] = {k % 7 - 3, k / 7 % 7 - 3, k / 49 - 3};
        int sizes[] = {abs(c[0]), abs(c[1]), abs(c[2])};
        qsort(sizes, 3, sizeof(int), descending);
        for (int s = 0; l->shells[s].weight; s++)
            if (memcmp(sizes, l->shells[s].sizes, sizeof sizes) == 0 && (l->axes == 3 || !c[2])) {
                const char *z = l->axes == 3 ? job_format(j, ", %d", c[2]) : "";
                velocities = job_format(j, "%s[%d, %d%s], ", velocities, c[0], c[1], z);
                weights = job_format(j, "%s%s, ", weights, l->shells[s].weight);
            }
    }
    return l->axes ? job_format(j, "{velocities: [%s], weights: [%s]}", velocities, weights)
                   : l->name;
}

/* A method and its oracle ---------------------------------------------------------------------- */

typedef struct {
    const lattice_case *lattice;
    const char *collision;
    bool f64, force, smagorinsky;
    double viscosity;
} choice;

/* An array that a function reads or writes, for many cells: at[index * cells + cell]. */
typedef struct {
    const char *name;
    size_t length, cells;
    double *at;
} array;

typedef struct {
    job job;
    const char *name;
    const method *method;
    oracle_method oracle;
    array rates;
    double epsilon;
    uint64_t random;
} subject;

static array new_array(subject *s, const char *name, size_t length, size_t cells)
{
    return (array){name, length, cells, JOB_NEW(&s->job, double, length *cells)};
}

static double *entry(const array *a, size_t index, size_t cell)
{
    return &a->at[index * a->cells + cell % a->cells];
}

static void *column_of(subject *s, const array *a, size_t index, size_t cells)
{
    void *column = JOB_NEW(&s->job, double, cells);
    for (size_t cell = 0; cell < cells; cell++)
        if (s->method->type == IR_F64)
            ((double *)column)[cell] = *entry(a, index, cell);
        else
            ((float *)column)[cell] = (float)*entry(a, index, cell);
    return column;
}

/* Derives a function, and evaluates it on `input` and the rates. */
static array call(subject *s, void (*derive)(body *), const array *input, const char *output_name)
{
    body out = {.method = s->method, .type = s->method->type, .b = ir_create()};
    const void **columns = JOB_NEW(&s->job, const void *, input->length + s->rates.length);
    const array *arrays[] = {input, &s->rates};
    for (size_t a = 0, count = 0; a < COUNT_OF(arrays); a++)
        for (size_t k = 0; k < arrays[a]->length; k++) {
            element(&out, arrays[a]->name, (int)k);
            columns[count++] = column_of(s, arrays[a], k, input->cells);
        }
    derive(&out);
    assert_null(ir_failure(out.b));
    array result = new_array(s, output_name, out.output_count, input->cells);
    void *values = JOB_NEW(&s->job, double, input->cells);
    for (size_t k = 0; k < out.output_count; k++) {
        assert_memory_equal(out.outputs[k].target, output_name, strlen(output_name));
        size_t index = strtoul(out.outputs[k].target + strlen(output_name) + 1, NULL, 10);
        assert_true(ir_evaluate(out.b, out.outputs[k].value, columns, input->cells, values));
        for (size_t cell = 0; cell < input->cells; cell++)
            *entry(&result, index, cell) =
                out.type == IR_F64 ? ((double *)values)[cell] : ((float *)values)[cell];
    }
    ir_destroy(out.b);
    return result;
}

static subject *subject_create(choice c)
{
    subject *s = test_calloc(1, sizeof *s);
    job *j = &s->job;
    bool plane = c.lattice->name[1] == '2';
    const char *text = job_format(
        j, "{family: lbm, lattice: %s, collision: %s, storage: %s, size: %s, viscosity: 0.1%s%s}",
        lattice_text(j, c.lattice), c.collision, c.f64 ? "f64" : "f32",
        plane ? "[4, 4]" : "[4, 4, 4]", c.smagorinsky ? ", smagorinsky: 0.1" : "",
        !c.force ? ""
        : plane  ? ", body_force: [0, 0]"
                 : ", body_force: [0, 0, 0]");
    const spec *read = spec_read(j, (const gen_family *const[]){&lbm_generator, NULL}, "test.yaml",
                                 (kgen_bytes){(const void *)text, strlen(text)}, NULL, 0);
    if (!read) {
        fail_msg("%s: %s", text, j->error.cause);
        abort(); /* cmocka does not declare that it never returns */
    }
    s->name = job_format(j, "%s %s, %s, force %d, Smagorinsky %d, viscosity %g", c.lattice->name,
                         c.collision, c.f64 ? "f64" : "f32", c.force, c.smagorinsky, c.viscosity);
    s->method = method_of(j, read);
    s->epsilon = c.f64 ? DBL_EPSILON : FLT_EPSILON;
    s->random = 1;

    kgen_lbm_config config = {.viscosity = c.viscosity,
                              .trt_magic = 0.21,
                              .bulk_viscosity = 0.07,
                              .smagorinsky = 0.4 * c.smagorinsky,
                              .body_force = {4e-3 * c.force, -7e-3 * c.force, 5e-3 * c.force}};
    assert_true(
        oracle_method_create(j, read->parameters, read->parameter_count, &config, &s->oracle));
    array settings = new_array(s, "settings", SETTINGS, 1);
    settings.at[SETTING_OMEGA_EVEN] = s->oracle.omega_even;
    settings.at[SETTING_OMEGA_ODD] =
        s->method->kind == COLLISION_TRT ? s->oracle.omega_odd : s->oracle.omega_even;
    settings.at[SETTING_OMEGA_BULK] = s->oracle.omega_bulk;
    settings.at[SETTING_SMAGORINSKY] = config.smagorinsky;
    memcpy(&settings.at[SETTING_FORCE], s->oracle.force, sizeof s->oracle.force);
    s->rates = call(s, derive_rates, &settings, "rates");
    return s;
}

static void subject_destroy(subject *s)
{
    job_finish(&s->job);
    test_free(s);
}

/* Calls `check` for each lattice and collision, with the other choices as given. */
static void for_each_method(choice c, void (*check)(subject *s))
{
    for (size_t l = 0; l < COUNT_OF(lattices); l++)
        for (size_t k = 0; k < COUNT_OF(collisions) - (l >= PRODUCT_LATTICES); k++) {
            c.lattice = &lattices[l];
            c.collision = collisions[k];
            subject *s = subject_create(c);
            check(s);
            subject_destroy(s);
        }
}

/* From -1 to 1. */
static double noise(subject *s)
{
    s->random = s->random * 6364136223846793005u + 1442695040888963407u;
    return (double)(s->random >> 11) * 0x1p-52 - 1;
}

static double rounded(const subject *s, double value)
{
    return s->method->type == IR_F64 ? value : (float)value;
}

/* Populations less their weights: at a density within `size` of 1 and speeds up to `size`, and each
 * off its equilibrium by up to `disorder` of its weight. */
static array random_cells(subject *s, size_t cells, double size, double disorder)
{
    const oracle_method *o = &s->oracle;
    array f = new_array(s, "f", (size_t)o->directions, cells);
    for (size_t cell = 0; cell < cells; cell++) {
        double moments[4] = {1}, plain[ORACLE_MOST_DIRECTIONS];
        for (int k = 0; k <= o->axes; k++)
            moments[k] += size * noise(s);
        oracle_equilibrium(o, moments, plain);
        for (size_t i = 0; i < f.length; i++)
            *entry(&f, i, cell) = rounded(s, plain[i] - o->weights[i] * (1 + disorder * noise(s)));
    }
    return f;
}

static array collide(subject *s, const array *f)
{
    if (s->method->kind != COLLISION_REGULARIZED_MOMENTS)
        return call(s, derive_collision, f, "f");
    array m = call(s, derive_collision, f, "m");
    return call(s, derive_expansion, &m, "f");
}

static void expect_near(const subject *s, const char *what, size_t index, double found,
                        double expected, double tolerance)
{
    if (!(fabs(found - expected) <= tolerance))
        fail_msg("%s: %s %zu is %.17g, but should be within %.2g of %.17g", s->name, what, index,
                 found, tolerance, expected);
}

/* Against the oracle --------------------------------------------------------------------------- */

/* The oracle rounds too, and its populations include their weights. */
static double tolerance_at(const subject *s, double size)
{
    return 4 * s->epsilon * size + 16 * DBL_EPSILON;
}

static void compare_collision(subject *s, double size)
{
    array before = random_cells(s, 8, size, size), after = collide(s, &before);
    assert_int_equal(after.length, before.length);
    for (size_t cell = 0; cell < before.cells; cell++) {
        double f[ORACLE_MOST_DIRECTIONS] = {0};
        for (size_t i = 0; i < before.length; i++)
            f[i] = *entry(&before, i, cell) + s->oracle.weights[i];
        oracle_collide(&s->oracle, f);
        for (size_t i = 0; i < before.length; i++)
            expect_near(s, "population", i, *entry(&after, i, cell), f[i] - s->oracle.weights[i],
                        tolerance_at(s, size));
    }
}

static void compare_fast_flow(subject *s)
{
    compare_collision(s, 0.15);
}

static void compare_slow_flow(subject *s)
{
    compare_collision(s, 1e-6);
}

static void every_collision_is_the_textbook_one(void **state)
{
    (void)state;
    for (int k = 0; k < 16; k++)
        for_each_method((choice){.f64 = k & 1,
                                 .force = k & 2,
                                 .smagorinsky = k & 4,
                                 .viscosity = k & 8 ? 0.9 : 0.004},
                        compare_fast_flow);
}

static void a_slow_flow_keeps_its_digits(void **state)
{
    (void)state;
    for (int k = 0; k < 2; k++)
        for_each_method((choice){.smagorinsky = k, .viscosity = 0.02}, compare_slow_flow);
}

static void compare_state(subject *s)
{
    array given = new_array(s, "moments", 1 + (size_t)s->oracle.axes, 4);
    for (size_t k = 0; k < given.length; k++)
        for (size_t cell = 0; cell < given.cells; cell++)
            *entry(&given, k, cell) = rounded(s, (k == 0) + 0.15 * noise(s));
    array f = call(s, derive_equilibrium, &given, "f");
    if (s->method->kind == COLLISION_REGULARIZED_MOMENTS) {
        array m = call(s, derive_stored_moments, &f, "m");
        assert_int_equal(m.length, s->oracle.axes == 2 ? 6 : 10);
        f = call(s, derive_expansion, &m, "f");
    }
    array found = call(s, derive_density_and_velocity, &f, "moments");
    for (size_t cell = 0; cell < given.cells; cell++) {
        double moments[4] = {0}, plain[ORACLE_MOST_DIRECTIONS];
        for (size_t k = 0; k < given.length; k++) {
            moments[k] = *entry(&given, k, cell);
            expect_near(s, "moment", k, *entry(&found, k, cell), moments[k], tolerance_at(s, 0.15));
        }
        oracle_equilibrium(&s->oracle, moments, plain);
        for (size_t i = 0; i < f.length; i++)
            expect_near(s, "population", i, *entry(&f, i, cell), plain[i] - s->oracle.weights[i],
                        tolerance_at(s, 0.15));
    }
}

static void an_equilibrium_reads_back_as_its_density_and_velocity(void **state)
{
    (void)state;
    for (int k = 0; k < 4; k++)
        for_each_method((choice){.f64 = k & 1, .force = k & 2, .viscosity = 0.1}, compare_state);
}

/* Drift ---------------------------------------------------------------------------------------- */

/* Roundings average out over many cells, but a rounded constant would scale mass or momentum in
 * each by about a quarter of FLT_EPSILON. */
static void measure_drift(subject *s)
{
    /* Its digests are stored, and its weights do not differ by powers of two. */
    if (is_planar(s->method) && s->oracle.directions != 9)
        return;
    array before = random_cells(s, 4096, 0.1, 0.01), after = collide(s, &before);
    for (int moment = 0; moment <= s->oracle.axes; moment++) {
        double gained = 0, held = 0;
        for (size_t cell = 0; cell < before.cells; cell++) {
            double old = 0, new = 0;
            for (size_t i = 0; i < before.length; i++) {
                int c = moment ? s->oracle.velocities[i][moment - 1] : 1;
                old += c * *entry(&before, i, cell);
                new += c **entry(&after, i, cell);
            }
            gained += (new - old) * old;
            held += old * old;
        }
        expect_near(s, "the gain of moment", (size_t)moment, gained / held, 0, FLT_EPSILON / 16);
    }
}

static void no_rounded_constant_leaks_mass_or_momentum(void **state)
{
    (void)state;
    for_each_method((choice){.viscosity = 0.032}, measure_drift);
    for_each_method((choice){.viscosity = 1.7, .smagorinsky = true}, measure_drift);
}

/* Blow-ups and cost ---------------------------------------------------------------------------- */

/* The kernels test the first value alone. */
static void poison_each_population(subject *s)
{
    array f = random_cells(s, (size_t)s->oracle.directions, 0.1, 0.01);
    for (size_t i = 0; i < f.length; i++)
        *entry(&f, i, i) = i % 2 ? NAN : INFINITY;
    bool moments = s->method->kind == COLLISION_REGULARIZED_MOMENTS;
    array after = call(s, derive_collision, &f, moments ? "m" : "f");
    for (size_t i = 0; i < f.length; i++)
        if (isfinite(*entry(&after, 0, i)))
            fail_msg("%s: population %zu does not reach the first value", s->name, i);
}

static void every_population_feeds_the_first_value(void **state)
{
    (void)state;
    for_each_method((choice){.viscosity = 1.0 / 6}, poison_each_population);
}

static size_t operations(const subject *s, void (*derive)(body *))
{
    body out = {.method = s->method, .type = s->method->type, .b = ir_create()};
    derive(&out);
    ir_counts counts;
    assert_true(ir_count(out.b, out.outputs, out.output_count, &counts));
    ir_destroy(out.b);
    return counts.additions + counts.multiplications + counts.fmas + counts.divisions;
}

/* docs/lbm-methods.md has the table that this prints. */
static void operation_counts_stay_low(void **state)
{
    (void)state;
    static const size_t most[][COUNT_OF(collisions)] = {
        {61, 62, 78, 58, 58, 97},
        {183, 197, 228, 185, 185, 315},
        {123, 133, 153, 118, 118},
        {113, 121, 144, 113, 113},
    };
    for (size_t l = 0; l < COUNT_OF(most); l++)
        for (size_t k = 0; k < COUNT_OF(collisions) && most[l][k]; k++) {
            size_t counts[3];
            for (int extra = 0; extra < 3; extra++) {
                subject *s = subject_create((choice){&lattices[l], collisions[k], false, extra == 1,
                                                     extra == 2, .viscosity = 0.1});
                counts[extra] = operations(s, derive_collision);
                if (s->method->kind == COLLISION_REGULARIZED_MOMENTS)
                    counts[extra] += operations(s, derive_expansion);
                subject_destroy(s);
            }
            print_message("%s %s: %zu; with a force %zu; with Smagorinsky %zu\n", lattices[l].name,
                          collisions[k], counts[0], counts[1], counts[2]);
            assert_in_range(counts[0], 1, most[l][k]);
            assert_in_range(counts[1], counts[0] + 1, counts[0] + 70);
            assert_in_range(counts[2], counts[0] + 1, counts[0] + 70);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_collision_is_the_textbook_one),
        cmocka_unit_test(a_slow_flow_keeps_its_digits),
        cmocka_unit_test(an_equilibrium_reads_back_as_its_density_and_velocity),
        cmocka_unit_test(no_rounded_constant_leaks_mass_or_momentum),
        cmocka_unit_test(every_population_feeds_the_first_value),
        cmocka_unit_test(operation_counts_stay_low),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
