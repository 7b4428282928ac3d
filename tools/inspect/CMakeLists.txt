add_library(kgen_inspect STATIC amd.c figures.c inspect.c limits.c nvidia.c operations.c report.c
                                selection.c)
target_link_libraries(kgen_inspect PUBLIC kgen_subject PRIVATE kgen_hsaco)
