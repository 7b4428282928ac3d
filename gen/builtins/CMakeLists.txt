target_sources(kgen_gen PRIVATE builtins.c names.c tokens.c)
