# Finds LLVM 19 or later. Sets the interface library kgen_llvm, and KGEN_LLVM_MAJOR,
# KGEN_LLVM_BINDIR, KGEN_LLVM_INCLUDEDIR and KGEN_LLVM_LIBDIR for this layer.
set(least_llvm 19)

function(kgen_ask_llvm answer program)
  execute_process(COMMAND ${program} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${answer} "${output}" PARENT_SCOPE)
endfunction()

# A plain llvm-config may be older, and the llvm-N package brings one without the headers.
function(kgen_check_llvm usable program)
  kgen_ask_llvm(version ${program} --version)
  kgen_ask_llvm(headers ${program} --includedir)
  if(NOT version VERSION_GREATER_EQUAL least_llvm OR NOT EXISTS "${headers}/llvm-c/Core.h")
    set(${usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The oldest comes first, so that installing a newer LLVM changes no artefact.
set(names "")
foreach(major RANGE ${least_llvm} 40)
  list(APPEND names llvm-config-${major})
endforeach()
find_program(KGEN_LLVM_CONFIG NAMES ${names} llvm-config VALIDATOR kgen_check_llvm
             DOC "The llvm-config of the LLVM that kgen-cc uses")
set(usable TRUE)
kgen_check_llvm(usable ${KGEN_LLVM_CONFIG})
if(NOT usable)
  message(FATAL_ERROR "kgen needs LLVM ${least_llvm} or later, with its headers "
                      "(KGEN_LLVM_CONFIG is ${KGEN_LLVM_CONFIG}). On Debian: apt install "
                      "llvm-${least_llvm}-dev libclang-${least_llvm}-dev clang-${least_llvm} "
                      "lld-${least_llvm}")
endif()

kgen_ask_llvm(version ${KGEN_LLVM_CONFIG} --version)
string(REGEX MATCH "^[0-9]+" KGEN_LLVM_MAJOR ${version})
kgen_ask_llvm(KGEN_LLVM_BINDIR ${KGEN_LLVM_CONFIG} --bindir)
kgen_ask_llvm(KGEN_LLVM_INCLUDEDIR ${KGEN_LLVM_CONFIG} --includedir)
kgen_ask_llvm(KGEN_LLVM_LIBDIR ${KGEN_LLVM_CONFIG} --libdir)
kgen_ask_llvm(libraries ${KGEN_LLVM_CONFIG} --link-shared --libfiles)
message(STATUS "Using LLVM ${version}: ${KGEN_LLVM_CONFIG}")

add_library(kgen_llvm INTERFACE)
target_include_directories(kgen_llvm SYSTEM INTERFACE ${KGEN_LLVM_INCLUDEDIR})
# Debian's are links into the system's own folder. Through the real files, kgen-cc needs no run path
# there, and dpkg-shlibdeps is never led to the -dev packages.
foreach(library ${KGEN_LLVM_LIBDIR}/libclang.so ${libraries})
  file(REAL_PATH ${library} library)
  target_link_libraries(kgen_llvm INTERFACE ${library})
endforeach()
