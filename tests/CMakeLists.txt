pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# Debian's own Python comes first: python3-numpy installs for it.
find_program(KGEN_PYTHON python3 HINTS /usr/bin REQUIRED)
set(KGEN_PLAIN_BUILD "" CACHE PATH
    "For a sanitized build: a finished build of the same source, whose compiled kernels the tests take")

# A cmocka program and its test. It exits with 77 when it could check nothing here.
function(kgen_add_cmocka_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${arg_LINKS})
  target_compile_definitions(test_${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  BINARY_DIR="${PROJECT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND test_${name})
  kgen_set_test_defaults(${name})
endfunction()

# A Python unittest file that drives the built programs, found through $KGEN_BUILD.
function(kgen_add_python_test name file)
  add_test(NAME ${name} COMMAND ${KGEN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} -v)
  kgen_set_test_defaults(${name})
endfunction()

# LeakSanitizer guesses the bounds of a driver's thread-local storage, and can crash on its guess.
function(kgen_set_test_defaults name)
  # The families' tests are not about kgen-cc, and their kernels are the slowest to compile.
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(KGEN_PLAIN_BUILD AND TARGET kgen::${folder} AND NOT folder STREQUAL runtime)
    set(compiler KGEN_CC=${KGEN_PLAIN_BUILD}/bin/kgen-cc KGEN_CACHE=${KGEN_PLAIN_BUILD}/test-cache)
  else()
    set(compiler KGEN_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endif()
  set(environment
      ${compiler}
      KGEN_BUILD=${PROJECT_BINARY_DIR}
      KGEN_SIMULATORS=${KGEN_SIMULATOR_DIR}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests
      ASAN_OPTIONS=quarantine_size_mb=32
      LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp:print_suppressions=0:intercept_tls_get_addr=0)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
                                          "${environment}")
endfunction()

# Generates NAME.kgb, NAME.kgen.c and NAME.kgen.h from the preset NAME or the spec NAME.yaml.
function(kgen_generate_for_tests what)
  get_filename_component(name ${what} NAME_WE)
  set(outputs ${name}.kgb ${name}.kgen.c ${name}.kgen.h)
  if(KGEN_PLAIN_BUILD)
    file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
    file(GLOB generated ${KGEN_PLAIN_BUILD}/${folder}/${name}.*)
    add_custom_command(OUTPUT ${outputs} COMMAND ${CMAKE_COMMAND} -E copy ${generated} .
                       DEPENDS ${generated})
  elseif(what STREQUAL name)
    add_custom_command(OUTPUT ${outputs} COMMAND kgen ${name} -o . DEPENDS kgen kgen-cc)
  else()
    add_custom_command(OUTPUT ${outputs} COMMAND kgen ${CMAKE_CURRENT_SOURCE_DIR}/${what} -o .
                       DEPENDS kgen kgen-cc ${what})
  endif()
endfunction()

kgen_add_folders()
