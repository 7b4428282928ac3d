# All but the table of families, so that a test can bring its own.
add_library(kgen_cli OBJECT commands.c depfile.c documents.c family_options.c generate.c guard.c
                            help.c lists.c main.c manual.c options.c run.c)
target_link_libraries(kgen_cli PUBLIC kgen_subject kgen_verify kgen_bench kgen_tune kgen_inspect
                                      kgen_schema kgen_formats kgen_ranks)

add_executable(kgen families.c)
set_target_properties(kgen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KGEN_PROGRAM_DIR})
target_link_libraries(kgen PRIVATE kgen_cli)

# One for each row of families.c.
target_link_libraries(kgen PRIVATE kgen_tools_vecadd kgen_tools_rpn kgen_tools_lbm kgen_tools_htm
                                   kgen_tools_sections kgen_tools_kernel)

# Not part of the build, since it writes into the source.
add_custom_target(key_pages COMMAND kgen keys -o ${PROJECT_SOURCE_DIR}/docs/keys.md VERBATIM)
