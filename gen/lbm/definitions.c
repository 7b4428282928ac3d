/* What goes in front of templates/lbm: the lattice's tables, and the derived functions. */
#include "gen/lbm/collision.h"
#include "gen/lbm/lbm.h"

#include <inttypes.h>
#include <string.h>

static int velocity_x(const lattice *lat, int i)
{
    return lat->directions[i].velocity[0];
}

static int velocity_y(const lattice *lat, int i)
{
    return lat->directions[i].velocity[1];
}

static int mirror(const lattice *lat, int i)
{
    return lattice_find(lat, velocity_x(lat, i), -velocity_y(lat, i));
}

/* How many directions before i move along x. */
static int sideways_slot(const lattice *lat, int i)
{
    int slot = 0;
    for (int k = 0; k < i; k++)
        slot += velocity_x(lat, k) != 0;
    return slot;
}

static void print_tables(FILE *out, const lattice *lat)
{
    static const struct {
        const char *name, *meaning;
        int (*entry)(const lattice *lat, int i);
    } tables[] = {
        {"CX", "The velocity along x", velocity_x},
        {"CY", "The velocity along y", velocity_y},
        {"OPPOSITE", "The direction reversed", lattice_opposite},
        {"MIRROR", "The direction with y alone reversed", mirror},
        {"SIDEWAYS_SLOT", "Its rank among the directions that move along x", sideways_slot},
    };
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        fprintf(out, "/* %s */\n__constant int %s[DIRECTIONS] = {", tables[t].meaning,
                tables[t].name);
        for (int i = 0; i < lat->count; i++)
            fprintf(out, "%s%d", i ? ", " : "", tables[t].entry(lat, i));
        fputs("};\n", out);
    }
    rational factor = rational_divide(WHOLE(2), lattice_sound_speed_squared(lat));
    fputs("/* What a wall's speed adds: 2 w / cs^2 */\n__constant float WALL_PUSH[DIRECTIONS] = {",
          out);
    for (int i = 0; i < lat->count; i++) {
        float push = (float)rational_value(rational_multiply(factor, lat->directions[i].weight));
        fprintf(out, "%s%#.9gf", i % 5 ? ", " : i ? ",\n    " : "\n    ", (double)push);
    }
    fputs("};\n", out);
}

static void print_constants(FILE *out, const spec *s, const lattice *lat, bool has_drop_in)
{
    fprintf(out, "#define DIRECTIONS %d\n", lat->count);
    fprintf(out, "#define SIDEWAYS %d /* directions that move along x */\n",
            sideways_slot(lat, lat->count));
    fprintf(out, "#define REACH %d /* cells that a population crosses in a step */\n",
            lattice_reach(lat));
    fprintf(out, "#define FIELD_ITEMS %d\n#define HAS_DROP_IN %d\n", LBM_FIELD_ITEMS, has_drop_in);
    const kgen_parameter *size = spec_parameter(s, "size");
    for (int axis = 0; axis < AXES; axis++) {
        fprintf(out, "#define WALLS_%c %d\n", "XY"[axis], lbm_has_walls(s, axis));
        fprintf(out, "#define GRID_N%c(argument) ", "XY"[axis]);
        if (size->compiled)
            fprintf(out, "%" PRId64 "u\n", size->integers[axis]);
        else
            fputs("(argument)\n", out);
    }
    fputc('\n', out);
}

typedef struct {
    const char *comment, *signature;
    void (*derive)(const method *m, body *out);
    ir_counts counts; /* these two are filled in as it is printed */
    size_t output_count;
} function;

static bool print_function(FILE *out, const method *m, function *f)
{
    body derived = {.b = ir_create()};
    if (!derived.b)
        return fail_run(m->job, "no memory to derive the collision");
    f->derive(m, &derived);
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

bool lbm_generate(job *j, const spec *s, module *m)
{
    lattice lat = lattice_of(s);
    const char *collision = spec_parameter(s, "collision")->texts[0];
    method how = {j, &lat, strcmp(collision, "trt") == 0 ? COLLISION_TRT : COLLISION_BGK};
    /* D2Q9 is the one lattice of reach 1 that passes the checks. */
    bool has_drop_in = lattice_reach(&lat) == 1;

    enum { RATES, COLLIDE };
    function functions[] = {
        [RATES] = {"The coefficients that all cells share.",
                   "derive_rates(float *rates, float omega_even, float omega_odd)",
                   .derive = derive_rates},
        [COLLIDE] = {"Opposite directions relax in pairs, as an even part and an odd part.",
                     "collide(float *f, const float *rates)", .derive = derive_collision},
        {"Second order in the velocity.", "equilibrium(float *f, const float *moments)",
         .derive = derive_equilibrium},
        {"The density, then the velocity.", "density_and_velocity(float *moments, const float *f)",
         .derive = derive_moments},
        {"BGK on populations that include their weights.", "collide_plain(float *f, float omega)",
         .derive = derive_plain_collision},
    };
    text_stream text;
    FILE *out = text_open(j, &text);
    print_constants(out, s, &lat, has_drop_in);
    print_tables(out, &lat);
    bool ok = true;
    for (size_t k = 0; ok && k < COUNT_OF(functions) - !has_drop_in; k++)
        ok = print_function(out, &how, &functions[k]);
    fprintf(out, "\n#define RATES %zu\n", functions[RATES].output_count);
    m->definitions = text_close(j, &text);

    const ir_counts *counts = &functions[COLLIDE].counts;
    m->summary =
        job_format(j,
                   "Lattice Boltzmann: %s, %s, f32 populations stored less their weights.\n"
                   "A collision takes %zu additions, %zu multiplications, %zu fmas and %zu "
                   "divisions.\n",
                   spec_parameter(s, "lattice")->texts[0], collision, counts->additions,
                   counts->multiplications, counts->fmas, counts->divisions);
    m->template_path = "lbm/lbm.cl";
    lbm_describe_kernels(j, s, has_drop_in, m);
    return ok;
}
