add_library(
  kgen_tools_htm STATIC
  bench.c
  oracle.c
  run.c
  run_plot.c
  run_rows.c
  run_service.c
  run_sources.c
  run_streams.c
  verify.c
  verify_index.c
  verify_random.c
  verify_states.c
  verify_twin.c)
target_link_libraries(kgen_tools_htm PUBLIC kgen::htm kgen_gen_htm kgen_bench kgen_tables
                                            kgen_verify)

# The library hides its encoders, so this takes its objects.
add_executable(bench-htm-nab bench.c bench_nab.c oracle.c)
target_link_libraries(bench-htm-nab PRIVATE kgen_htm_objects kgen::runtime kgen_bench kgen_verify m)
