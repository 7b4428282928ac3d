/* What each kernel of a bundle takes on a target. Nothing is guessed: a figure that no tool here
 * can give is UNKNOWN, with the reason. */
#ifndef KGEN_INSPECT_FIGURES_H
#define KGEN_INSPECT_FIGURES_H

#include "gen/targets.h"
#include "tools/inspect/operations.h"

#include <kgen/kgen.h>

enum { UNKNOWN = -1 };

/* The names are those of the JSON keys, and of the entries of `limits`. */
typedef enum { REGISTERS, SPILL_BYTES, SCRATCH_BYTES, LOCAL_BYTES, FIGURE_COUNT } figure;
extern const char *const figure_names[FIGURE_COUNT];

typedef struct {
    const kgen_kernel_info *kernel;
    const char *symbol;
    int64_t figures[FIGURE_COUNT];
    int64_t scalar_registers, scalar_spills; /* on AMD */
    int64_t driver_groups;                   /* resident on a unit, by the driver's own count */
    uint32_t wave_items;
    const char *source;         /* of the figures: "ptxas", "driver", "metadata"; or NULL */
    const target *measured_for; /* a driver compiles PTX for its own GPU, which may be later */
    const char *assembly;       /* NULL if there is none */
} kernel_figures;

typedef struct {
    const target *target;
    const kgen_artefact *artefact;
    kernel_figures *kernels; /* one for each of the manifest's */
    size_t kernel_count;
    const char *unknown; /* why a figure is UNKNOWN, or is another GPU's; else NULL */
} target_figures;

typedef struct {
    const char *device;  /* whose driver to ask about PTX; NULL for the first CUDA GPU, if any */
    bool prefers_ptxas;  /* opens no device where ptxas has answered */
    bool needs_assembly; /* of AMD code too, which takes kgen-cc */
    bool assembly_only;  /* neither ptxas nor a driver is asked */
} figures_request;

/* One for each of the manifest's artefacts, or NULL. */
target_figures *figures_gather(job *j, const kgen_manifest *manifest, figures_request request);

typedef struct {
    uint32_t group_items, groups, waves, most_waves;
    const char *limited_by; /* "waves", "groups", "registers", "local memory" */
} occupancy;

/* How many groups one compute unit holds. False if the figures for it are unknown. */
bool figures_occupancy(const kernel_figures *k, occupancy *o);

/* For figures_gather(). */
bool amd_gather(job *j, figures_request request, target_figures *t);
bool nvidia_gather(job *j, const kgen_manifest *manifest, figures_request request,
                   target_figures *t);

#endif
