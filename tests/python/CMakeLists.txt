# Python cannot load a library that was built with AddressSanitizer.
if(NOT KGEN_SANITIZE)
  foreach(name layouts module tensors)
    kgen_add_python_test(python_${name} test_${name}.py)
    set_tests_properties(python_${name} PROPERTIES LABELS long)
  endforeach()
endif()
