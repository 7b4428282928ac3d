kgen_generate_for_tests(vecadd)
kgen_add_cmocka_test(vecadd_library SOURCES test_library.c vecadd.kgb LINKS kgen::vecadd)
kgen_add_python_test(vecadd test_vecadd.py)
set_tests_properties(vecadd PROPERTIES LABELS long)
