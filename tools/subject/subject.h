/* What `run`, `verify` and `bench` share: the way from a WHAT on the command line to a bundle that
 * is loaded on a device. */
#ifndef KGEN_SUBJECT_SUBJECT_H
#define KGEN_SUBJECT_SUBJECT_H

#include "gen/targets.h"
#include "tools/family.h"

/* One WHAT, resolved and checked. It lives in the job's arena. */
typedef struct subject {
    const family *family;
    const spec *spec;  /* with the settings applied; spec->name names it in reports */
    kgen_bytes bundle; /* the file's bytes if it was a bundle; else empty */
    kgen_bytes text;   /* of the spec, if it was not */
    bool preset;
    bool has_settings;
} subject;

/* A WHAT that holds a `.` or a `/` is the path of a spec or a bundle; any other names a preset. */
bool what_is_path(const char *what);

/* The names of the presets. Both lists end with NULL. */
const char **preset_names(job *j, const family *const *families);

/* Touches no device. `families` ends with NULL. */
subject *subject_resolve(job *j, const family *const *families, const char *what,
                         const char *const *settings, size_t setting_count);

/* The subject, which is no bundle, with these settings in place of its own. Repeats no warning. */
subject *subject_read_again(job *j, const subject *s, const char *const *settings,
                            size_t setting_count);

/* The preset of the subject's family, with the variant's settings and named after the variant. */
subject *subject_variant(job *j, const subject *s, const preset_variant *variant);

/* Opens a bundle for each subject. Specs are built for `targets`, side by side and through the
 * cache; a bundle keeps its own artefacts. Touches no device. The caller closes each of
 * bundles[0..count), which are all NULL after a failure. */
bool subjects_open(job *j, const subject *const *subjects, size_t count, target_list targets,
                   kgen_bundle **bundles);

/* The same for one subject, with only the target that the device needs. */
kgen_bundle *subject_open_for(job *j, const subject *s, const kgen_device *device);
kgen_bundle *subject_open_on(job *j, const subject *s, const kgen_device_info *device);

/* Creates a stream and loads the bundle. The device and the bundle stay the caller's. */
bool workbench_open(job *j, kgen_device *device, const kgen_bundle *bundle, workbench *bench);

/* Waits for the stream first. Accepts a workbench that failed to open. */
void workbench_close(workbench *bench);

#endif
