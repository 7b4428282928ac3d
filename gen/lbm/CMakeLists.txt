add_library(kgen_gen_lbm STATIC collision.c definitions.c kernels.c keys.c lattice.c lattice_key.c
                                rational.c)
target_sources(kgen_gen_lbm PRIVATE cumulant.c functions.c method.c moments.c planar.c)
target_link_libraries(kgen_gen_lbm PUBLIC kgen_spec kgen_support kgen_ir m)
target_sources(kgen_gen_lbm PRIVATE stl.c stored.c)
target_sources(kgen_gen_lbm PRIVATE design.c schedules.c)
target_sources(kgen_gen_lbm PRIVATE case_keys.c checks.c face_keys.c obstacle_keys.c samples.c
                                    scales.c values.c)
