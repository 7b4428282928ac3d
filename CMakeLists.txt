cmake_minimum_required(VERSION 3.25)
project(kgen VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "GPU kernels from a small spec, with the same bits on every device")

option(KGEN_WERROR "Treat warnings as errors" OFF)
option(KGEN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KGEN_FUZZ "Link tests/fuzz with libFuzzer, which needs clang and KGEN_SANITIZE" OFF)
option(KGEN_TESTS "Build the tests, which need cmocka, MPFR and NumPy" OFF)
option(KGEN_INSTALL "Add kgen to what the project installs" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Whatever a project that includes kgen chose: files share the names of their static functions.
set(CMAKE_UNITY_BUILD OFF)
# One run path, to libraries outside the system's folders, for the build and the installed tree. CMake
# would otherwise pad the build's with an empty entry, which the loader takes for the current folder.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(KGEN_PROGRAM_DIR ${PROJECT_BINARY_DIR}/bin)
# On no search path, so a stand-in driver can never hide a real one.
set(KGEN_SIMULATOR_DIR ${PROJECT_BINARY_DIR}/lib/kgen/simulators)

# Host code feeds results too, so it may not fuse operations either.
add_compile_options(-Wall -Wextra -Wshadow -fno-fast-math -ffp-contract=off)
# objcopy cannot hide the symbols of an object that awaits link-time optimisation.
add_compile_options(-fno-lto)
add_compile_definitions(_GNU_SOURCE KGEN_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
if(KGEN_WERROR)
  add_compile_options(-Werror)
endif()
if(KGEN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=address,undefined)
endif()
if(KGEN_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,float-cast-overflow)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(tools/cmake/Libraries.cmake)

foreach(layer ir templates runtime gen tools)
  add_subdirectory(${layer})
endforeach()
include(tools/cmake/Interface.cmake)
if(KGEN_INSTALL)
  include(tools/cmake/Install.cmake)
endif()

if(KGEN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
