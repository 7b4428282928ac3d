/* A case as its bundle states it, in lattice units, and the units that its user thinks in. */
#ifndef KGEN_TOOLS_LBM_CASE_H
#define KGEN_TOOLS_LBM_CASE_H

#include "templates/lbm/layout.h"
#include "tools/family.h"

#include <kgen/lbm.h>

typedef struct {
    const char *name;
    double point[3];
} lbm_probe;

enum { INITIAL_DENSITY, INITIAL_VELOCITY, INITIAL_FIELDS };

typedef struct {
    const kgen_bundle *bundle;
    kgen_lbm_config config; /* with its obstacles loaded */
    uint32_t axes;
    int faces[KGEN_LBM_FACE_COUNT]; /* FACE_PERIODIC and so on */
    double sound_speed;
    double top_speed; /* that the spec states anywhere; 0 if it states none */
    uint64_t steps, forces_every, energy_every, snapshots_every, checkpoint_every;
    double checkpoint_seconds;
    bool write_fields;
    int64_t average_from; /* -1 unless given */
    lbm_probe *probes;
    size_t probe_count;
    struct {
        double tolerance;
        uint64_t every;
    } converge;
    struct {
        double area, speed, length; /* 0 unless given; the length may follow from the area */
        double point[3];            /* that torques are about */
    } reference;
    struct {
        bool si;
        double length, time, density; /* of a cell, a step and the fluid at rest */
    } units;
    const char *initial_files[INITIAL_FIELDS]; /* or NULL; set by case_find_files() */
} lbm_case;

extern const char *const lbm_face_names[KGEN_LBM_FACE_COUNT];

/* The case lives as long as the job and the bundle. */
bool case_read(job *j, const kgen_bundle *bundle, lbm_case *c);

/* The face by which the stream comes in: the first inlet; else against the body force; else the
 * outlet of the highest density, if another's is lower; else x-. */
int case_upstream_face(const lbm_case *c);

/* initial.c ---------------------------------------------------------------------------------- */

/* Finds the .npy files that the spec names, and checks their headers. A run that resumes needs
 * none, so with `may_resume` a missing file is left to case_set_initial_fields(). */
bool case_find_files(job *j, const spec *s, bool may_resume, lbm_case *c);

/* Puts those files' fields into this rank's layers. Every rank calls it. */
bool case_set_initial_fields(job *j, const lbm_case *c, kgen_lbm *flow);

/* regime.c ----------------------------------------------------------------------------------- */

/* Warns where the numbers or the obstacles are unsafe. */
bool case_warn(job *j, const spec *s, const lbm_case *c);

/* Adds the Mach number, the relaxation time and so on to the report, and returns them as lines. */
const char *case_describe(job *j, const lbm_case *c, json_t *report);

/* dry_run.c ---------------------------------------------------------------------------------- */

bool lbm_dry_run(job *j, const spec *s, run_request *request);

#endif
