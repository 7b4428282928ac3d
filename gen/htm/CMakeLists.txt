add_library(kgen_gen_htm STATIC detector_keys.c kernels.c keys.c)
target_link_libraries(kgen_gen_htm PUBLIC kgen_spec kgen_support m)
