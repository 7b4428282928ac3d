add_library(
  kgen_gen_lbm STATIC
  case_keys.c
  checks.c
  collision.c
  cumulant.c
  definitions.c
  design.c
  face_keys.c
  functions.c
  kernels.c
  keys.c
  lattice.c
  lattice_key.c
  method.c
  moments.c
  obstacle_keys.c
  planar.c
  rational.c
  samples.c
  scales.c
  schedules.c
  stl.c
  stored.c
  values.c)
target_link_libraries(kgen_gen_lbm PUBLIC kgen_spec kgen_support kgen_ir m)
