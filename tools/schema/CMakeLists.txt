add_library(kgen_schema STATIC page.c schema.c shape.c)
target_link_libraries(kgen_schema PUBLIC kgen_subject)
