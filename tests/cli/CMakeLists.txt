add_executable(unruly_kgen unruly_family.c)
target_link_libraries(unruly_kgen PRIVATE kgen_cli kgen_gen_vecadd)

kgen_add_python_test(cli_usage test_usage.py)
kgen_add_python_test(cli_outputs test_outputs.py)
kgen_add_python_test(cli_unruly test_unruly.py)
