pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_library(kgen_subject STATIC progress.c stop.c subject.c text.c workbench.c)
target_link_libraries(kgen_subject PUBLIC kgen_spec kgen_gen kgen::runtime PkgConfig::JANSSON m)
