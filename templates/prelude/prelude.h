/* What every template includes first. kgen-cc reads nvptx.h or amdgcn.h before any source, and all
 * three preludes share one guard, so a GPU's own then stands in the place of this one. */
#include "prelude/opencl.h"
