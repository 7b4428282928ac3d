/* The program that links us may have set a locale, another rounding mode, traps, or flushing of
 * subnormals. None of them may reach a result, so work is done between these two calls. They
 * affect only the calling thread. */
#ifndef KGEN_IR_ENVIRONMENT_H
#define KGEN_IR_ENVIRONMENT_H

#include <fenv.h>
#include <locale.h>
#include <stdbool.h>

typedef struct {
    fenv_t arithmetic;
    locale_t locale;
} ir_environment;

/* False without memory, and then there is nothing to leave. */
bool ir_enter_default_environment(ir_environment *saved);
void ir_leave_default_environment(const ir_environment *saved);

#endif
