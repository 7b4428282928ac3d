if(NOT EXISTS ${KGEN_LLVM_INCLUDEDIR}/clang-c/Index.h)
  message(FATAL_ERROR "kgen-cc needs libclang. On Debian: apt install libclang-${KGEN_LLVM_MAJOR}-dev")
endif()

add_executable(kgen-cc arguments.c back_end.c bitcode.c describe.c disassemble.c disguises.c emit.c
                       fences.c hazards.c instructions.c kernels.c loads.c main.c negations.c
                       padding.c request.c signatures.c switches.c tool.c)
target_link_libraries(kgen-cc PRIVATE kgen_gen kgen_llvm m)
set_target_properties(kgen-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KGEN_PROGRAM_DIR})
