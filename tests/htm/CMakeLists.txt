kgen_add_python_test(htm_nab test_nab.py)
kgen_add_python_test(htm_rows test_rows.py)
kgen_add_python_test(htm_service test_service.py)
set_tests_properties(htm_nab PROPERTIES LABELS long)

kgen_generate_for_tests(fixtures/small.yaml)
kgen_add_cmocka_test(htm_detector SOURCES test_detector.c small.kgen.c LINKS kgen::htm kgen_checks)
target_include_directories(test_htm_detector PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kgen_add_cmocka_test(htm_encoders SOURCES test_encoders.c LINKS kgen_htm_objects kgen_gen_htm
                                                                kgen_checks)

kgen_generate_for_tests(fixtures/tiny.yaml)
kgen_add_cmocka_test(htm_model SOURCES test_model.c tiny.kgen.c LINKS kgen_tools_htm kgen_checks)
target_include_directories(test_htm_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kgen_add_python_test(htm_specs test_specs.py)
kgen_add_python_test(htm_verify test_verify.py)
set_tests_properties(htm_verify PROPERTIES LABELS long)
