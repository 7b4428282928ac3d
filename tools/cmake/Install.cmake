# The installed tree, and the Debian package of it. No file in the tree holds its prefix, so it may
# be moved. The component `command` is what the Python package carries.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
get_property(public_libraries GLOBAL PROPERTY KGEN_LIBRARIES)
get_property(stand_ins GLOBAL PROPERTY KGEN_STAND_INS)

# kgen, kgen-cc and the simulators find each other by these two paths, as they do in a build.
install(TARGETS kgen kgen-cc EXPORT kgen DESTINATION bin COMPONENT command)
install(TARGETS ${stand_ins} DESTINATION lib/kgen/simulators COMPONENT command)
if(TARGET kgen_mpi)
  install(TARGETS kgen_mpi DESTINATION lib/kgen COMPONENT command)
endif()
set_target_properties(kgen kgen-cc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${public_libraries} kgen_static kgen_shared EXPORT kgen
        LIBRARY COMPONENT command NAMELINK_COMPONENT Unspecified
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY runtime/include/kgen TYPE INCLUDE)

# CMake ---------------------------------------------------------------------------------------------

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kgen)
write_basic_package_version_file(kgen-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT kgen NAMESPACE kgen:: FILE kgen-targets.cmake DESTINATION ${package_folder})
install(FILES tools/cmake/kgen-config.cmake tools/cmake/kgen-functions.cmake
              tools/cmake/kgen-generated.cmake ${PROJECT_BINARY_DIR}/kgen-config-version.cmake
        DESTINATION ${package_folder})

# pkg-config ----------------------------------------------------------------------------------------

function(kgen_install_pkg_config package libraries)
  set(prefix ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH prefix BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
             OUTPUT_VARIABLE up_to_prefix)
  file(RELATIVE_PATH include_folder ${prefix} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH library_folder ${prefix} ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(tools/cmake/kgen.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

list(JOIN family_libraries " -l" families)
kgen_install_pkg_config(kgen "-l${families} -lkgen_runtime -lm -ldl -pthread")
kgen_install_pkg_config(kgen-shared -lkgen)

# Documents -----------------------------------------------------------------------------------------

add_custom_command(
  OUTPUT kgen.1.gz
  COMMAND kgen manual -o kgen.1
  COMMAND gzip --best --no-name --force kgen.1
  DEPENDS kgen
  COMMENT "Writing the manual page"
  VERBATIM)
add_custom_target(kgen_manual ALL DEPENDS kgen.1.gz)
install(FILES ${PROJECT_BINARY_DIR}/kgen.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE)

# The Debian package --------------------------------------------------------------------------------

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The kgen project" CACHE STRING "The maintainer of the Debian package")
  set(CPACK_PACKAGE_DESCRIPTION
      "kgen makes PTX, HSACO and OpenCL C from a spec or a .cl file, with no vendor
SDK, and checks that every target gives the same bits, with or without a GPU.
This package has the command, the simulators, the C libraries and their
headers, and files for CMake and pkg-config.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  # CPack's own shlibs file would offer the simulators to other packages too.
  set(control ${PROJECT_BINARY_DIR}/debian)
  get_target_property(soversion kgen_shared SOVERSION)
  file(WRITE ${control}/shlibs "libkgen ${soversion} kgen (>= ${PROJECT_VERSION})\n")
  file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
  # dpkg-shlibdeps finds the libraries that are linked. The rest are run, or opened at run time.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  get_directory_property(llvm DIRECTORY gen DEFINITION KGEN_LLVM_MAJOR)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, lld-${llvm}")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, openmpi-bin, pkg-config")
  include(CPack)
endif()
