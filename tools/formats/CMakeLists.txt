pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
add_library(kgen_formats STATIC npy.c png.c vti.c xml.c)
target_link_libraries(kgen_formats PUBLIC kgen_support PRIVATE PkgConfig::PNG m)
