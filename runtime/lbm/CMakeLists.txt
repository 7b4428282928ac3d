kgen_public_library(lbm SOURCES config.c fields.c flow.c loads.c plan.c BUNDLES kgen_ir LINKS kgen::runtime m)
