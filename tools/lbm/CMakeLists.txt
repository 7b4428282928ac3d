add_library(kgen_tools_lbm STATIC bench.c exact.c fields.c forces.c laws.c oracle.c run.c verify.c)
target_link_libraries(kgen_tools_lbm PUBLIC kgen::lbm kgen_gen_lbm kgen_bench kgen_formats
                                            kgen_verify)
target_sources(kgen_tools_lbm PRIVATE oracle_collide.c)
target_sources(kgen_tools_lbm PRIVATE obstacle_warnings.c oracle_shapes.c verify_random.c
                                      verify_whole_grid.c)
target_sources(kgen_tools_lbm PRIVATE case.c dry_run.c initial.c regime.c)
target_sources(kgen_tools_lbm PRIVATE cells.c checkpoint.c identity.c outputs.c pictures.c probes.c
                                      records.c series.c simulation.c stencil.c survey.c)
target_link_libraries(kgen_tools_lbm PRIVATE kgen_ranks kgen_tables Threads::Threads)
add_subdirectory(sim_bench)
