if(NOT EXISTS ${KGEN_LLVM_INCLUDEDIR}/clang-c/Index.h)
  message(FATAL_ERROR "kgen-cc needs libclang. On Debian: apt install libclang-${KGEN_LLVM_MAJOR}-dev")
endif()

add_executable(kgen-cc back_end.c bitcode.c disassemble.c emit.c fences.c kernels.c main.c pointers.c
                       request.c signatures.c tool.c)
target_link_libraries(kgen-cc PRIVATE kgen_gen kgen_llvm ${KGEN_LLVM_LIBDIR}/libclang.so)
set_target_properties(kgen-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KGEN_PROGRAM_DIR})
