# kgen_add_library() and kgen_add_test(), for other projects. docs/building.md is their manual.
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "kgen_add_library() needs CMake 3.21 or later, for depfiles under Make")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Follows cmake_parse_arguments(... arg ...).
function(kgen_check_arguments usage)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "'${word}' has no place in ${usage}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${arg_KEYWORDS_MISSING_VALUES} needs a value in ${usage}")
  endif()
endfunction()

function(kgen_add_library name)
  set(usage "kgen_add_library(NAME SPEC file [TARGETS target...] [SET key=value...])")
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPEC" "TARGETS;SET")
  kgen_check_arguments("${usage}")
  if(NOT DEFINED arg_SPEC)
    message(FATAL_ERROR "SPEC, a spec or a .cl file, is missing from ${usage}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SPEC NORMALIZE OUTPUT_VARIABLE spec)
  if(NOT arg_TARGETS)
    set(arg_TARGETS sm_75 gfx942 opencl)
  endif()
  list(JOIN arg_TARGETS "," targets)
  list(TRANSFORM arg_SET PREPEND "--set=")

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.kgen)
  set(stem ${folder}/${name})
  # A copy that changes only with the kernels' arguments, so that editing a kernel's body compiles
  # none of the files that launch it.
  set(header ${folder}/include/${name}.kgen.h)
  file(MAKE_DIRECTORY ${folder}/include)
  # CMake would leave these bare in a Makefile, where they are syntax. The depfile names the spec too.
  set(inputs ${spec})
  if(CMAKE_GENERATOR MATCHES "Makefiles" AND spec MATCHES "[:|]")
    set(inputs "")
  endif()
  add_custom_command(
    OUTPUT ${stem}.kgen.c
    BYPRODUCTS ${stem}.kgb ${header}
    COMMAND kgen::kgen ${spec} "--set=name='${name}'" ${arg_SET} --target ${targets} -o ${folder}
            --depfile ${stem}.all.d
    COMMAND ${CMAKE_COMMAND} -DSTEM=${stem} -DHEADER=${header} "-DGENERATOR=${CMAKE_GENERATOR}"
            -DTARGET_FOLDER=${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir -P
            ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kgen-generated.cmake
    DEPENDS ${inputs} kgen::kgen kgen::kgen-cc
    DEPFILE ${stem}.d
    COMMENT "Generating kernels ${name} for ${targets}"
    VERBATIM)

  add_library(${name} STATIC ${stem}.kgen.c)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${stem}.kgen.c PROPERTIES LANGUAGE CXX)
  endif()
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${folder}/include>)
  target_link_libraries(${name} PUBLIC kgen::static)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON KGEN_BUNDLE ${stem}.kgb
                                           KGEN_TARGETS ${targets})
endfunction()

# The devices that run these targets on a machine without a GPU.
function(kgen_devices_for answer targets)
  string(TOLOWER ",${targets}," targets)
  set(runs_opencl "all|opencl")
  set(runs_sim:gfx942 "all|amd|gfx942")
  set(runs_sim:sm_90 "all|nvidia|sm_[78][0-9]|sm_90")
  set(devices "")
  foreach(device opencl sim:gfx942 sim:sm_90)
    if(targets MATCHES ",(${runs_${device}}),")
      list(APPEND devices ${device})
    endif()
  endforeach()
  set(${answer} ${devices} PARENT_SCOPE)
endfunction()

# The devices are named, so that one which is absent fails the test and is not passed over.
function(kgen_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AGAINST" "DEVICES")
  kgen_check_arguments("kgen_add_test(NAME [DEVICES device...] [AGAINST digests.json])")
  if(TARGET ${name})
    get_target_property(bundle ${name} KGEN_BUNDLE)
    get_target_property(targets ${name} KGEN_TARGETS)
  endif()
  if(NOT TARGET ${name} OR NOT bundle)
    message(FATAL_ERROR "kgen_add_test(${name}) needs kgen_add_library(${name} ...) before it")
  endif()
  if(NOT arg_DEVICES)
    kgen_devices_for(arg_DEVICES ${targets})
  endif()
  list(APPEND arg_DEVICES ${KGEN_TEST_DEVICES})
  if(NOT arg_DEVICES)
    message(FATAL_ERROR "Only a GPU runs ${targets}. Name it after DEVICES in kgen_add_test(${name}), "
                        "or add opencl, gfx942 or sm_90 to the library's TARGETS")
  endif()
  list(REMOVE_DUPLICATES arg_DEVICES)
  list(JOIN arg_DEVICES "," devices)
  set(arguments --device ${devices} --junit ${CMAKE_CURRENT_BINARY_DIR}/${name}.kgen/junit.xml)
  if(DEFINED arg_AGAINST)
    cmake_path(ABSOLUTE_PATH arg_AGAINST)
    list(APPEND arguments --against ${arg_AGAINST})
  endif()
  add_test(NAME kgen.${name} COMMAND kgen::kgen verify ${bundle} ${arguments})
  set_tests_properties(kgen.${name} PROPERTIES LABELS kgen)

  # Where kgen is built as a part of the project, perhaps outside `all`.
  get_property(simulators GLOBAL PROPERTY KGEN_STAND_INS)
  if(simulators)
    add_dependencies(${name} ${simulators})
  endif()
endfunction()

cmake_policy(POP)
