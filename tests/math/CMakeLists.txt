pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

# Generates NAME.kgen.c from the remaining arguments: files that, joined, hold one kernel.
function(kgen_add_math_bundle name kernel math)
  add_executable(make_${name} make_bundle.c)
  target_compile_definitions(make_${name} PRIVATE NAME="${name}" KERNEL=${kernel} MATH="${math}")
  target_link_libraries(make_${name} PRIVATE kgen_bundle_maker)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  add_custom_command(
    OUTPUT ${name}.kgen.c ${name}.kgen.h
    COMMAND ${CMAKE_COMMAND} -E cat ${sources} > ${name}.cl
    COMMAND ${CMAKE_COMMAND} -E env KGEN_CC=$<TARGET_FILE:kgen-cc> $<TARGET_FILE:make_${name}>
            ${name}.cl .
    DEPENDS make_${name} kgen-cc ${sources})
endfunction()

kgen_add_math_bundle(strict RESULTS strict functions.h results.cl)
kgen_add_math_bundle(fast RESULTS fast functions.h results.cl)
kgen_add_math_bundle(sweep SWEEP strict functions.h reference.h sweep.cl)

add_library(kgen_math_cases STATIC cases.c)
target_include_directories(kgen_math_cases PUBLIC ${PROJECT_SOURCE_DIR}/templates
                                                  ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(kgen_math_cases PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(kgen_math_cases PUBLIC kgen_checks m PRIVATE PkgConfig::MPFR)

kgen_add_cmocka_test(math_host SOURCES test_host.c LINKS kgen_math_cases kgen_ir_checks)
kgen_add_cmocka_test(math_devices SOURCES test_devices.c strict.kgen.c fast.kgen.c
                     LINKS kgen_math_cases)
kgen_add_cmocka_test(math_extended SOURCES test_extended.c LINKS kgen_math_cases PkgConfig::MPFR)
kgen_add_python_test(math_coefficients test_coefficients.py)
kgen_add_python_test(math_spec test_spec.py)

add_executable(math_sweep sweep.c sweep.kgen.c)
target_link_libraries(math_sweep PRIVATE kgen_math_cases)
add_test(NAME math_sweep COMMAND math_sweep 14 opencl)
kgen_set_test_defaults(math_sweep)

set_tests_properties(math_devices math_sweep PROPERTIES LABELS long)
