add_library(kgen_bench STATIC bench.c copy.c timing.c)
target_link_libraries(kgen_bench PUBLIC kgen_subject kgen_verify PRIVATE kgen_formats)

add_executable(launch_bench launch_bench.c)
target_link_libraries(launch_bench PRIVATE kgen_bench ${CMAKE_DL_LIBS})
