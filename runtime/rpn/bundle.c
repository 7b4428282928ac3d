#include "runtime/rpn/bundle.h"

#include <string.h>

kgen_status rpn_bundle_check(const kgen_bundle *bundle, const char *kind, kgen_error *error)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    if (strcmp(manifest->family, "rpn") != 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE, "the bundle %s is of the family %s, not rpn",
                         manifest->name, manifest->family);
    const kgen_parameter *kinds = kgen_bundle_parameter(bundle, "kernels", KGEN_PARAMETER_TEXTS, 0);
    for (size_t i = 0; kind && kinds && i < kinds->count; i++)
        if (strcmp(kinds->texts[i], kind) == 0)
            return KGEN_OK;
    return !kind ? KGEN_OK
                 : kgen_fail(error, KGEN_ERROR_BUNDLE,
                             "the bundle %s has no %s kernel\nlist it under the spec's `kernels`",
                             manifest->name, kind);
}

kgen_status rpn_bundle_table(const kgen_bundle *bundle, rpn_table **table, kgen_error *error)
{
    *table = NULL;
    kgen_status status = rpn_bundle_check(bundle, NULL, error);
    if (status != KGEN_OK)
        return status;
    const kgen_parameter *lines =
        kgen_bundle_parameter(bundle, RPN_TABLE_PARAMETER, KGEN_PARAMETER_TEXTS, 0);
    rpn_table_error fault;
    *table = rpn_table_restore(lines ? lines->texts : NULL, lines ? lines->count : 0, NULL, &fault);
    if (*table)
        return KGEN_OK;
    if (ir_lacked_memory(&fault.syntax))
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the opcode table");
    return kgen_fail(error, KGEN_ERROR_BUNDLE,
                     "cannot read the opcode table of the bundle %s: %s\n"
                     "link the library of %s, or a newer one",
                     kgen_bundle_manifest(bundle)->name, fault.syntax.cause,
                     kgen_bundle_manifest(bundle)->generator);
}
