#include "tools/sections/vocabulary.h"

#include <kgen/sections.h>

#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 1 << 10, SPACE_BYTES = 1 << 16, LAST_CHARACTER = 0x10ffff };

typedef struct spelling {
    const char *text; /* NULL in a free place */
    uint32_t hash, word;
} spelling;

bool vocabulary_open(job *j, vocabulary *v)
{
    *v = (vocabulary){.unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL),
                      .spellings = JOB_NEW(j, spelling, FIRST_CAPACITY),
                      .capacity = FIRST_CAPACITY};
    return v->unicode ||
           fail_run(j, "the C library lacks its C.UTF-8 locale, or the memory for it");
}

void vocabulary_close(vocabulary *v)
{
    if (v->unicode)
        freelocale(v->unicode);
}

/* The spelling, or the free place where it belongs. */
static spelling *find(const vocabulary *v, const char *bytes, size_t size, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        spelling *s = &v->spellings[i & (v->capacity - 1)];
        if (!s->text || (s->hash == hash && strncmp(s->text, bytes, size) == 0 && !s->text[size]))
            return s;
    }
}

static void grow(job *j, vocabulary *v)
{
    const spelling *old = v->spellings;
    size_t old_capacity = v->capacity;
    v->capacity *= 2;
    v->spellings = JOB_NEW(j, spelling, v->capacity);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].text)
            *find(v, old[i].text, strlen(old[i].text), old[i].hash) = old[i];
}

/* Room that stays free until keep() is called. */
static char *reserve(job *j, vocabulary *v, size_t size)
{
    if (size > v->space_bytes) {
        v->space_bytes = size + SPACE_BYTES;
        v->space = job_allocate(j, v->space_bytes, 1);
    }
    return v->space;
}

static const char *keep(job *j, vocabulary *v, const char *bytes, size_t size)
{
    char *text = memmove(reserve(j, v, size + 1), bytes, size);
    text[size] = '\0';
    v->space += size + 1;
    v->space_bytes -= size + 1;
    return text;
}

/* Checks the word and copies it, in lower case if asked. That takes at most twice the bytes. */
static const char *normalise(const char *bytes, size_t size, bool lower, char *target,
                             size_t *target_size)
{
    mbstate_t reading = {0}, writing = {0};
    *target_size = 0;
    for (size_t at = 0; at < size;) {
        wchar_t character;
        size_t length = mbrtowc(&character, bytes + at, size - at, &reading);
        if (length > size - at || character > LAST_CHARACTER)
            return "is not UTF-8";
        if (character < ' ')
            return "holds a control character";
        *target_size += wcrtomb(target + *target_size,
                                lower ? (wchar_t)towlower((wint_t)character) : character, &writing);
        at += length;
    }
    return size > 0 ? NULL : "is empty";
}

const char *vocabulary_number(job *j, vocabulary *v, const char *bytes, size_t size, bool lower,
                              uint32_t *number)
{
    spelling made = {.hash = (uint32_t)XXH3_64bits(bytes, size)};
    const spelling *known = find(v, bytes, size, made.hash);
    *number = known->word;
    if (known->text)
        return NULL;
    if (v->word_count == KGEN_SECTIONS_RIGHT)
        return "is one more than the limit of 2^31 different words";

    size_t normal_size;
    char *normal = reserve(j, v, 2 * size + MB_LEN_MAX);
    locale_t before = uselocale(v->unicode);
    const char *fault = normalise(bytes, size, lower, normal, &normal_size);
    uselocale(before);
    if (fault)
        return fault;
    bool is_word = normal_size == size && memcmp(normal, bytes, size) == 0;
    made.word = (uint32_t)v->word_count;
    if (!is_word)
        fault = vocabulary_number(j, v, keep(j, v, normal, normal_size), normal_size, false,
                                  &made.word);
    if (fault)
        return fault;
    made.text = keep(j, v, bytes, size);
    if (is_word)
        JOB_APPEND(j, v->words, v->word_count, made.text);
    if (2 * ++v->spelling_count > v->capacity)
        grow(j, v);
    *find(v, bytes, size, made.hash) = made;
    *number = made.word;
    return NULL;
}
