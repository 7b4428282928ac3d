/* The three instructions around the Newton steps of a correctly rounded division. Read literally,
 * the manual's pseudocode does not give IEEE quotients. The readings marked "inferred" do, and were
 * found from those quotients, not from hardware. */
#ifndef KGEN_SIM_AMDGCN_DIVISION_H
#define KGEN_SIM_AMDGCN_DIVISION_H

#include <stdbool.h>
#include <stdint.h>

typedef struct amd_float_format amd_float_format;
extern const amd_float_format amd_single, amd_double, amd_half;

/* `value` is the numerator or the denominator. The flag says that the quotient will be scaled. */
double amd_divide_scale(const amd_float_format *format, double value, double denominator,
                        double numerator, uint32_t *flag);

/* a * b + c with that scaling undone, in a form that the caller's one rounding gets right. */
long double amd_divide_unscale(const amd_float_format *format, double a, double b, double c);

double amd_divide_fix(const amd_float_format *format, double quotient, double denominator,
                      double numerator);

#endif
