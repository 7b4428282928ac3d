add_library(
  kgen_tools_rpn STATIC
  population_bench.c
  population_judge.c
  population_sample.c
  population_verify.c
  reference.c
  run.c
  oracle.c
  verify_compiled.c
  verify_machine.c
  verify_opcodes.c
  verify_support.c
  verify.c)
target_link_libraries(kgen_tools_rpn PUBLIC kgen::rpn kgen_gen_rpn kgen_bench kgen_formats
                                            kgen_verify)
