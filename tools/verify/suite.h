/* What a family gives `kgen verify`, and what its cases may call. */
#ifndef KGEN_VERIFY_SUITE_H
#define KGEN_VERIFY_SUITE_H

#include "tools/family.h"

/* One case on one device. The device's buffers are poisoned and guarded, and the guards are checked
 * after the case; a simulator needs neither. */
typedef struct {
    job *job;
    const workbench *bench;
    digest digest;        /* add every output to it */
    const char *judge;    /* set it to what decided that the result is right: "an f64 oracle" */
    const char *skipped;  /* set it to the reason if the case cannot run here */
    uint64_t seed, draws; /* the number of a random case, else 0; and the choices made so far */
} trial;

/* Each makes the trial's next choice, alike on every host. So give each a statement of its own,
 * and let nothing about the device decide whether it is called. Bounds are inclusive. */
uint64_t draw_word(trial *t);
uint32_t draw_whole(trial *t, uint32_t least, uint32_t most);
uint32_t draw_size(trial *t, uint32_t most); /* from 1, with every octave as likely */
double draw_real(trial *t, double least, double most);
bool draw_one_in(trial *t, uint32_t count);

/* One that suits the device, or NULL for the library's choice. All give the same digest. */
const kgen_schedule *draw_schedule(trial *t);

typedef struct verify_case {
    const char *name;
    /* Whether the case means anything for this bundle; NULL for always. */
    bool (*applies)(const kgen_bundle *bundle);
    /* Returns false, with the cause in the job, if the case fails. */
    bool (*run)(trial *t, const void *data);
    const void *data;
} verify_case;

typedef struct verify_suite {
    const verify_case *cases;
    size_t case_count;
    /* When the preset itself is named, these are checked beside it. */
    const preset_variant *variants;
    size_t variant_count;
    /* `--random` runs each of these once for each of its numbers. */
    const verify_case *random_cases;
    size_t random_case_count;
} verify_suite;

#endif
