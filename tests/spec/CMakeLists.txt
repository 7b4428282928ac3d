kgen_add_python_test(spec_forms test_forms.py)
kgen_add_python_test(spec_errors test_errors.py)
kgen_add_python_test(spec_schema test_schema.py)
