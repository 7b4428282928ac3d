# What find_package(kgen) reads.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/kgen-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kgen-functions.cmake)
