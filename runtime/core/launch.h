/* The sizes of work-groups, which programs and launches both check. */
#ifndef KGEN_CORE_LAUNCH_H
#define KGEN_CORE_LAUNCH_H

#include <kgen/kgen.h>

/* Whether a group is within the device's limit on each axis, and has at most `max_items`. */
bool group_fits(const kgen_device *device, const uint32_t size[3], uint32_t max_items);

/* Of a group size that has been checked. */
uint32_t group_items(const uint32_t size[3]);

#endif
