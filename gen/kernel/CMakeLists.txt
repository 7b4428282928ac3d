add_library(kgen_gen_kernel STATIC constants.c description.c findings.c kernel.c source.c)
target_link_libraries(kgen_gen_kernel PUBLIC kgen_spec kgen_gen)
