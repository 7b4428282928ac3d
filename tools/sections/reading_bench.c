/* Times the reading of a treebank into batches on one core, vocabulary included. */
#include "tools/sections/corpus.h"

#include <inttypes.h>
#include <time.h>

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: bench_conllu FILE\n", stderr);
        return FAULT_INPUT;
    }
    job j = {0};
    corpus c;
    input *in = NULL;
    clock_t start = clock();
    if (corpus_open(&j, (word_rules){0}, 1 << 20, NULL, &c))
        in = input_open(&j, arguments[1]);
    if (in && corpus_read(&j, &c, in) && corpus_flush(&j, &c))
        printf("%" PRIu64 " sentences, %" PRIu64 " words, %zu different: %.0f MB/s\n",
               c.sentence_count, c.word_count, c.vocabulary.word_count,
               (double)c.bytes_read / 1e6 / ((double)(clock() - start) / CLOCKS_PER_SEC));
    else
        diagnostic_print(&j.error, stderr);
    fault_kind status = j.error.kind;
    input_close(in);
    corpus_close(&c);
    job_finish(&j);
    return (int)status;
}
