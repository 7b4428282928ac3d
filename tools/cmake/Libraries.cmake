# Helpers that every folder's CMakeLists.txt uses.

# A library that users link: kgen::NAME. Its objects, and those of the object libraries in BUNDLES,
# are merged into one and their hidden symbols made local, so only kgen_* can meet a user's names.
function(kgen_public_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;BUNDLES;LINKS" ${ARGN})
  add_library(kgen_${name}_objects OBJECT ${arg_SOURCES})
  set(objects $<TARGET_OBJECTS:kgen_${name}_objects>)
  foreach(library IN LISTS arg_BUNDLES)
    list(APPEND objects $<TARGET_OBJECTS:${library}>)
  endforeach()
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/kgen_${name}.o)
  add_custom_command(
    OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r -o ${merged} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
    DEPENDS kgen_${name}_objects ${arg_BUNDLES} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(kgen_${name} STATIC ${merged})
  set_target_properties(kgen_${name} PROPERTIES LINKER_LANGUAGE C EXPORT_NAME ${name})
  target_include_directories(kgen_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
  target_link_libraries(kgen_${name} PUBLIC ${arg_LINKS})
  add_library(kgen::${name} ALIAS kgen_${name})
  set_property(GLOBAL APPEND PROPERTY KGEN_LIBRARIES kgen_${name})
endfunction()

# Adds each folder below this one that has a CMakeLists.txt, so a new family edits no list.
function(kgen_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
