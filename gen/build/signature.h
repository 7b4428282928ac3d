/* How kernels' arguments are spelled in OpenCL C and on the host. */
#ifndef KGEN_GEN_BUILD_SIGNATURE_H
#define KGEN_GEN_BUILD_SIGNATURE_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

typedef struct {
    const char *opencl; /* "uint" */
    const char *host;   /* "uint32_t" */
    const char *brief;  /* "u32", as in kgen_pass_u32() */
} type_names;

/* Of a scalar, or of a vector's lanes. */
const type_names *type_spellings(kgen_type type);

/* "uint", "float4", or "struct<24>" for one of 24 bytes. */
const char *type_text(job *j, kgen_type type);

/* "scale(__global const float *x, uint n)": the form in which a table and a source are compared. */
const char *kernel_signature(job *j, const kgen_kernel_info *kernel);

#endif
