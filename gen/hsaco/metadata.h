/* The MessagePack note that describes a code object's kernels to the driver. */
#ifndef KGEN_GEN_HSACO_METADATA_H
#define KGEN_GEN_HSACO_METADATA_H

#include "gen/hsaco/object.h"

/* Fills the object's target, metadata version and kernels, but not what their symbols lead to. */
bool hsaco_read_metadata(job *j, kgen_bytes note, hsaco_object *object);

#endif
