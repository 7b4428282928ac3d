kgen_add_python_test(htm_nab test_nab.py)
kgen_add_python_test(htm_rows test_rows.py)
kgen_add_python_test(htm_service test_service.py)
