# A project of its own: copy this folder anywhere. docs/building.md explains it.
cmake_minimum_required(VERSION 3.21)
project(demo LANGUAGES C)

find_package(kgen REQUIRED)
kgen_add_library(activation SPEC activation.yaml TARGETS sm_90 gfx942 opencl)
kgen_add_library(cavity SPEC cavity.yaml TARGETS sm_90 gfx942 opencl)

add_executable(demo main.c)
target_link_libraries(demo PRIVATE activation cavity)

enable_testing()
kgen_add_test(activation)
kgen_add_test(cavity)
