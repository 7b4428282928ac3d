/* Which of a bundle's artefacts a device gets. */
#ifndef KGEN_CORE_ARTEFACT_H
#define KGEN_CORE_ARTEFACT_H

#include <kgen/kgen.h>

/* On success the artefact is safe to hand to the device's driver. */
kgen_status artefact_choose(const kgen_device *device, const kgen_manifest *manifest,
                            const kgen_artefact **artefact, kgen_error *error);

#endif
