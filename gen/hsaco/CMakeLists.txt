pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
add_library(kgen_hsaco STATIC check.c metadata.c object.c)
target_link_libraries(kgen_hsaco PUBLIC kgen_support PRIVATE PkgConfig::MSGPACK)
