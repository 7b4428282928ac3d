add_library(
  kgen_gen STATIC
  bundle_writer.c
  c_files.c
  cache.c
  includes.c
  manifests.c
  outputs.c
  process.c
  programs.c
  signature.c
  source.c
  targets.c)
target_compile_definitions(kgen_gen PRIVATE KGEN_LLVM_MAJOR=${KGEN_LLVM_MAJOR}
                                            KGEN_LLVM_BINDIR="${KGEN_LLVM_BINDIR}")
target_link_libraries(kgen_gen PUBLIC kgen_support PRIVATE kgen_templates)
