add_executable(amdgcn_launch launch.c)
target_link_libraries(amdgcn_launch PRIVATE kgen_hip_stand_in kgen_support)

foreach(name bundles faults instructions random)
  kgen_add_python_test(sim_amdgcn_${name} test_${name}.py)
endforeach()
set_property(TEST sim_amdgcn_random APPEND PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER})
set_tests_properties(sim_amdgcn_bundles PROPERTIES LABELS long)
