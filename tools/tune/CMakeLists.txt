add_library(kgen_tune STATIC attempt.c tune.c)
target_link_libraries(kgen_tune PUBLIC kgen_bench PRIVATE m)
