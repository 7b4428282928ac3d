/* What a family gives the generator. */
#ifndef KGEN_GEN_FAMILY_H
#define KGEN_GEN_FAMILY_H

#include "gen/spec/spec.h"

/* One OpenCL C source, in parts, and the kernels in it. */
typedef struct {
    const char *summary;     /* lines for the opening comment: the method, operation counts */
    const char *definitions; /* constants, X-macro lists and inline functions; may be NULL */
    const char
        *template_path; /* under templates/: "lbm/lbm.cl"; NULL if the definitions include it */
    const kgen_schedule *schedules;
    size_t schedule_count;
    const kgen_kernel_info *kernels;
    size_t kernel_count;
    const char *users_text;           /* goes last, just as it is; may be NULL */
    const kgen_parameter *parameters; /* for the bundle, beside the spec's */
    size_t parameter_count;
    const char *cache_folder; /* given to `generate`, for its own use; may be NULL */
} module;

typedef struct gen_family {
    const char *name;
    const char *help;
    const char *preset; /* a spec, as YAML; NULL if the family has none */
    const spec_key *keys;
    size_t key_count;
    /* Keys that users may expect and the family lacks, ending with NULL, and the remedy for them,
     * which says how far the family goes. Both may be NULL. */
    const char *const *unsupported_keys;
    const char *scope;
    /* Given a bundle's parameters, names one that no custom key could have given, or returns NULL.
     * May be NULL if the family takes nothing about them on trust. */
    const char *(*find_unsound)(job *j, const spec *stored);
    /* Sets the parameters that follow from several keys, before `check`. May be NULL. */
    bool (*complete)(job *j, spec *s);
    /* Checks what no single key shows. May be NULL. */
    bool (*check)(job *j, const spec *s);
    /* May depend only on compiled parameters. */
    bool (*generate)(job *j, const spec *s, module *m);
    /* What NAME.kgen.h declares beside the launchers, with names that begin with the prefix; and a
     * page of reference, NAME.kgen.md. Either may be NULL. */
    bool (*declare)(job *j, const spec *s, const char *prefix, FILE *out);
    bool (*document)(job *j, const spec *s, FILE *out);
} gen_family;

#endif
