kgen_add_cmocka_test(gen_cache SOURCES test_cache.c LINKS kgen_gen)
foreach(name targets outputs compiler)
  kgen_add_python_test(gen_${name} test_${name}.py)
endforeach()
