kgen_public_library(
  runtime
  SOURCES artefact.c buffer.c bundle.c bundle_reader.c cuda.c device.c driver.c error.c guards.c
          hip.c launch.c library.c opencl.c program.c stream.c tuning.c
  LINKS Threads::Threads ${CMAKE_DL_LIBS})
