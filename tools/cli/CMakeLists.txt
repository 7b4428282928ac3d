add_executable(kgen commands.c depfile.c families.c generate.c guard.c help.c lists.c main.c
                    options.c run.c)
set_target_properties(kgen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KGEN_PROGRAM_DIR})
target_link_libraries(kgen PRIVATE kgen_subject kgen_verify kgen_bench kgen_formats)

# One for each row of families.c.
target_link_libraries(kgen PRIVATE kgen_tools_vecadd kgen_tools_lbm)
