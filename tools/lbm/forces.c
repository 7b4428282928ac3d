#include "tools/lbm/forces.h"

#include <inttypes.h>

static const char *const face_names[] = {"x-", "x+", "y-", "y+"};

force_log force_log_start(const kgen_bundle *bundle, FILE *csv)
{
    if (csv)
        fputs("step,time,name,fx,fy,fz,tx,ty,tz\n", csv);
    force_log log = {.csv = csv,
                     .walls = {lbm_has_walls_across(bundle, 0), lbm_has_walls_across(bundle, 1)}};
    if (log.walls[0] || log.walls[1])
        log.every = lbm_count(bundle, "forces_every");
    return log;
}

uint64_t force_log_next(const force_log *log, uint64_t step, uint64_t last_step)
{
    return log->every && log->every < last_step - step ? step + log->every : last_step;
}

bool force_log_add(job *j, force_log *log, kgen_lbm *flow)
{
    kgen_error error;
    if (kgen_lbm_read_wall_loads(flow, log->last, &error))
        return fail_runtime(j, &error);
    log->samples++;
    uint64_t step = kgen_lbm_describe(flow)->steps;
    for (size_t face = 0; face < COUNT_OF(face_names); face++) {
        const double *force = log->last[face].force, *torque = log->last[face].torque;
        for (int axis = 0; axis < 3; axis++)
            log->total[face][axis] += force[axis];
        if (log->csv && log->walls[face / 2])
            fprintf(log->csv, "%" PRIu64 ",%" PRIu64 ",%s,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", step,
                    step, face_names[face], force[0], force[1], force[2], torque[0], torque[1],
                    torque[2]);
    }
    return true;
}

static json_t *vector(const double *components, double divisor)
{
    return json_pack("[fff]", components[0] / divisor, components[1] / divisor,
                     components[2] / divisor);
}

json_t *force_log_report(const force_log *log)
{
    json_t *report = json_object();
    for (size_t face = 0; face < COUNT_OF(face_names); face++)
        if (log->walls[face / 2])
            json_object_set_new(report, face_names[face],
                                json_pack("{so so}", "last", vector(log->last[face].force, 1),
                                          "mean", vector(log->total[face], (double)log->samples)));
    return report;
}
