kgen_public_library(vecadd SOURCES vecadd.c LINKS kgen_runtime)
