/* The `lattice` key: a name, or the user's own constants. */
#include "gen/lbm/lattice.h"

#include <stdlib.h>
#include <string.h>

static const char *const built_in_names[] = {"D2Q9", "D3Q15", "D3Q19", "D3Q27", NULL};
static const struct {
    int axes;
    rational weights[MOST_AXES + 1]; /* by the number of axes that a velocity moves along */
} built_in[] = {
    {2, {{4, 9}, {1, 9}, {1, 36}}},
    {3, {{2, 9}, {1, 9}, {0, 1}, {1, 72}}},
    {3, {{1, 3}, {1, 18}, {1, 36}, {0, 1}}},
    {3, {{8, 27}, {2, 27}, {1, 54}, {1, 216}}},
};

static int speed_squared(const int *c)
{
    return c[0] * c[0] + c[1] * c[1] + c[2] * c[2];
}

static int by_speed_then_angle(const void *first, const void *second)
{
    const int *a = ((const direction *)first)->velocity, *b = ((const direction *)second)->velocity;
    const int differences[] = {
        speed_squared(a) - speed_squared(b),
        abs(a[2]) - abs(b[2]),
        b[2] - a[2],
        (a[1] < 0 || (a[1] == 0 && a[0] < 0)) - (b[1] < 0 || (b[1] == 0 && b[0] < 0)),
        a[1] * b[0] - a[0] * b[1],
    };
    for (size_t k = 0; k < COUNT_OF(differences); k++)
        if (differences[k])
            return differences[k];
    return 0;
}

static void sort_directions(lattice *lat)
{
    qsort(lat->directions, (size_t)lat->count, sizeof(direction), by_speed_then_angle);
}

static lattice built_in_lattice(size_t index)
{
    lattice lat = {.axes = built_in[index].axes};
    for (int k = 0; k < (lat.axes == 2 ? 9 : 27); k++) {
        direction d = {.velocity = {k % 3 - 1, k / 3 % 3 - 1, lat.axes == 2 ? 0 : k / 9 - 1}};
        d.weight = built_in[index].weights[speed_squared(d.velocity)];
        if (d.weight.numerator)
            lat.directions[lat.count++] = d;
    }
    sort_directions(&lat);
    return lat;
}

/* If `rounded`, a long decimal stands for the simple fraction beside it: 0.027778 for 1/36. */
static bool read_weight(job *j, const spec_node *node, bool rounded, rational *weight)
{
    const char *text = node->kind == NODE_SCALAR ? node->text : "";
    bool exact = rational_parse(text, weight);
    if (rounded && !strchr(text, '/') && (!exact || strlen(text) >= strlen(".444444"))) {
        double value;
        if (!node_real(j, node, "a lattice weight", &value))
            return false;
        *weight = rational_near(value, 1e-5);
    } else if (!exact)
        weight->denominator = 0;
    if (weight->denominator != 0)
        return true;
    fail_input(j, node->where,
               "a lattice weight must be a number or a fraction of up to 18 digits");
    return advise(j, "write a fraction such as 1/36");
}

static bool read_direction(job *j, const spec_node *velocity, rational weight, lattice *lat)
{
    direction d = {.weight = weight};
    if (!node_list(j, velocity, "a lattice velocity", (size_t)lat->axes))
        return advise(j, "give every velocity two components, or every velocity three");
    for (int axis = 0; axis < lat->axes; axis++) {
        int64_t component;
        if (!node_integer(j, velocity->items[axis], "a component of a lattice velocity",
                          &component))
            return false;
        if (component < -MOST_REACH || component > MOST_REACH) {
            fail_input(j, velocity->items[axis]->where, "this velocity crosses too many cells");
            return advise(j, "components go from -%d to %d", MOST_REACH, MOST_REACH);
        }
        d.velocity[axis] = (int)component;
    }
    if (lattice_find(lat, d.velocity[0], d.velocity[1], d.velocity[2]) >= 0) {
        fail_input(j, velocity->where, "the lattice lists the velocity %s twice",
                   lattice_velocity_text(j, lat, d.velocity));
        return advise(j, "check its signs");
    }
    lat->directions[lat->count++] = d;
    return true;
}

static bool read_directions(job *j, const spec_node *velocities, const spec_node *weights,
                            bool rounded, lattice *lat)
{
    const spec_node *first = velocities->count ? velocities->items[0] : NULL;
    lat->axes = first && first->kind == NODE_LIST && first->count >= 3 ? 3 : 2;
    lat->count = 0;
    for (size_t i = 0; i < velocities->count; i++) {
        rational weight = {0};
        if (!read_weight(j, weights->items[i], rounded, &weight) ||
            !read_direction(j, velocities->items[i], weight, lat))
            return false;
    }
    sort_directions(lat);
    return lattice_check(j, lat, velocities->where, weights->where);
}

static bool read_constants(job *j, const spec_node *node, lattice *lat)
{
    static const char *const names[] = {"velocities", "weights", NULL};
    const spec_node *fields[2];
    if (!node_fields(j, node, "lattice", names, fields))
        return false;
    for (int k = 0; k < 2; k++)
        if (!fields[k] || fields[k]->kind != NODE_LIST) {
            fail_input(j, (fields[k] ? fields[k] : node)->where, "the lattice needs a list of %s",
                       names[k]);
            return advise(j,
                          "write `velocities: [[0,0], [1,0], ...]` and `weights: [4/9, 1/9, ...]`");
        }
    const spec_node *velocities = fields[0], *weights = fields[1];
    if (weights->count != velocities->count) {
        fail_input(j, weights->where, "the lattice has %zu velocities but %zu weights",
                   velocities->count, weights->count);
        return advise(j, "give each velocity one weight, in the same order");
    }
    if (velocities->count > MOST_DIRECTIONS) {
        fail_input(j, velocities->where, "the lattice has %zu velocities", velocities->count);
        return advise(j, "a lattice has %d at most", MOST_DIRECTIONS);
    }
    /* Decimals that make a lattice as they stand are taken as they stand. */
    if (read_directions(j, velocities, weights, false, lat))
        return true;
    j->error = (diagnostic){0};
    return read_directions(j, velocities, weights, true, lat);
}

static void add_parameters(job *j, spec *s, const lattice *lat, const spec_node *origin)
{
    int64_t axes = lat->axes, velocities[MOST_DIRECTIONS * MOST_AXES], weights[MOST_DIRECTIONS][2];
    for (int i = 0; i < lat->count; i++) {
        for (int axis = 0; axis < lat->axes; axis++)
            velocities[i * axes + axis] = lat->directions[i].velocity[axis];
        weights[i][0] = lat->directions[i].weight.numerator;
        weights[i][1] = lat->directions[i].weight.denominator;
    }
    const char *name = job_format(j, "D%dQ%d", lat->axes, lat->count);
    double cs2 = rational_value(lattice_sound_speed_squared(lat));
    size_t count = (size_t)lat->count;
    const kgen_parameter parameters[] = {
        {"lattice", KGEN_PARAMETER_TEXTS, true, 1, .texts = &name},
        {"lattice.velocities", KGEN_PARAMETER_INTEGERS, true, (size_t)axes * count,
         .integers = velocities},
        {"lattice.weights", KGEN_PARAMETER_INTEGERS, true, 2 * count, .integers = *weights},
        {"lattice.sound_speed_squared", KGEN_PARAMETER_REALS, true, 1, .reals = &cs2},
        {"lattice.axes", KGEN_PARAMETER_INTEGERS, true, 1, .integers = &axes},
    };
    /* Saved digests know a lattice by all its parameters, and two axes were never stated. */
    for (size_t k = 0; k < COUNT_OF(parameters) - (axes == 2); k++)
        spec_add(j, s, parameters[k], origin);
}

bool lattice_read(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    lattice lat = {0};
    size_t index;
    if (node->kind == NODE_MAP) {
        if (!read_constants(j, node, &lat))
            return false;
    } else {
        if (!node_choice(j, node, key->name, built_in_names, &index))
            return false;
        lat = built_in_lattice(index);
    }
    add_parameters(j, s, &lat, node);
    return true;
}

lattice lattice_of(const spec *s)
{
    const kgen_parameter *velocities = spec_parameter(s, "lattice.velocities");
    const int64_t *weights = spec_parameter(s, "lattice.weights")->integers;
    const kgen_parameter *axes = spec_parameter(s, "lattice.axes");
    lattice lat = {.axes = axes ? (int)axes->integers[0] : 2};
    lat.count = (int)velocities->count / lat.axes;
    for (int i = 0; i < lat.count; i++) {
        for (int axis = 0; axis < lat.axes; axis++)
            lat.directions[i].velocity[axis] = (int)velocities->integers[lat.axes * i + axis];
        lat.directions[i].weight = (rational){weights[2 * i], weights[2 * i + 1]};
    }
    return lat;
}
