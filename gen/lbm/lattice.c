/* Properties of a lattice, and the conditions on it. */
#include "gen/lbm/lattice.h"

#include <stdlib.h>

int lattice_find(const lattice *lat, int x, int y, int z)
{
    for (int i = 0; i < lat->count; i++) {
        const int *c = lat->directions[i].velocity;
        if (c[0] == x && c[1] == y && c[2] == z)
            return i;
    }
    return -1;
}

int lattice_opposite(const lattice *lat, int i)
{
    const int *c = lat->directions[i].velocity;
    return lattice_find(lat, -c[0], -c[1], -c[2]);
}

int lattice_reach(const lattice *lat)
{
    int reach = 0;
    for (int i = 0; i < lat->count; i++)
        for (int axis = 0; axis < lat->axes; axis++)
            if (abs(lat->directions[i].velocity[axis]) > reach)
                reach = abs(lat->directions[i].velocity[axis]);
    return reach;
}

/* The sum of w cx^powers[0] cy^powers[1] cz^powers[2]. */
static rational moment(const lattice *lat, const int powers[MOST_AXES])
{
    rational sum = WHOLE(0);
    for (int i = 0; i < lat->count; i++) {
        rational term = lat->directions[i].weight;
        for (int axis = 0; axis < lat->axes; axis++)
            for (int factor = 0; factor < powers[axis]; factor++)
                term = rational_multiply(term, WHOLE(lat->directions[i].velocity[axis]));
        sum = rational_add(sum, term);
    }
    return sum;
}

rational lattice_sound_speed_squared(const lattice *lat)
{
    return moment(lat, (const int[MOST_AXES]){2});
}

bool lattice_is_product(const lattice *lat)
{
    if (lattice_reach(lat) != 1 || lat->count != (lat->axes == 2 ? 9 : 27))
        return false;
    for (int i = 0; i < lat->count; i++) {
        rational weight = WHOLE(1);
        for (int axis = 0; axis < lat->axes; axis++)
            weight =
                rational_multiply(weight, (rational){lat->directions[i].velocity[axis] ? 1 : 4, 6});
        if (!rational_equal(weight, lat->directions[i].weight))
            return false;
    }
    return true;
}

const char *lattice_velocity_text(job *j, const lattice *lat, const int velocity[MOST_AXES])
{
    return lat->axes == 2 ? job_format(j, "[%d, %d]", velocity[0], velocity[1])
                          : job_format(j, "[%d, %d, %d]", velocity[0], velocity[1], velocity[2]);
}

static bool check_weights(job *j, const lattice *lat, location weights)
{
    for (int i = 0; i < lat->count; i++) {
        const direction *d = &lat->directions[i];
        if (d->weight.numerator > 0)
            continue;
        fail_input(j, weights, "the lattice's weights must be positive, but %s has %s",
                   lattice_velocity_text(j, lat, d->velocity), rational_text(j, d->weight));
        return advise(j, "correct the weight, or leave that velocity out");
    }
    rational sum = moment(lat, (const int[MOST_AXES]){0});
    if (rational_equal(sum, WHOLE(1)))
        return true;
    fail_input(j, weights, "the lattice's weights must sum to 1, but sum to %s",
               rational_text(j, sum));
    return advise(j, "write each weight as an exact fraction, such as 1/9");
}

static bool check_symmetry(job *j, const lattice *lat, location velocities, location weights)
{
    for (int i = 0; i < lat->count; i++) {
        const direction *d = &lat->directions[i];
        const int *c = d->velocity, opposite = lattice_opposite(lat, i);
        const char *name = lattice_velocity_text(j, lat, c);
        if (opposite < 0) {
            fail_input(j, velocities, "the lattice lacks symmetry: %s has no opposite", name);
            return advise(j, "add the velocity %s, with the same weight",
                          lattice_velocity_text(j, lat, (const int[]){-c[0], -c[1], -c[2]}));
        }
        rational other = lat->directions[opposite].weight;
        if (!rational_equal(d->weight, other)) {
            fail_input(j, weights,
                       "the lattice lacks symmetry: %s has weight %s, but its opposite has %s",
                       name, rational_text(j, d->weight), rational_text(j, other));
            return advise(j, "list the weights in the order of the velocities");
        }
    }
    return true;
}

/* Up to the fourth order, the moments must be those of a Maxwellian. Symmetry settles the odd ones.
 */
static bool check_isotropy(job *j, const lattice *lat, location weights)
{
    static const struct {
        int powers[MOST_AXES];
        int multiple; /* of the speed of sound to the power of the order */
        const char *condition;
    } conditions[] = {
        {{0, 2, 0}, 1, "w cy^2 must equal that of w cx^2"},
        {{0, 0, 2}, 1, "w cz^2 must equal that of w cx^2"},
        {{1, 1, 0}, 0, "w cx cy must vanish"},
        {{1, 0, 1}, 0, "w cx cz must vanish"},
        {{0, 1, 1}, 0, "w cy cz must vanish"},
        {{4, 0, 0}, 3, "w cx^4 must be 3 cs^4"},
        {{0, 4, 0}, 3, "w cy^4 must be 3 cs^4"},
        {{0, 0, 4}, 3, "w cz^4 must be 3 cs^4"},
        {{2, 2, 0}, 1, "w cx^2 cy^2 must be cs^4"},
        {{2, 0, 2}, 1, "w cx^2 cz^2 must be cs^4"},
        {{0, 2, 2}, 1, "w cy^2 cz^2 must be cs^4"},
        {{3, 1, 0}, 0, "w cx^3 cy must vanish"},
        {{1, 3, 0}, 0, "w cx cy^3 must vanish"},
        {{3, 0, 1}, 0, "w cx^3 cz must vanish"},
        {{1, 0, 3}, 0, "w cx cz^3 must vanish"},
        {{0, 3, 1}, 0, "w cy^3 cz must vanish"},
        {{0, 1, 3}, 0, "w cy cz^3 must vanish"},
        {{2, 1, 1}, 0, "w cx^2 cy cz must vanish"},
        {{1, 2, 1}, 0, "w cx cy^2 cz must vanish"},
        {{1, 1, 2}, 0, "w cx cy cz^2 must vanish"},
    };
    rational cs2 = lattice_sound_speed_squared(lat);
    for (size_t k = 0; k < COUNT_OF(conditions); k++) {
        const int *powers = conditions[k].powers, order = powers[0] + powers[1] + powers[2];
        if (powers[2] && lat->axes == 2)
            continue;
        rational wanted = rational_multiply(WHOLE(conditions[k].multiple),
                                            order == 2 ? cs2 : rational_multiply(cs2, cs2));
        rational found = moment(lat, powers);
        if (rational_equal(found, wanted))
            continue;
        fail_input(j, weights,
                   "the lattice lacks isotropy of order %d: the sum of %s, but is %s and "
                   "not %s",
                   order, conditions[k].condition, rational_text(j, found),
                   rational_text(j, wanted));
        return advise(j,
                      "cs^2 is the sum of w cx^2, here %s; %s along the axes and 1/36 along the "
                      "diagonals, as fractions or to six digits",
                      rational_text(j, cs2),
                      lat->axes == 2 ? "D2Q9 has weights 4/9 at rest, 1/9"
                                     : "D3Q19 has weights 1/3 at rest, 1/18");
    }
    return true;
}

bool lattice_check(job *j, const lattice *lat, location velocities, location weights)
{
    if (lattice_reach(lat) == 0) {
        fail_input(j, velocities, "the lattice has no velocity that moves");
        return advise(j, "list every direction, or write `lattice: %s`",
                      lat->axes == 2 ? "D2Q9" : "D3Q19");
    }
    return check_symmetry(j, lat, velocities, weights) && check_weights(j, lat, weights) &&
           check_isotropy(j, lat, weights);
}
