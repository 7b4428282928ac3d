# Embeds every template, so that kgen works from any folder. gen/build/templates.h declares them.
file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h *.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/templates.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${templates}" -DOUTPUT=${embedded} -P embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS embed.cmake ${templates}
  COMMENT "Embedding the templates"
  VERBATIM)
add_library(kgen_templates STATIC ${embedded})
