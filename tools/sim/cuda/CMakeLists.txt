kgen_add_stand_in(kgen_sim_cuda libcuda.so.1 contexts.c devices.c errors.c kernels.c memory.c
                  streams.c)
target_link_libraries(kgen_sim_cuda PRIVATE kgen_sim_ptx)
