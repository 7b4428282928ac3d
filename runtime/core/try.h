/* For the families' libraries: returns the status of a call that fails. */
#ifndef KGEN_RUNTIME_TRY_H
#define KGEN_RUNTIME_TRY_H

#include <kgen/error.h>

#define TRY(call)                     \
    do {                              \
        kgen_status status_ = (call); \
        if (status_ != KGEN_OK)       \
            return status_;           \
    } while (0)

#endif
