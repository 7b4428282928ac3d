# The whole suite runs on the simulators, so they are optimised in every build type.
add_compile_options(-O3 -fno-math-errno)

# A stand-in driver, ${KGEN_SIMULATOR_DIR}/FILE. Its SONAME is its own, so the dynamic loader never
# takes it for the real driver, and its calls to itself stay inside it when both are loaded.
function(kgen_add_stand_in target file)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE kgen_sim_core)
  target_link_options(${target} PRIVATE LINKER:-soname,lib${target}.so LINKER:-Bsymbolic
                      LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
                                             LIBRARY_OUTPUT_DIRECTORY ${KGEN_SIMULATOR_DIR})
  set_property(GLOBAL APPEND PROPERTY KGEN_STAND_INS ${target})
endfunction()

kgen_add_folders()
