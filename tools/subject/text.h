/* Text for reports. Paths, arguments and drivers' names are any bytes, but reports are UTF-8. */
#ifndef KGEN_SUBJECT_TEXT_H
#define KGEN_SUBJECT_TEXT_H

#include "gen/support/job.h"

#include <jansson.h>
#include <kgen/kgen.h>

/* The text itself if it is UTF-8 or NULL, and else a copy with `_` for each byte outside ASCII. */
const char *text_as_utf8(job *j, const char *text);

/* "opencl:0 (pthread-haswell, a CPU)": no report lets a CPU or a simulator pass for a GPU. */
const char *device_caption(job *j, const kgen_device_info *device);

/* A new object: the device's name under `name_key`, then `description`, `kind` and `simulated`. */
json_t *device_describe(job *j, const kgen_device_info *device, const char *name_key);

/* "gpu", "cpu" or "simulator" */
const char *device_kind_name(const kgen_device_info *device);

#endif
