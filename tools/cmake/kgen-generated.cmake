# Runs after kgen has written STEM.*, for kgen_add_library().
file(COPY_FILE ${STEM}.kgen.h ${HEADER} ONLY_IF_DIFFERENT)

# Ninja refuses a depfile that names an output which the build did not declare, and only kgen knows
# the files of a group of targets. So of the rule's outputs, one a line, this keeps the C file.
file(READ ${STEM}.all.d rule)
string(REGEX MATCH "\n  ([^\n]*\\.kgen\\.c) " output "${rule}")
set(output "${CMAKE_MATCH_1}")
string(FIND "${rule}" ": \\\n" colon)
string(SUBSTRING "${rule}" ${colon} -1 inputs)
# CMake would lose a colon's escape on the way to a Makefile, so a wildcard stands for it.
if(GENERATOR MATCHES "Makefiles")
  string(REPLACE "\\:" "?" inputs "${inputs}")
endif()
file(WRITE ${STEM}.d "${output}${inputs}")

# For Make, CMake adds a depfile's inputs to those that it has seen before. One that has been deleted
# would then make every build generate again.
file(REMOVE ${TARGET_FOLDER}/compiler_depend.internal)
