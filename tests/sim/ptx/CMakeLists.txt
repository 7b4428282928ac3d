kgen_add_cmocka_test(sim_ptx_forms SOURCES test_forms.c edges.c probes.c trials.c
                     LINKS kgen_sim_ptx kgen_test_cuda_driver)
kgen_add_cmocka_test(sim_ptx_programs SOURCES test_programs.c LINKS kgen_test_cuda_driver
                     kgen_support)
kgen_add_cmocka_test(sim_ptx_faults SOURCES test_faults.c LINKS kgen_sim_ptx)

kgen_add_test_bundle(ordinary)
kgen_add_cmocka_test(sim_ptx_ordinary SOURCES test_ordinary.c LINKS kgen_ordinary_bundle m)
add_dependencies(test_sim_ptx_ordinary kgen_sim_cuda)

kgen_add_python_test(sim_ptx_planted test_planted.py)
set_tests_properties(sim_ptx_planted PROPERTIES LABELS long)
