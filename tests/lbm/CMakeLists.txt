add_custom_command(
  OUTPUT lbm.kgen.c lbm.kgen.h
  COMMAND kgen lbm -o .
  DEPENDS kgen kgen-cc)
kgen_add_cmocka_test(lbm_library SOURCES test_library.c lbm.kgen.c LINKS kgen::lbm kgen_checks)
target_include_directories(test_lbm_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kgen_add_python_test(lbm_accuracy test_accuracy.py)
kgen_add_python_test(lbm_run test_run.py)
kgen_add_python_test(lbm_specs test_specs.py)
kgen_add_python_test(lbm_verify test_verify.py)
set_tests_properties(lbm_accuracy lbm_verify PROPERTIES LABELS long)
kgen_add_cmocka_test(lbm_geometry SOURCES test_geometry.c LINKS kgen_lbm_objects kgen_ir kgen::runtime m)
kgen_add_cmocka_test(lbm_stl SOURCES test_stl.c LINKS kgen_gen_lbm)
kgen_add_cmocka_test(lbm_cell SOURCES test_cell.c LINKS kgen_tools_lbm)
kgen_add_python_test(lbm_methods test_methods.py)
set_tests_properties(lbm_methods PROPERTIES LABELS long)
kgen_add_cmocka_test(lbm_stencil SOURCES test_stencil.c ${PROJECT_SOURCE_DIR}/tools/lbm/stencil.c LINKS m)
kgen_add_python_test(lbm_results test_results.py)
kgen_add_python_test(lbm_checkpoints test_checkpoints.py)
kgen_add_python_test(lbm_ranks test_ranks.py)
set_tests_properties(lbm_ranks PROPERTIES LABELS long)
kgen_add_cmocka_test(lbm_formulas SOURCES test_formulas.c LINKS kgen_lbm_objects kgen_ir kgen::runtime m)
kgen_add_python_test(lbm_case test_case.py)
kgen_add_python_test(lbm_obstacles test_obstacles.py)
kgen_add_python_test(lbm_boundaries test_boundaries.py)
set_tests_properties(lbm_boundaries PROPERTIES LABELS long)
add_custom_command(
  OUTPUT cube.kgen.c cube.kgen.h
  COMMAND kgen ${CMAKE_CURRENT_SOURCE_DIR}/cube.yaml -o .
  DEPENDS kgen kgen-cc cube.yaml)
kgen_add_cmocka_test(lbm_memory SOURCES test_memory.c cube.kgen.c LINKS kgen::lbm kgen_checks)
target_include_directories(test_lbm_memory PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lbm_memory PROPERTIES LABELS long)
