/* What goes in front of templates/lbm: constants, the lattice's tables, and the derived functions.
 */
#include "gen/lbm/design.h"
#include "gen/lbm/functions.h"
#include "gen/lbm/lbm.h"
#include "templates/lbm/layout.h"

#include <inttypes.h>
#include <math.h>

static int velocity_x(const design *d, int i)
{
    return d->lattice.directions[i].velocity[0];
}

static int velocity_y(const design *d, int i)
{
    return d->lattice.directions[i].velocity[1];
}

static int velocity_z(const design *d, int i)
{
    return d->lattice.directions[i].velocity[2];
}

static int opposite(const design *d, int i)
{
    return lattice_opposite(&d->lattice, i);
}

/* How many directions before i move along x. */
static int sideways_slot(const design *d, int i)
{
    int slot = 0;
    for (int k = 0; k < i; k++)
        slot += velocity_x(d, k) != 0;
    return slot;
}

static const char *real_text(job *j, const design *d, double value)
{
    return d->real_bytes == 8 ? job_format(j, "%#.17g", value)
                              : job_format(j, "%#.9gf", (double)(float)value);
}

static void print_weights(job *j, FILE *out, const design *d, const char *name, rational factor)
{
    fprintf(out, "__constant real %s[DIRECTIONS] = {", name);
    for (int i = 0; i < d->lattice.count; i++) {
        rational entry = rational_multiply(factor, d->lattice.directions[i].weight);
        fprintf(out, "%s%s",
                i % 4 ? ", "
                : i   ? ",\n    "
                      : "\n    ",
                real_text(j, d, rational_value(entry)));
    }
    fputs("};\n", out);
}

static void print_mirrors(FILE *out, const design *d)
{
    fputs("/* The direction reversed along a set of axes */\n"
          "__constant int MIRRORED[1 << AXES][DIRECTIONS] = {",
          out);
    for (int axes = 0; axes < 1 << d->lattice.axes; axes++) {
        for (int i = 0; i < d->lattice.count; i++) {
            const int *c = d->lattice.directions[i].velocity;
            fprintf(out, "%s%d", i ? ", " : "\n    {",
                    lattice_find(&d->lattice, axes & 1 ? -c[0] : c[0], axes & 2 ? -c[1] : c[1],
                                 axes & 4 ? -c[2] : c[2]));
        }
        fputs("},", out);
    }
    fputs("\n};\n", out);
}

static void print_tables(job *j, FILE *out, const design *d)
{
    static const struct {
        const char *name, *meaning;
        int (*entry)(const design *d, int i);
    } tables[] = {
        {"CX", "The velocity along x", velocity_x},
        {"CY", "The velocity along y", velocity_y},
        {"CZ", "The velocity along z", velocity_z},
        {"OPPOSITE", "The direction reversed", opposite},
        {"SIDEWAYS_SLOT", "Its rank among the directions that move along x", sideways_slot},
        {"RING_DEPTH", "Its layers in a deep sweep's ring", ring_depth},
        {"RING_FIRST", "The first of them", ring_first},
    };
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        fprintf(out, "/* %s */\n__constant int %s[DIRECTIONS] = {", tables[t].meaning,
                tables[t].name);
        for (int i = 0; i < d->lattice.count; i++)
            fprintf(out, "%s%d", i ? ", " : "", tables[t].entry(d, i));
        fputs("};\n", out);
    }
    print_mirrors(out, d);
    print_weights(j, out, d, "WEIGHT", WHOLE(1));
    fputs("/* What a wall's speed adds: 2 w / cs^2 */\n", out);
    print_weights(j, out, d, "WALL_PUSH",
                  rational_divide(WHOLE(2), lattice_sound_speed_squared(&d->lattice)));
}

static void print_constants(job *j, FILE *out, const spec *s, const design *d)
{
    const lattice *lat = &d->lattice;
    const struct {
        const char *name;
        int value;
    } constants[] = {
        {"AXES", lat->axes},
        {"DIRECTIONS", lat->count},
        {"REACH", lattice_reach(lat)},
        {"SIDEWAYS", sideways_slot(d, lat->count)},
        {"RING_LAYERS", ring_first(d, lat->count)},
        {"HALF_STORAGE", d->value_bytes == 2},
        {"WALL_FACES", (int)d->faces[FACE_WALL]},
        {"INLET_FACES", (int)d->faces[FACE_INLET]},
        {"PRESSURE_OUTLET_FACES", (int)d->faces[FACE_PRESSURE_OUTLET]},
        {"OPEN_OUTLET_FACES", (int)d->faces[FACE_OPEN_OUTLET]},
        {"SLIP_FACES", (int)d->faces[FACE_SLIP]},
        {"HAS_OBSTACLES", d->has_obstacles},
        {"HAS_BOUNDARIES", d->has_boundaries},
        {"HAS_DROP_IN", d->has_drop_in},
        {"PLAIN_BOX", d->plain_box},
        {"WHOLE_SWEEPS", d->whole_sweeps},
        {"FIELD_ITEMS", LBM_FIELD_ITEMS},
    };
    fprintf(out, "typedef %s real;\n\n", d->real_bytes == 8 ? "double" : "float");
    for (size_t k = 0; k < COUNT_OF(constants); k++)
        fprintf(out, "#define %s %d\n", constants[k].name, constants[k].value);
    double sound = sqrt(rational_value(lattice_sound_speed_squared(lat)));
    fprintf(out, "#define SOUND_SPEED %s\n#define SLOWNESS %s\n", real_text(j, d, sound),
            real_text(j, d, 1 / sound));
    const kgen_parameter *size = spec_parameter(s, "size");
    for (int axis = 0; axis < 3; axis++) {
        fprintf(out, "#define GRID_N%c(argument) ", "XYZ"[axis]);
        if (axis >= lat->axes || size->compiled)
            fprintf(out, "%" PRId64 "u\n", axis < lat->axes ? size->integers[axis] : 1);
        else
            fputs("(argument)\n", out);
    }
    fputc('\n', out);
}

bool lbm_generate(job *j, const spec *s, module *m)
{
    design d = design_of(s);
    text_stream text;
    FILE *out = text_open(j, &text);
    print_constants(j, out, s, &d);
    print_tables(j, out, &d);
    bool ok = lbm_print_functions(j, s, out, &m->summary);
    m->definitions = text_close(j, &text);
    m->template_path = "lbm/lbm.cl";
    return ok && design_schedules(j, s, &d, m);
}
