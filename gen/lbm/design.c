#include "gen/lbm/design.h"

#include "gen/lbm/lbm.h"
#include "templates/lbm/layout.h"

design design_of(const spec *s)
{
    design d = {.lattice = lattice_of(s),
                .real_bytes = lbm_chooses(s, "storage", "f64") ? 8 : 4,
                .stores_moments = lbm_chooses(s, "collision", "regularized_moments"),
                .has_obstacles = lbm_has_obstacles(s)};
    d.value_bytes = lbm_chooses(s, "storage", "f16") ? 2 : d.real_bytes;
    int face_count = 2 * d.lattice.axes;
    for (int face = 0; face < face_count; face++)
        d.faces[lbm_face_kind(s, face)] |= 1U << face;
    unsigned all = (1U << face_count) - 1;
    d.has_boundaries = d.has_obstacles || d.faces[FACE_PERIODIC] != all;
    /* D2Q9 is the one lattice of two axes and reach 1 that passes the checks. */
    d.has_drop_in = d.lattice.axes == 2 && lattice_reach(&d.lattice) == 1;
    d.plain_box = d.lattice.axes == 2 && d.value_bytes == 4 && !d.has_obstacles &&
                  (d.faces[FACE_PERIODIC] | d.faces[FACE_WALL]) == all &&
                  (lbm_chooses(s, "collision", "bgk") || lbm_chooses(s, "collision", "trt")) &&
                  !lbm_has_body_force(s) && !lbm_has_smagorinsky(s);
    d.whole_sweeps = d.plain_box && !spec_parameter(s, "schedule.slabs")->integers[0];
    return d;
}

/* A population is wanted one turn after it is made if it moves across the climb, and two if it
 * moves with it. Boundaries want all of the cell's own, and an open outlet at the top those of the
 * cell below. */
int ring_depth(const design *d, int i)
{
    int last = d->lattice.axes - 1, climb = d->lattice.directions[i].velocity[last];
    if (climb > 0 || d->faces[FACE_OPEN_OUTLET] >> (2 * last + 1))
        return 3;
    return climb == 0 || d->has_boundaries ? 2 : 1;
}

int ring_first(const design *d, int i)
{
    int layers = 0;
    for (int k = 0; k < i; k++)
        layers += ring_depth(d, k);
    return layers;
}
