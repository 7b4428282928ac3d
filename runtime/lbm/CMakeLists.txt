kgen_public_library(lbm SOURCES config.c faces.c fields.c flow.c geometry.c loads.c mesh.c mesh_rays.c plan.c tables.c BUNDLES kgen_ir LINKS kgen::runtime m)
