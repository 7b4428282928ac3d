pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# Debian's own Python comes first: python3-numpy installs for it.
find_program(KGEN_PYTHON python3 HINTS /usr/bin REQUIRED)
kgen_add_folders()
