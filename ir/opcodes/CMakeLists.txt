add_library(kgen_opcodes OBJECT body.c build.c examples.c names.c opcode.c parse.c standard.c
                                stored.c table.c)
