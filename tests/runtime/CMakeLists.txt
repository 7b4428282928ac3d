add_library(kgen_bundle_maker OBJECT support/bundle_maker.c)
target_link_libraries(kgen_bundle_maker PUBLIC kgen_gen)

add_library(kgen_checks STATIC support/checks.c)
target_link_libraries(kgen_checks PUBLIC kgen::runtime kgen_gen PkgConfig::CMOCKA)

# The library kgen_NAME_bundle: NAME.cl and its table make_NAME.c, generated and embedded.
function(kgen_add_test_bundle name)
  add_executable(make_${name} make_${name}.c)
  target_link_libraries(make_${name} PRIVATE kgen_bundle_maker)
  add_custom_command(
    OUTPUT ${name}.kgen.c ${name}.kgen.h
    COMMAND ${CMAKE_COMMAND} -E env KGEN_CC=$<TARGET_FILE:kgen-cc> $<TARGET_FILE:make_${name}>
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl .
    DEPENDS make_${name} kgen-cc ${name}.cl)
  add_library(kgen_${name}_bundle STATIC ${name}.kgen.c ${ARGN})
  target_include_directories(kgen_${name}_bundle PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(kgen_${name}_bundle PUBLIC kgen_checks)
endfunction()

kgen_add_test_bundle(probe support/probe.c)
target_compile_definitions(kgen_probe_bundle PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
kgen_add_test_bundle(prelude)
kgen_add_test_bundle(arguments)

find_package(OpenCL REQUIRED)
foreach(name api bundle threads tuning)
  kgen_add_cmocka_test(runtime_${name} SOURCES test_${name}.c LINKS kgen_probe_bundle)
endforeach()
kgen_add_cmocka_test(runtime_prelude SOURCES test_prelude.c LINKS kgen_prelude_bundle m)
kgen_add_cmocka_test(runtime_arguments SOURCES test_arguments.c LINKS kgen_arguments_bundle)
kgen_add_cmocka_test(runtime_adoption SOURCES test_adoption.c LINKS kgen_probe_bundle OpenCL::OpenCL)
kgen_add_cmocka_test(runtime_drivers SOURCES test_drivers.c mocks/defaults.c mocks/drivers.c
                     LINKS kgen_probe_bundle)
set_target_properties(test_runtime_drivers PROPERTIES ENABLE_EXPORTS ON)
kgen_add_python_test(runtime_linking test_linking.py)
# PoCL's LLVM gives the calling thread a signal stack, which the sanitizer would free as its own.
set_property(TEST runtime_threads APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=use_sigaltstack=0)
