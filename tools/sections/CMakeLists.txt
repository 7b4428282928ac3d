add_library(
  kgen_tools_sections STATIC bench.c corpus.c counts_file.c drop_in.c oracle.c run.c sample.c tally.c
                             verify.c vocabulary.c)
target_link_libraries(kgen_tools_sections PUBLIC kgen::sections kgen_gen_sections kgen_bench
                                                 kgen_conllu kgen_verify PRIVATE m)

add_executable(bench_conllu EXCLUDE_FROM_ALL reading_bench.c)
target_link_libraries(bench_conllu PRIVATE kgen_tools_sections)
