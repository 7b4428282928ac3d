kgen_public_library(
  htm
  SOURCES config.c model.c pools.c saved.c state.c steps.c
  LINKS kgen::runtime m)
