add_library(kgen_gen_vecadd STATIC vecadd.c)
target_link_libraries(kgen_gen_vecadd PUBLIC kgen_spec)
