pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
add_library(kgen_formats STATIC json.c npy.c png.c vti.c xml.c)
target_link_libraries(kgen_formats PUBLIC kgen_support PkgConfig::JANSSON PRIVATE PkgConfig::PNG m)
