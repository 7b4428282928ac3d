add_library(
  kgen_tools_rpn STATIC
  reference.c
  run.c
  verify.c)
target_link_libraries(kgen_tools_rpn PUBLIC kgen::rpn kgen_gen_rpn kgen_bench kgen_formats
                                            kgen_verify)
