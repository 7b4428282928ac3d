add_library(kgen_tools_vecadd STATIC bench.c run.c vectors.c verify.c)
target_link_libraries(kgen_tools_vecadd PUBLIC kgen::vecadd kgen_gen_vecadd kgen_bench kgen_formats
                                               kgen_verify)
