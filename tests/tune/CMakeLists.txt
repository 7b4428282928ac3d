kgen_add_python_test(tune test_tune.py)
set_property(TEST tune PROPERTY LABELS long)
