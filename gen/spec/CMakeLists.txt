pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
add_library(kgen_spec STATIC document.c entries.c keys.c limits.c nodes.c slips.c source.c
                             spec.c words.c)
target_link_libraries(kgen_spec PUBLIC kgen_support kgen_ir PRIVATE PkgConfig::YAML m)
