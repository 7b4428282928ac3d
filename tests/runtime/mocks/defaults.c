/* Every function that the runtime binds, as one that only counts the call. */
#include "runtime/core/cuda_api.h"
#include "runtime/core/hip_api.h"
#include "tests/runtime/mocks/drivers.h"

#define DEFAULT(result, symbol, parameters)              \
    EXPORTED __attribute__((weak)) unsigned symbol(void) \
    {                                                    \
        return mock_call(#symbol);                       \
    }

CUDA_FUNCTIONS(DEFAULT)
HIP_FUNCTIONS(DEFAULT)
