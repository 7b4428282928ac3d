/* From a resolved spec to a bundle and its files. */
#ifndef KGEN_GEN_BUILD_H
#define KGEN_GEN_BUILD_H

#include "gen/family.h"
#include "gen/targets.h"

/* Generates each spec's source and compiles it for each target, running compilers side by side,
 * and fills a manifest for each. With a cache folder, artefacts are taken from it and added to it.
 * Only PTX and HSACO need kgen-cc. */
bool build_manifests(job *j, const spec *const *specs, size_t spec_count, target_list targets,
                     const char *cache_folder, kgen_manifest *manifests);

/* The optimised LLVM IR of the manifest's kernels for a GPU, as text; NULL after a failure. */
const char *build_llvm_ir(job *j, const kgen_manifest *manifest, const target *t,
                          kgen_bytes source);

/* What the spec and its module give a manifest: all but the artefacts. */
kgen_manifest module_manifest(job *j, const spec *s, const module *m);

/* $KGEN_CACHE, else kgen under $XDG_CACHE_HOME or ~/.cache; NULL if there is none. */
const char *default_cache_folder(job *j);

/* The bytes of the .kgb, in the arena. */
bool bundle_write(job *j, const kgen_manifest *manifest, kgen_bytes *bytes);

/* Stages NAME.kgb, NAME.kgen.c, NAME.kgen.h, the loose artefacts and any NAME.kgen.md in the
 * folder, and appends their paths to the arena array *paths. The caller commits them. */
bool stage_outputs(job *j, const spec *s, const kgen_manifest *manifest, const char *folder,
                   const char ***paths, size_t *path_count);

#endif
