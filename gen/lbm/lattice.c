/* Properties of a lattice, and the conditions on it. */
#include "gen/lbm/lattice.h"

#include <stdlib.h>

int lattice_find(const lattice *lat, int x, int y)
{
    for (int i = 0; i < lat->count; i++)
        if (lat->directions[i].velocity[0] == x && lat->directions[i].velocity[1] == y)
            return i;
    return -1;
}

int lattice_opposite(const lattice *lat, int i)
{
    const int *c = lat->directions[i].velocity;
    return lattice_find(lat, -c[0], -c[1]);
}

int lattice_reach(const lattice *lat)
{
    int reach = 0;
    for (int i = 0; i < lat->count; i++)
        for (int axis = 0; axis < AXES; axis++)
            if (abs(lat->directions[i].velocity[axis]) > reach)
                reach = abs(lat->directions[i].velocity[axis]);
    return reach;
}

/* The sum of w cx^x_power cy^y_power. */
static rational moment(const lattice *lat, int x_power, int y_power)
{
    rational sum = WHOLE(0);
    for (int i = 0; i < lat->count; i++) {
        rational term = lat->directions[i].weight;
        for (int factor = 0; factor < x_power + y_power; factor++)
            term = rational_multiply(term, WHOLE(lat->directions[i].velocity[factor >= x_power]));
        sum = rational_add(sum, term);
    }
    return sum;
}

rational lattice_sound_speed_squared(const lattice *lat)
{
    return moment(lat, 2, 0);
}

static bool check_weights(job *j, const lattice *lat, location weights)
{
    for (int i = 0; i < lat->count; i++) {
        const direction *d = &lat->directions[i];
        if (d->weight.numerator > 0)
            continue;
        fail_input(j, weights, "the lattice's weights must be positive, but [%d, %d] has %s",
                   d->velocity[0], d->velocity[1], rational_text(j, d->weight));
        return advise(j, "correct the weight, or leave that velocity out");
    }
    rational sum = moment(lat, 0, 0);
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
        int x = d->velocity[0], y = d->velocity[1], opposite = lattice_opposite(lat, i);
        if (opposite < 0) {
            fail_input(j, velocities, "the lattice lacks symmetry: [%d, %d] has no opposite", x, y);
            return advise(j, "add the velocity [%d, %d], with the same weight", -x, -y);
        }
        rational other = lat->directions[opposite].weight;
        if (!rational_equal(d->weight, other)) {
            fail_input(
                j, weights,
                "the lattice lacks symmetry: [%d, %d] has weight %s, but its opposite has %s", x, y,
                rational_text(j, d->weight), rational_text(j, other));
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
        int x_power, y_power;
        int multiple; /* of the speed of sound to the power of the order */
        const char *condition;
    } conditions[] = {
        {0, 2, 1, "w cy^2 must equal that of w cx^2"},
        {1, 1, 0, "w cx cy must vanish"},
        {4, 0, 3, "w cx^4 must be 3 cs^4"},
        {0, 4, 3, "w cy^4 must be 3 cs^4"},
        {2, 2, 1, "w cx^2 cy^2 must be cs^4"},
        {3, 1, 0, "w cx^3 cy must vanish"},
        {1, 3, 0, "w cx cy^3 must vanish"},
    };
    rational cs2 = lattice_sound_speed_squared(lat);
    for (size_t k = 0; k < COUNT_OF(conditions); k++) {
        int order = conditions[k].x_power + conditions[k].y_power;
        rational wanted = rational_multiply(WHOLE(conditions[k].multiple),
                                            order == 2 ? cs2 : rational_multiply(cs2, cs2));
        rational found = moment(lat, conditions[k].x_power, conditions[k].y_power);
        if (rational_equal(found, wanted))
            continue;
        fail_input(j, weights,
                   "the lattice lacks isotropy of order %d: the sum of %s, but is %s and "
                   "not %s",
                   order, conditions[k].condition, rational_text(j, found),
                   rational_text(j, wanted));
        return advise(j,
                      "cs^2 is the sum of w cx^2, here %s; D2Q9 has weights 4/9 at rest, 1/9 "
                      "along the axes and 1/36 along the diagonals, as fractions or to six digits",
                      rational_text(j, cs2));
    }
    return true;
}

bool lattice_check(job *j, const lattice *lat, location velocities, location weights)
{
    if (lattice_reach(lat) == 0) {
        fail_input(j, velocities, "the lattice has no velocity that moves");
        return advise(j, "list every direction, or write `lattice: D2Q9`");
    }
    return check_symmetry(j, lat, velocities, weights) && check_weights(j, lat, weights) &&
           check_isotropy(j, lat, weights);
}
