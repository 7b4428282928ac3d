/* Asks kgen-cc what a user's source holds. */
#ifndef KGEN_GEN_KERNEL_DESCRIPTION_H
#define KGEN_GEN_KERNEL_DESCRIPTION_H

#include "gen/kernel/source.h"

/* Reports what is wrong with the module's source, or fills in its kernels, its parameters and the
 * local_bytes of `schedules`, which are its own. */
bool module_describe(job *j, const spec *s, const user_source *source, kgen_schedule *schedules,
                     module *m);

#endif
