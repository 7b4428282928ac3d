kgen_public_library(
  rpn
  SOURCES batch.c bundle.c compiled.c
  BUNDLES kgen_ir kgen_opcodes
  LINKS kgen_runtime m)
