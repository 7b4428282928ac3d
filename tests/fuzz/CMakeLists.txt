get_target_property(family_libraries kgen LINK_LIBRARIES)
list(REMOVE_ITEM family_libraries kgen_cli)

add_library(kgen_harnesses OBJECT artefacts.c data.c fuzzer.c parsers.c sources.c states.c
                                  ${PROJECT_SOURCE_DIR}/tools/cli/families.c)
target_compile_definitions(kgen_harnesses PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(kgen_harnesses PUBLIC ${family_libraries} kgen_hsaco kgen_sim_ptx)

# The runtime hides its readers, so these take its objects.
add_executable(replay replay.c)
target_link_libraries(replay PRIVATE kgen_harnesses kgen_runtime_objects)
kgen_add_python_test(fuzz_replay test_replay.py)

if(KGEN_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE kgen_harnesses kgen_runtime_objects)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
