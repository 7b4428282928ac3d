kgen_add_python_test(mutation test_mutation.py)
set_tests_properties(mutation PROPERTIES LABELS long)
