kgen_public_library(
  rpn
  SOURCES batch.c bundle.c compiled.c population.c population_data.c population_score.c
          population_texts.c
  BUNDLES kgen_ir kgen_opcodes
  LINKS kgen_runtime m)
