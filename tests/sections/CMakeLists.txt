kgen_generate_for_tests(sections)
kgen_add_cmocka_test(sections_library SOURCES test_library.c sections.kgen.c LINKS kgen::sections
                     kgen_checks)
target_include_directories(test_sections_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
kgen_add_python_test(sections_run test_run.py)
kgen_add_python_test(sections_verify test_verify.py)
set_tests_properties(sections_verify PROPERTIES LABELS long)
