add_library(
  kgen_tools_lbm STATIC
  bench.c
  case.c
  cells.c
  checkpoint.c
  dry_run.c
  fields.c
  forces.c
  identity.c
  initial.c
  obstacle_warnings.c
  oracle.c
  oracle_collide.c
  oracle_shapes.c
  outputs.c
  parameters.c
  pictures.c
  probes.c
  records.c
  regime.c
  run.c
  series.c
  simulation.c
  stencil.c
  survey.c
  verify.c
  verify_exact.c
  verify_laws.c
  verify_random.c
  verify_whole_grid.c)
target_link_libraries(kgen_tools_lbm PUBLIC kgen::lbm kgen_gen_lbm kgen_bench kgen_formats kgen_verify
                      PRIVATE kgen_ranks kgen_tables Threads::Threads)

add_subdirectory(sim_bench)
