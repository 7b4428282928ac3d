kgen_public_library(sections SOURCES batch.c records.c sections.c table.c LINKS kgen_runtime)
