add_library(kgen_sim_core STATIC access.c approximate.c atomics.c device.c group.c memory.c races.c
                                 report.c scheduler.c settings.c)
target_link_libraries(kgen_sim_core PUBLIC Threads::Threads m)
