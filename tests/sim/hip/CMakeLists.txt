add_library(kgen_hip_stand_in STATIC stand_in.c)
target_compile_definitions(kgen_hip_stand_in PUBLIC SIMULATOR_DIR="${KGEN_SIMULATOR_DIR}")
target_link_libraries(kgen_hip_stand_in PUBLIC ${CMAKE_DL_LIBS})
add_dependencies(kgen_hip_stand_in kgen_sim_hip5 kgen_sim_hip6)

foreach(target gfx942 gfx90a)
  add_custom_command(
    OUTPUT calls.${target}.hsaco
    COMMAND kgen-cc --target ${target} -o calls.${target}.hsaco ${CMAKE_CURRENT_SOURCE_DIR}/calls.cl
    DEPENDS kgen-cc calls.cl)
endforeach()
kgen_add_cmocka_test(sim_hip SOURCES test_calls.c calls.gfx942.hsaco calls.gfx90a.hsaco
                     LINKS kgen_hip_stand_in kgen_support)
kgen_add_python_test(sim_hip_runtime test_runtime.py)
