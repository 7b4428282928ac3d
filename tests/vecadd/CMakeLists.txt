set(bundle ${CMAKE_CURRENT_BINARY_DIR}/vecadd.kgb)
add_custom_command(
  OUTPUT ${bundle}
  COMMAND kgen vecadd --target sm_75,gfx942,opencl -o ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS kgen kgen-cc)
kgen_add_cmocka_test(vecadd_library SOURCES test_library.c ${bundle} LINKS kgen::vecadd)
kgen_add_python_test(vecadd test_vecadd.py)
