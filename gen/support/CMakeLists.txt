add_library(kgen_support STATIC diagnostic.c files.c job.c staging.c)
