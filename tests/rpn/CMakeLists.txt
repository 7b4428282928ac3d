kgen_generate_for_tests(population.yaml)
kgen_add_cmocka_test(population_library SOURCES test_population_library.c population.kgb
                     LINKS kgen::rpn)
kgen_add_python_test(population test_population.py)
set_tests_properties(population PROPERTIES LABELS long)

kgen_add_python_test(rpn_run test_run.py)
kgen_add_python_test(rpn_run_kernels test_run_kernels.py)
kgen_add_python_test(rpn_run_published test_run_published.py)
set_tests_properties(rpn_run_kernels rpn_run_published PROPERTIES LABELS long)

kgen_generate_for_tests(small.yaml)
kgen_add_cmocka_test(rpn_library SOURCES test_library.c small.kgen.c LINKS kgen::rpn)
target_include_directories(test_rpn_library SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kgen_add_python_test(rpn_specs test_specs.py)
kgen_add_python_test(rpn_kernels test_kernels.py)
set_tests_properties(rpn_kernels PROPERTIES LABELS long)
