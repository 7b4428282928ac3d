# Objects, not an archive: families' public libraries merge them into their own.
add_library(
  kgen_ir OBJECT
  apply.c
  build.c
  copy.c
  count.c
  environment.c
  evaluate.c
  gradient.c
  graph.c
  infix.c
  literal.c
  names.c
  operations.c
  print.c
  reorder.c
  simplify.c
  syntax.c
  tokens.c)
target_include_directories(kgen_ir PRIVATE ${PROJECT_SOURCE_DIR}/templates)
# Neither changes a result; they let loops over sqrt and floor use vector instructions.
target_compile_options(kgen_ir PRIVATE -fno-math-errno -fno-trapping-math)
target_link_libraries(kgen_ir PUBLIC m)
add_subdirectory(opcodes)
