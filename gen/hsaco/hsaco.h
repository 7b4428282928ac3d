/* Static checks of AMD code objects. AMD's loader trusts what it is given, and an emulator runs a
 * mislabelled object happily, so nothing else finds these faults short of a GPU. */
#ifndef KGEN_GEN_HSACO_H
#define KGEN_GEN_HSACO_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

/* Whether the artefact's ELF flags, kernel descriptors and metadata agree with one another and with
 * the manifest. The error names the kernel, the field and the two values. */
bool hsaco_check(job *j, const kgen_manifest *manifest, const kgen_artefact *artefact);

#endif
