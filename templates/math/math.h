/* Every function of this folder that formulas can call. OpenCL's library also takes half_turns.h,
 * roots.h and f64/math.h. */
#ifndef KGEN_MATH_MATH_H
#define KGEN_MATH_MATH_H

#include "math/convert.h"
#include "math/counting.h"
#include "math/erf.h"
#include "math/exp.h"
#include "math/fmod.h"
#include "math/gamma.h"
#include "math/hyperbolic.h"
#include "math/inverse_trigonometric.h"
#include "math/log.h"
#include "math/minmax.h"
#include "math/orbit.h"
#include "math/power.h"
#include "math/sign.h"
#include "math/trigonometric.h"

#endif
