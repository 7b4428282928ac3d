kgen_add_python_test(docs test_docs.py)
set_tests_properties(docs PROPERTIES LABELS long)
