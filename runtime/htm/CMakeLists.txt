kgen_public_library(
  htm
  SOURCES config.c detector.c detector_state.c encoders.c likelihood.c model.c pools.c saved.c
          state.c steps.c
  LINKS kgen::runtime m)
target_include_directories(kgen_htm_objects PRIVATE ${PROJECT_SOURCE_DIR}/templates)
