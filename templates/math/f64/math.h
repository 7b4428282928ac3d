/* Every function of this folder. Each is named as its f32 counterpart is, with _f64 after. */
#ifndef KGEN_MATH_F64_MATH_H
#define KGEN_MATH_F64_MATH_H

#include "math/f64/erf.h"
#include "math/f64/exp.h"
#include "math/f64/gamma.h"
#include "math/f64/hyperbolic.h"
#include "math/f64/inverse_trigonometric.h"
#include "math/f64/log.h"
#include "math/f64/power.h"
#include "math/f64/trigonometric.h"

#endif
