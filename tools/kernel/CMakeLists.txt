add_library(kgen_tools_kernel STATIC arrays.c bench.c checks.c elements.c execution.c family.c run.c
                                     sizes.c stored.c values.c verify.c)
target_link_libraries(kgen_tools_kernel PUBLIC kgen_gen_kernel kgen_bench kgen_formats kgen_verify m)
