include(llvm/Find.cmake)
kgen_add_folders()
