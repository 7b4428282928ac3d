/* Forces on the walls. The device gives each cell's share, and the host adds the shares in order.
 */
#include "runtime/lbm/flow.h"

#include <stdlib.h>
#include <string.h>

typedef float share[AXES];

static kgen_status read_shares(kgen_lbm *flow, share *shares, size_t count, kgen_error *error)
{
    if (!flow->wall_forces)
        TRY(kgen_buffer_create(kgen_program_device(flow->program), count * sizeof(share),
                               &flow->wall_forces, error));
    const float *slide = flow->physics.slide;
    const kgen_argument arguments[] = {kgen_pass_buffer(flow->grids[flow->current]),
                                       kgen_pass_buffer(flow->wall_forces),
                                       kgen_pass_u32(flow->info.size[0]),
                                       kgen_pass_u32(flow->info.size[1]),
                                       kgen_pass_u32(flow->pitch),
                                       kgen_pass_f32(slide[KGEN_LBM_X_MINUS]),
                                       kgen_pass_f32(slide[KGEN_LBM_X_PLUS]),
                                       kgen_pass_f32(slide[KGEN_LBM_Y_MINUS]),
                                       kgen_pass_f32(slide[KGEN_LBM_Y_PLUS])};
    TRY(flow_launch_over(flow, "lbm_wall_forces", count, arguments,
                         sizeof arguments / sizeof *arguments, error));
    return flow_finish(
        flow,
        kgen_buffer_read(flow->stream, flow->wall_forces, 0, shares, count * sizeof(share), error),
        error);
}

/* Every link starts at its cell's centre and pushes along itself, so that point gives the torque.
 */
static void add_shares(const uint32_t *size, share *next, kgen_lbm_load *loads)
{
    for (int face = 0; face < FACES; face++) {
        int normal = face / 2;
        double centre[AXES];
        centre[normal] = face % 2 ? size[normal] - 0.5 : 0.5;
        for (uint32_t k = 0; k < size[!normal]; k++, next++) {
            centre[!normal] = k + 0.5;
            loads[face].force[0] += (*next)[0];
            loads[face].force[1] += (*next)[1];
            loads[face].torque[2] += centre[0] * (*next)[1] - centre[1] * (*next)[0];
        }
    }
}

kgen_status kgen_lbm_read_wall_loads(kgen_lbm *flow, kgen_lbm_load *loads, kgen_error *error)
{
    TRY(kgen_lbm_wait(flow, error));
    size_t count = 2 * ((size_t)flow->info.size[0] + flow->info.size[1]);
    share *shares = calloc(count, sizeof *shares);
    if (!shares)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the forces");
    kgen_status status = read_shares(flow, shares, count, error);
    if (status == KGEN_OK) {
        memset(loads, 0, KGEN_LBM_FACE_COUNT * sizeof *loads);
        add_shares(flow->info.size, shares, loads);
    }
    free(shares);
    return status;
}
