kgen_add_python_test(layers test_layers.py)
set_tests_properties(layers PROPERTIES LABELS long)
