add_library(kgen_verify STATIC child.c devices.c digest.c draws.c execute.c junit.c report.c
                               saved.c verify.c worker.c)
target_link_libraries(kgen_verify PUBLIC kgen_subject PRIVATE kgen_formats kgen_hsaco m)
