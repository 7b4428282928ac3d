/* The cases of the lbm suite that physics judges, and the bundles that each one suits. */
#ifndef KGEN_TOOLS_LBM_VERIFY_LAWS_H
#define KGEN_TOOLS_LBM_VERIFY_LAWS_H

#include "tools/lbm/verify.h"

typedef bool bundle_test(const kgen_bundle *bundle);

/* No face lets the fluid in or out. */
bundle_test is_closed;
bool check_conservation(trial *t, const void *data);

/* These take any size, have another axis that is periodic, and at most slip faces on a third. */
bundle_test repeats_along_x, repeats_along_y, repeats_along_z;
bool check_shear_wave(trial *t, const void *data);
bool check_sound_wave(trial *t, const void *data);

bundle_test is_channel_across_x, is_channel_across_y, is_channel_across_z;
bool check_couette(trial *t, const void *data);

bundle_test is_forced_channel_across_x, is_forced_channel_across_y, is_forced_channel_across_z;
bool check_poiseuille(trial *t, const void *data);

#endif
