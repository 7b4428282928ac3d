kgen_add_python_test(inspect test_inspect.py)
