add_library(kgen_ranks STATIC devices.c ranks.c)
target_link_libraries(kgen_ranks PUBLIC kgen_support kgen::runtime PRIVATE ${CMAKE_DL_LIBS})

# -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON builds without it.
find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  add_library(kgen_mpi MODULE module.c)
  target_link_libraries(kgen_mpi PRIVATE MPI::MPI_C m)
  set_target_properties(kgen_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kgen)
  add_dependencies(kgen_ranks kgen_mpi)
endif()

add_executable(bench-ranks costs.c)
set_target_properties(bench-ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KGEN_PROGRAM_DIR})
target_link_libraries(bench-ranks PRIVATE kgen_ranks kgen_subject)
