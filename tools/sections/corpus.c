#include "tools/sections/corpus.h"

#include "tools/formats/conllu.h"

bool corpus_open(job *j, word_rules rules, uint32_t batch_words, kgen_sections *counter, corpus *c)
{
    size_t most_words = (size_t)batch_words + CONLLU_MOST_SENTENCE_WORDS;
    *c = (corpus){.rules = rules,
                  .counter = counter,
                  .batch_words = batch_words,
                  .batch = sentences_create(j, batch_words, most_words, most_words)};
    return vocabulary_open(j, &c->vocabulary);
}

void corpus_close(corpus *c)
{
    progress_end(&c->progress);
    vocabulary_close(&c->vocabulary);
}

bool corpus_flush(job *j, corpus *c)
{
    kgen_error error;
    kgen_sections_batch batch = sentences_batch(&c->batch);
    c->sentence_count += batch.sentence_count;
    c->word_count += batch.word_count;
    c->batch.sentence_count = c->batch.word_count = c->batch.link_count = 0;
    return !c->counter || kgen_sections_add(c->counter, &batch, &error) == KGEN_OK ||
           fail_runtime(j, &error);
}

static bool is_underscore(conllu_field f)
{
    return f.size == 1 && f.bytes[0] == '_';
}

static bool add_word(job *j, corpus *c, const conllu_reader *r, const conllu_word *word)
{
    conllu_field text = c->rules.lemma ? word->lemma : word->form;
    uint32_t number;
    const char *fault =
        vocabulary_number(j, &c->vocabulary, text.bytes, text.size, c->rules.lower, &number);
    if (fault) {
        fail_input(j, conllu_where(r), "the %s %s", c->rules.lemma ? "lemma" : "form", fault);
        return advise(j, "CoNLL-U is printable UTF-8, with _ for a missing value; `iconv` converts "
                         "from other encodings");
    }
    if (word->id == 1) {
        if (c->batch.word_count >= c->batch_words) {
            progress_update(&c->progress, c->bytes_read + r->bytes_read, r->in->name);
            if (!corpus_flush(j, c))
                return false;
        }
        sentences_begin(&c->batch);
    }
    sentences_add_word(&c->batch, number);
    if (word->head > 0)
        sentences_add_link(&c->batch, word->id - 1, word->head - 1);
    return true;
}

bool corpus_read(job *j, corpus *c, input *in)
{
    conllu_reader r;
    conllu_word word;
    bool has_words = false, has_lemmas = false, ok = conllu_open(j, in, &r);
    while (ok && (ok = conllu_next(j, &r, &word)) && word.id > 0) {
        ok = add_word(j, c, &r, &word);
        has_words = true;
        has_lemmas = has_lemmas || !is_underscore(word.lemma);
    }
    c->bytes_read += r.bytes_read;
    conllu_close(&r);
    location where = {.file = in->name};
    if (ok && !has_words) {
        progress_end(&c->progress);
        warn_input(j, where, "the file has no words");
    } else if (ok && c->rules.lemma && !has_lemmas) {
        fail_input(j, where, "the file has no lemmas: each is _");
        return advise(j, "count forms, with --set word=form");
    }
    return ok;
}
