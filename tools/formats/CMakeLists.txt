pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
add_library(kgen_formats STATIC canvas.c json.c npy.c png.c state.c vti.c xml.c)
target_link_libraries(kgen_formats PUBLIC kgen_support PkgConfig::JANSSON PRIVATE PkgConfig::PNG m)

# libcsv has no pkg-config file.
find_library(KGEN_CSV_LIBRARY csv REQUIRED)
add_library(
  kgen_tables STATIC csv_layout.c csv_number.c csv_reader.c csv_scanner.c decimal.c input.c
                     npy_array.c npy_header.c npy_reader.c table_reader.c table_writer.c timestamp.c)
target_link_libraries(kgen_tables PUBLIC kgen_formats PRIVATE kgen_spec ${KGEN_CSV_LIBRARY} m)

add_library(kgen_conllu STATIC conllu.c)
target_link_libraries(kgen_conllu PUBLIC kgen_tables PRIVATE kgen_spec)

add_executable(bench_tables EXCLUDE_FROM_ALL table_bench.c)
target_link_libraries(bench_tables PRIVATE kgen_tables kgen_verify)
