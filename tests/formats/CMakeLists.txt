add_executable(write_format write_format.c)
target_link_libraries(write_format PRIVATE kgen_formats)
kgen_add_python_test(formats test_formats.py)
