/* What the files of the library share. */
#ifndef KGEN_RUNTIME_RPN_BUNDLE_H
#define KGEN_RUNTIME_RPN_BUNDLE_H

#include "ir/opcodes/table.h"

#include <kgen/rpn.h>

/* That the bundle is of this family and, unless `kind` is NULL, that its key `kernels` lists it. */
kgen_status rpn_bundle_check(const kgen_bundle *bundle, const char *kind, kgen_error *error);

/* The caller destroys *table. */
kgen_status rpn_bundle_table(const kgen_bundle *bundle, rpn_table **table, kgen_error *error);

#endif
