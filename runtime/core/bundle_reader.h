/* From the records of a bundle to its manifest. */
#ifndef KGEN_CORE_BUNDLE_READER_H
#define KGEN_CORE_BUNDLE_READER_H

#include <kgen/bundle.h>

/* One decoded table or list. */
typedef struct bundle_block {
    struct bundle_block *next;
    max_align_t items[];
} bundle_block;

struct kgen_bundle {
    kgen_manifest manifest; /* points into `bytes` and `blocks` */
    bundle_block *blocks;
    size_t size; /* at least that of a bundle_header */
    _Alignas(8) char bytes[];
};

/* Fills the manifest, trusting none of the bytes, in time and memory proportional to their number.
 * With KGEN_ERROR_BUNDLE, *fault says which rule they break. */
kgen_status bundle_read(kgen_bundle *bundle, const char **fault);

#endif
