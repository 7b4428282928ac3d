add_library(kgen_gen_sections STATIC sections.c)
target_link_libraries(kgen_gen_sections PUBLIC kgen_spec)
