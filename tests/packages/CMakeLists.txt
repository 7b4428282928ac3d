# These link the build's libraries as a user would, with no sanitizer's runtime.
if(KGEN_INSTALL AND NOT KGEN_SANITIZE)
  foreach(name installed debian checkout fetched)
    kgen_add_python_test(packages_${name} test_${name}.py)
    set_tests_properties(packages_${name} PROPERTIES LABELS long)
  endforeach()
endif()
