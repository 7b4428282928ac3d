# A toolchain file for copies of this checkout. Plain ar and ranlib load every linker plugin on the
# system, and with LLVM's installed that is most of a build that compiles nothing.
find_program(CMAKE_AR NAMES gcc-ar ar)
set(CMAKE_RANLIB true CACHE FILEPATH "GNU ar writes the index itself")
