add_library(
  kgen_tools_rpn STATIC
  bench.c
  reference.c
  run.c
  run_compiled.c
  run_inputs.c
  run_program_file.c
  run_results.c
  verify.c)
target_link_libraries(kgen_tools_rpn PUBLIC kgen::rpn kgen_gen_rpn kgen_bench kgen_tables
                                            kgen_verify)
