add_library(kgen_injector OBJECT drivers.c heap.c injector.c)
# The compiler would otherwise see calloc() in malloc() and memset(), and strdup() in its definition.
target_compile_options(kgen_injector PRIVATE -fno-builtin)
target_link_options(kgen_injector INTERFACE LINKER:--wrap=dlopen,--wrap=dlsym,--wrap=dlclose,--wrap=dlerror)

add_executable(faulty_library library.c uses.c)
target_link_libraries(faulty_library PRIVATE kgen_injector kgen::vecadd kgen::rpn kgen::lbm kgen::htm
                                             kgen::sections)

get_target_property(command_libraries kgen LINK_LIBRARIES)
add_executable(faulty_kgen command.c disk.c ${PROJECT_SOURCE_DIR}/tools/cli/families.c)
target_link_libraries(faulty_kgen PRIVATE kgen_injector ${command_libraries})
foreach(name main open write fsync close mkdir linkat rename)
  target_link_options(faulty_kgen PRIVATE LINKER:--wrap=${name})
endforeach()

kgen_add_python_test(faults_libraries test_libraries.py)
kgen_add_python_test(faults_command test_command.py)
kgen_add_python_test(faults_sharing test_sharing.py)
kgen_add_python_test(faults_text test_text.py)
set_tests_properties(faults_libraries faults_command faults_sharing faults_text PROPERTIES LABELS long)
