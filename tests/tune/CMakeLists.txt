kgen_add_python_test(tune test_tune.py)
set_tests_properties(tune PROPERTIES LABELS long)
kgen_add_python_test(tune_costs test_costs.py)
