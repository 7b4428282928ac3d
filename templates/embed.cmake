# Writes OUTPUT, a C file that holds the text of each of FILES.
set(rows "")
foreach(path IN LISTS FILES)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND rows "    {\"${path}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gen/build/templates.h\"\n\n"
                     "const template_file template_files[] = {\n${rows}    {0}};\n")
