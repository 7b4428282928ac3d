kgen_add_python_test(oclgrind test_oclgrind.py)
set_tests_properties(oclgrind PROPERTIES LABELS long)
