/* `kgen verify` of a user's kernels: a case for each check. */
#include "tools/kernel/execution.h"
#include "tools/kernel/kernel.h"

#include <string.h>

static bool run_check(trial *t, const void *data)
{
    context c = context_of(t->job, t->bench);
    check ck = *(const check *)data;
    execution x = {0};
    kgen_error error;
    bool ok = check_read(&c, &ck) && execution_open(t->job, t->bench, &ck, &x) &&
              (execution_launch(&x, &error) == KGEN_OK || fail_runtime(t->job, &error)) &&
              execution_judge(&x, &t->digest);
    execution_close(&x);
    t->judge = x.judged ? "the check's expect" : NULL;
    const kgen_parameter *math =
        kgen_bundle_parameter(t->bench->bundle, "math", KGEN_PARAMETER_TEXTS, 1);
    if (math && strcmp(math->texts[0], "fast") == 0)
        t->digest = 0;
    return ok;
}

static bool skip(trial *t, const void *data)
{
    (void)data;
    t->skipped = "the spec has none to verify; `kgen help kernel` names the key";
    return true;
}

const verify_case *kernel_list_cases(job *j, const kgen_bundle *bundle, size_t *count)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    context c = {j, manifest, .schedule = manifest->schedule_count ? manifest->schedules : NULL};
    check *checks = checks_for(&c, USE_VERIFY, count);
    if (checks && *count == 0) {
        static const verify_case none = {"checks", NULL, skip, NULL};
        *count = 1;
        return &none;
    }
    verify_case *cases = checks ? JOB_NEW(j, verify_case, *count) : NULL;
    for (size_t i = 0; cases && i < *count; i++) {
        if (!check_read(&c, &checks[i]))
            return NULL;
        cases[i] = (verify_case){checks[i].name, NULL, run_check, &checks[i]};
    }
    return cases;
}
