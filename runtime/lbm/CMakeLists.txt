kgen_public_library(
  lbm
  SOURCES arguments.c config.c energy.c faces.c fields.c flow.c formulas.c geometry.c loads.c
          memory.c mesh.c mesh_rays.c parameters.c physics.c plan.c ranks.c state.c tables.c
  BUNDLES kgen_ir
  LINKS kgen::runtime m)
