add_library(kgen_test_cuda_driver STATIC driver.c)
target_compile_definitions(kgen_test_cuda_driver PRIVATE STAND_IN_PATH="$<TARGET_FILE:kgen_sim_cuda>")
target_link_libraries(kgen_test_cuda_driver PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(kgen_test_cuda_driver kgen_sim_cuda)

kgen_add_cmocka_test(sim_cuda_answers SOURCES test_answers.c conversations.c
                     LINKS kgen_test_cuda_driver)
kgen_add_cmocka_test(sim_cuda_strictness SOURCES test_strictness.c LINKS kgen_test_cuda_driver)
kgen_add_python_test(sim_cuda_library test_library.py)
