kgen_generate_for_tests(lbm)
kgen_add_cmocka_test(lbm_library SOURCES test_library.c lbm.kgen.c LINKS kgen::lbm kgen_checks)
target_include_directories(test_lbm_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

kgen_generate_for_tests(cube.yaml)
kgen_add_cmocka_test(lbm_memory SOURCES test_memory.c cube.kgen.c LINKS kgen::lbm kgen_checks)
target_include_directories(test_lbm_memory PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(name formulas geometry)
  kgen_add_cmocka_test(lbm_${name} SOURCES test_${name}.c LINKS kgen_lbm_objects kgen_ir kgen::runtime m)
endforeach()
kgen_add_cmocka_test(lbm_cell SOURCES test_cell.c LINKS kgen_tools_lbm)
kgen_add_cmocka_test(lbm_shapes SOURCES test_shapes.c LINKS kgen_tools_lbm)
kgen_add_cmocka_test(lbm_stencil SOURCES test_stencil.c ${PROJECT_SOURCE_DIR}/tools/lbm/stencil.c LINKS m)
kgen_add_cmocka_test(lbm_stl SOURCES test_stl.c LINKS kgen_gen_lbm)

foreach(name accuracy boundaries case checkpoints methods obstacles ranks results
             run specs verify without_mpi)
  kgen_add_python_test(lbm_${name} test_${name}.py)
endforeach()
set_tests_properties(lbm_accuracy lbm_boundaries lbm_memory lbm_methods lbm_ranks
                     lbm_run lbm_verify lbm_without_mpi PROPERTIES LABELS long)
