#include "gen/lbm/functions.h"

#include "gen/lbm/collision.h"

typedef struct {
    const char *comment, *signature;
    void (*derive)(body *out);
    bool wanted;
    ir_counts counts; /* these two are filled in as it is printed */
    size_t output_count;
} function;

static bool print_function(FILE *out, const method *m, function *f)
{
    body derived = {.method = m, .type = m->type, .b = ir_create()};
    if (!derived.b)
        return fail_run(m->job, "no memory to derive the collision");
    f->derive(&derived);
    f->output_count = derived.output_count;
    fprintf(out, "\n/* %s */\nKGEN_INLINE void %s\n{\n", f->comment, f->signature);
    bool ok = !ir_failure(derived.b) &&
              ir_print(derived.b, derived.outputs, derived.output_count, out) &&
              ir_count(derived.b, derived.outputs, derived.output_count, &f->counts);
    fputs("}\n", out);
    if (!ok)
        fail_run(m->job, "cannot derive %s: %s", f->signature,
                 ir_failure(derived.b) ? ir_failure(derived.b) : "no memory");
    ir_destroy(derived.b);
    return ok;
}

bool lbm_print_functions(job *j, const spec *s, FILE *out, const char **summary)
{
    const method *m = method_of(j, s);
    bool moments = m->kind == COLLISION_REGULARIZED_MOMENTS;
    enum { RATES, COLLIDE, EXPAND };
    function functions[] = {
        [RATES] = {"The coefficients that all cells share.",
                   "derive_rates(real *rates, const real *settings)", derive_rates, .wanted = true},
        [COLLIDE] = {"The collision, on populations less their weights.",
                     moments ? "collide_to_moments(real *m, const real *f, const real *rates)"
                             : "collide(real *f, const real *rates)",
                     derive_collision, .wanted = true},
        [EXPAND] = {"The populations that have these moments, and no higher ones.",
                    "expand(real *f, const real *m)", derive_expansion, .wanted = moments},
        {"The density less 1, the momentum, and the flux less the pressure.",
         "take_moments(real *m, const real *f)", derive_stored_moments, .wanted = moments},
        {"Second order in the velocity.",
         "equilibrium(real *f, const real *moments, const real *rates)", derive_equilibrium,
         .wanted = true},
        {"The density, then the velocity.",
         "density_and_velocity(real *moments, const real *f, const real *rates)",
         derive_density_and_velocity, .wanted = true},
        {"BGK on populations that include their weights.", "collide_plain(float *f, float omega)",
         derive_plain_collision, .wanted = m->lattice.axes == 2 && lattice_is_product(&m->lattice)},
    };
    for (size_t k = 0; k < COUNT_OF(functions); k++)
        if (functions[k].wanted && !print_function(out, m, &functions[k]))
            return false;
    fprintf(out, "\n#define RATES %zu\n#define MOMENTS %zu\n", functions[RATES].output_count,
            moments ? functions[COLLIDE].output_count : 0);

    const ir_counts *collide = &functions[COLLIDE].counts, *expand = &functions[EXPAND].counts;
    *summary = job_format(
        j,
        "Lattice Boltzmann: %s, %s%s%s, %s %s.\n"
        "A collision takes %zu additions, %zu multiplications, %zu fmas and %zu divisions.\n",
        spec_parameter(s, "lattice")->texts[0], spec_parameter(s, "collision")->texts[0],
        m->has_smagorinsky ? ", Smagorinsky" : "", m->has_force ? ", a body force" : "",
        spec_parameter(s, "storage")->texts[0],
        moments ? "moments" : "populations stored less their weights",
        collide->additions + expand->additions, collide->multiplications + expand->multiplications,
        collide->fmas + expand->fmas, collide->divisions);
    return true;
}
