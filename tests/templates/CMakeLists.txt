kgen_add_python_test(oclgrind test_oclgrind.py)
set_tests_properties(oclgrind PROPERTIES LABELS long)
# It starts first, so that it does not end alone.
set_tests_properties(oclgrind PROPERTIES COST 100)
