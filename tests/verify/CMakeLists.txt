kgen_add_cmocka_test(digest SOURCES test_digest.c LINKS kgen_verify)
kgen_add_cmocka_test(rate_limit SOURCES test_rate_limit.c LINKS kgen_bench)
kgen_add_python_test(verify test_verify.py)
