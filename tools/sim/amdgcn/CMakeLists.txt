add_library(
  kgen_sim_amdgcn STATIC
  control.c
  decode.c
  dispatch.c
  division.c
  lanes.c
  machine.c
  memory.c
  memory_decode.c
  module.c
  scalar.c
  syntax.c
  vector.c
  vector_decode.c
  vector_float.c
  vector_integer.c
  waits.c)
# Nothing reads the host's exception flags, and loops with comparisons vectorise only without them.
target_compile_options(kgen_sim_amdgcn PRIVATE -fno-trapping-math)
target_link_libraries(kgen_sim_amdgcn PUBLIC kgen_sim_core kgen_hsaco PRIVATE kgen_gen
                                                                              ${CMAKE_DL_LIBS})
