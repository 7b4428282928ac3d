add_library(kgen_tools_htm STATIC bench.c oracle.c run.c verify.c verify_twin.c)
target_link_libraries(kgen_tools_htm PUBLIC kgen::htm kgen_gen_htm kgen_bench kgen_formats
                                            kgen_verify)
