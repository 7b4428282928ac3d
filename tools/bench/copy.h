/* The device's copy rate, and what it says about the rates that the device can reach. */
#ifndef KGEN_BENCH_COPY_H
#define KGEN_BENCH_COPY_H

#include "tools/bench/suite.h"

/* Times and checks a large copy within the device. The rate counts bytes read and written. */
bool copy_measure(job *j, kgen_device *device, double *bytes_per_second);

/* Fails if the measurement has no rate, or implies more traffic than a device with that copy rate
 * can carry. */
bool copy_admits(job *j, const kgen_device_info *device, double copy_bytes_per_second,
                 const measurement *m);

#endif
