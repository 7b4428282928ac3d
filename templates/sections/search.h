#include "prelude/prelude.h"

/* The last of the sentences from `low` to `high` that starts at or before `position`. */
KGEN_INLINE uint sentence_at(__global const uint *starts, uint low, uint high, uint position)
{
    while (low < high) {
        const uint middle = high - (high - low) / 2;
        const bool reached = starts[middle] <= position;
        low = reached ? middle : low;
        high = reached ? high : middle - 1;
    }
    return low;
}
