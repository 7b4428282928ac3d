add_executable(write_format write_format.c)
target_link_libraries(write_format PRIVATE kgen_formats)
kgen_add_python_test(formats test_formats.py)

add_executable(copy_table copy_table.c)
target_link_libraries(copy_table PRIVATE kgen_tables)
kgen_add_python_test(tables test_tables.py)
kgen_add_cmocka_test(decimal SOURCES test_decimal.c LINKS kgen_tables m)
kgen_add_cmocka_test(state SOURCES test_state.c LINKS kgen_formats)
