add_library(
  kgen_sim_ptx STATIC
  approximate.c body.c collective.c convert.c flow.c forms.c integer.c memory.c module.c operands.c
  reader.c real.c registers.c slots.c warp.c)
target_link_libraries(kgen_sim_ptx PUBLIC kgen_sim_core kgen_support)
