kgen_add_python_test(limits test_refusals.py)
set_tests_properties(limits PROPERTIES LABELS long)
