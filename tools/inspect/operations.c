#include "tools/inspect/operations.h"

#include "gen/support/exhaustion.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

/* Extended glob patterns for the mnemonic. The first row that matches counts it. The arithmetic
 * is that on floats. A kernel's own arguments are no loads. */
static const struct {
    const char *name, *ptx, *amd;
} kinds[OPERATION_KINDS] = {
    {"additions", "@(add|sub).*f@(16|32|64)*", "v_?(pk_|dual_)@(add|sub|subrev)_f[136]*"},
    {"multiplications", "mul.*f@(16|32|64)*", "v_?(pk_|dual_)mul_f[136]*"},
    {"fmas", "@(fma|mad).*f@(16|32|64)*", "v_?(pk_|dual_)fma*"},
    {"divisions_and_roots", "@(div|rcp|sqrt|rsqrt).*f@(32|64)", "v_@(rcp|sqrt|rsq)_f*"},
    {"atomics", "@(atom|red).*",
     "@(*_atomic_*|ds_@(add|sub|inc|dec|min|max|and|or|xor|cmpst|wrxchg|storexchg)*)"},
    {"loads", "@(ld.!(param*)|ldu.*|cp.async.c*)",
     "@(@(global|flat|scratch|buffer)_load*|ds_@(read|load)*)"},
    {"stores", "st.!(param*)", "@(@(global|flat|scratch|buffer)_store*|ds_@(write|store)*)"},
    {"barriers", "@(bar|barrier).!(warp*)", "s_barrier?(_wait)"},
    {"branches", "@(bra|brx|call)?(.*)", "s_@(branch|cbranch_*|swappc_*|setpc_*)"},
    {"others", "*", "*"},
};

const char *operation_kind_name(size_t kind)
{
    return kinds[kind].name;
}

/* NULL for a directive, a label, a comment, or the continuation of a call. */
static const char *mnemonic_in(char *line)
{
    if (*line != '\t')
        return NULL;
    char *word = strtok_r(line, " \t;", &line);
    if (word && *word == '@')
        word = strtok_r(line, " \t;", &line);
    if (!word || !islower((unsigned char)*word) || strpbrk(word, ",:") ||
        strncmp(word, "param", strlen("param")) == 0)
        return NULL;
    return word;
}

static bool matches(const char *pattern, const char *mnemonic)
{
    errno = 0; /* glibc takes a lack of memory inside a group for a mismatch */
    int code = fnmatch(pattern, mnemonic, FNM_EXTMATCH);
    if (errno == ENOMEM)
        end_without_memory();
    return code == 0;
}

size_t operations_count(job *j, kgen_format format, const char *assembly,
                        size_t counts[OPERATION_KINDS])
{
    size_t total = 0;
    memset(counts, 0, OPERATION_KINDS * sizeof *counts);
    for (char *rest = job_format(j, "%s", assembly), *line; (line = strtok_r(rest, "\n", &rest));) {
        const char *mnemonic = mnemonic_in(line);
        if (!mnemonic)
            continue;
        size_t kind = 0;
        while (kind < OPERATION_KINDS - 1 &&
               !matches(format == KGEN_FORMAT_PTX ? kinds[kind].ptx : kinds[kind].amd, mnemonic))
            kind++;
        counts[kind]++;
        total++;
    }
    return total;
}
