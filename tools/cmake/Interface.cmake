# What a project that includes this checkout gets, beside each kgen::NAME. Install.cmake exports the
# same to find_package(kgen).

get_property(family_libraries GLOBAL PROPERTY KGEN_LIBRARIES)
list(REMOVE_ITEM family_libraries kgen_runtime)

# A linker takes from an archive only what the program calls.
add_library(kgen_static INTERFACE)
target_link_libraries(kgen_static INTERFACE ${family_libraries} kgen_runtime)

# The caller allocates a family's config, and a minor release may add members to it. So the soname
# has the minor version.
add_library(kgen_shared SHARED $<TARGET_OBJECTS:kgen_runtime_objects>)
target_link_libraries(kgen_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${family_libraries}>")
target_include_directories(kgen_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
set_target_properties(
  kgen_shared
  PROPERTIES OUTPUT_NAME kgen
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(name static shared)
  set_target_properties(kgen_${name} PROPERTIES EXPORT_NAME ${name})
  add_library(kgen::${name} ALIAS kgen_${name})
endforeach()
add_executable(kgen::kgen ALIAS kgen)
add_executable(kgen::kgen-cc ALIAS kgen-cc)

include(${CMAKE_CURRENT_LIST_DIR}/kgen-functions.cmake)
