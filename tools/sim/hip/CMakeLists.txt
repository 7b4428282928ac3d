add_library(kgen_sim_hip_calls OBJECT errors.c launch.c memory.c modules.c streams.c)

# One stand-in for each layout of the device's properties: 5 lacks what ROCm 6 added.
foreach(major 5 6)
  set(target kgen_sim_hip${major})
  set(versions ${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
  kgen_add_stand_in(${target} libamdhip64.so.${major} device.c)
  target_compile_definitions(${target} PRIVATE HIP_MAJOR=${major})
  target_link_libraries(${target} PRIVATE kgen_sim_hip_calls kgen_sim_amdgcn)
  target_link_options(${target} PRIVATE LINKER:--version-script=${versions}
                      LINKER:--undefined-version)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${versions})
  add_dependencies(${target} kgen-cc)
endforeach()
