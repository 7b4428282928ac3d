add_library(
  kgen_gen_rpn STATIC
  compiled.c
  drop_in.c
  formulas.c
  opcodes.c
  population.c
  population_operations.c
  programs.c
  reference.c
  rpn.c
  texts.c)
target_link_libraries(kgen_gen_rpn PUBLIC kgen_spec kgen_opcodes)
