add_library(
  kgen_tools_rpn STATIC
  bench.c
  oracle.c
  population_bench.c
  population_judge.c
  population_programs.c
  population_sample.c
  population_verify.c
  population_verify_rows.c
  reference.c
  run.c
  run_compiled.c
  run_inputs.c
  run_program_file.c
  run_programs.c
  run_results.c
  verify.c
  verify_compiled.c
  verify_machine.c
  verify_opcodes.c
  verify_support.c)
target_link_libraries(kgen_tools_rpn PUBLIC kgen::rpn kgen_gen_rpn kgen_bench kgen_tables
                                            kgen_verify)
