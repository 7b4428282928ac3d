#include "tools/sections/drop_in.h"

#include <stdlib.h>

enum { GROUP_ITEMS = 256 };

/* In the order of extract_sections' arguments, and then read_sections' outputs. */
enum {
    WORDS,
    OFFSETS,
    LENGTHS,
    ENDS_A,
    ENDS_B,
    LINK_OFFSETS,
    LINK_COUNTS,
    KEYS,
    VALUES,
    POOL_WORDS,
    POOL_DISJUNCTS,
    POOL_COUNTS,
    NEXT_FREE,
    TOTAL,
    OUT_WORDS,
    OUT_DISJUNCTS,
    OUT_COUNTS,
    BUFFERS
};

typedef struct {
    job *job;
    const workbench *bench;
    kgen_buffer *buffers[BUFFERS];
    kgen_error error;
} host;

uint64_t drop_in_disjunct(const kgen_section *section)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (uint32_t k = 0; k < section->connector_count; k++) {
        uint32_t connector = section->connectors[k];
        hash = (hash ^ (connector << 1 | connector >> 31)) * 0x100000001b3;
    }
    return hash;
}

/* The first `filled` of its 32-bit words are `fill`, and the others stay poisoned. */
static bool create(host *h, size_t which, size_t words, size_t filled, uint32_t fill)
{
    return !kgen_buffer_create(h->bench->device, 4 * words, &h->buffers[which], &h->error) &&
           !kgen_buffer_fill(h->bench->stream, h->buffers[which], 0, fill, 4 * filled, &h->error);
}

/* Every `stride`th of the values, or the steps from each to the next. */
static bool upload(host *h, size_t which, const uint32_t *values, size_t count, size_t stride,
                   bool steps)
{
    uint32_t *picked = JOB_NEW(h->job, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        picked[i] = steps ? values[i + 1] - values[i] : values[i * stride];
    return create(h, which, count, 0, 0) &&
           !kgen_buffer_write(h->bench->stream, h->buffers[which], 0, picked, 4 * count, &h->error);
}

static bool prepare(host *h, const sentences *s, size_t capacity, size_t slots)
{
    size_t count = s->sentence_count;
    return upload(h, WORDS, s->words, s->word_count, 1, false) &&
           upload(h, OFFSETS, s->word_starts, count, 1, false) &&
           upload(h, LENGTHS, s->word_starts, count, 1, true) &&
           upload(h, ENDS_A, s->links, s->link_count, 2, false) &&
           upload(h, ENDS_B, s->links + 1, s->link_count, 2, false) &&
           upload(h, LINK_OFFSETS, s->link_starts, count, 1, false) &&
           upload(h, LINK_COUNTS, s->link_starts, count, 1, true) &&
           create(h, KEYS, 2 * slots, 2 * slots, UINT32_MAX) &&
           create(h, VALUES, slots, slots, UINT32_MAX) && create(h, POOL_WORDS, capacity, 0, 0) &&
           create(h, POOL_DISJUNCTS, 2 * capacity, 0, 0) &&
           create(h, POOL_COUNTS, 2 * capacity, 2 * capacity, 0) && create(h, NEXT_FREE, 1, 1, 0) &&
           create(h, TOTAL, 1, 1, 0);
}

static bool launch(host *h, const char *name, uint32_t items, const kgen_argument *arguments,
                   size_t count)
{
    kgen_kernel *kernel;
    kgen_grid grid = {{(items + GROUP_ITEMS - 1) / GROUP_ITEMS}, {GROUP_ITEMS}};
    return !kgen_program_kernel(h->bench->program, name, NULL, &kernel, &h->error) &&
           !kgen_launch(h->bench->stream, kernel, grid, arguments, count, &h->error);
}

static bool extract(host *h, const sentences *s, uint32_t times)
{
    kgen_argument arguments[TOTAL + 3] = {[ENDS_A] = kgen_pass_u32(s->sentence_count),
                                          kgen_pass_u32(s->word_count)};
    for (size_t i = 0; i <= TOTAL; i++)
        arguments[i < ENDS_A ? i : i + 2] = kgen_pass_buffer(h->buffers[i]);
    while (times-- > 0)
        if (!launch(h, "extract_sections", s->word_count, arguments, COUNT_OF(arguments)))
            return false;
    return true;
}

static void *download(host *h, size_t which)
{
    size_t size = kgen_buffer_size(h->buffers[which]);
    void *contents = job_allocate(h->job, size, 1);
    return kgen_buffer_read(h->bench->stream, h->buffers[which], 0, contents, size, &h->error) ||
                   kgen_stream_wait(h->bench->stream, &h->error)
               ? NULL
               : contents;
}

typedef struct {
    uint64_t disjunct, word;
    double count;
} row;

static row *read_pool(host *h, uint32_t count)
{
    if (!create(h, OUT_WORDS, count, 0, 0) || !create(h, OUT_DISJUNCTS, 2 * (size_t)count, 0, 0) ||
        !create(h, OUT_COUNTS, 2 * (size_t)count, 0, 0))
        return NULL;
    kgen_argument arguments[7] = {[6] = kgen_pass_u32(count)};
    for (size_t i = 0; i < 3; i++) {
        arguments[i] = kgen_pass_buffer(h->buffers[POOL_WORDS + i]);
        arguments[3 + i] = kgen_pass_buffer(h->buffers[OUT_WORDS + i]);
    }
    if (!launch(h, "read_sections", count, arguments, COUNT_OF(arguments)))
        return NULL;
    const uint32_t *words = download(h, OUT_WORDS);
    const uint64_t *disjuncts = download(h, OUT_DISJUNCTS);
    const double *counts = download(h, OUT_COUNTS);
    if (!words || !disjuncts || !counts)
        return NULL;
    row *rows = JOB_NEW(h->job, row, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (row){disjuncts[i], words[i], counts[i]};
    return rows;
}

static int compare_rows(const void *left, const void *right)
{
    const row *a = left, *b = right;
    if (a->disjunct != b->disjunct)
        return a->disjunct < b->disjunct ? -1 : 1;
    return (a->word > b->word) - (a->word < b->word);
}

/* Whatever found room has its whole count. Which sections did is not fixed, so only a complete pool
 * has a digest. */
static bool judge(trial *t, const oracle *o, uint32_t times, row *found, size_t count)
{
    row *due = JOB_NEW(t->job, row, o->distinct);
    for (size_t i = 0; i < o->distinct; i++)
        due[i] = (row){drop_in_disjunct(&o->sections[i]), o->sections[i].word,
                       (double)(times * o->sections[i].count)};
    qsort(due, o->distinct, sizeof *due, compare_rows);
    qsort(found, count, sizeof *found, compare_rows);
    for (size_t i = 0, k = 0; i < count; i++, k++) {
        while (k < o->distinct && compare_rows(&due[k], &found[i]) < 0)
            k++;
        if (k == o->distinct || compare_rows(&due[k], &found[i]) || due[k].count != found[i].count)
            return fail_run(t->job,
                            "the pool wrongly counts word %" PRIu64 " with the disjunct %016" PRIx64
                            " %g times",
                            found[i].word, found[i].disjunct, found[i].count);
    }
    if (count == o->distinct)
        digest_add_bytes(&t->digest, "pool", 0, found, count * sizeof *found);
    return true;
}

static bool run(trial *t, host *h, const sentences *s, const oracle *o, uint32_t times,
                uint32_t flags)
{
    size_t capacity = (size_t)workbench_integer(t->bench, "drop_in.sections");
    size_t slots = (size_t)workbench_integer(t->bench, "drop_in.slots");
    size_t room = capacity < slots ? capacity : slots;
    uint32_t count = (uint32_t)(o->distinct < room ? o->distinct : room);
    uint32_t total_due = count | flags | (count < o->distinct ? DROP_IN_COUNTS_LOST : 0);
    if (!prepare(h, s, capacity, slots) || !extract(h, s, times))
        return fail_runtime(t->job, &h->error);
    const uint32_t *next_free = download(h, NEXT_FREE), *total = download(h, TOTAL);
    if (!next_free || !total)
        return fail_runtime(t->job, &h->error);
    if (*next_free != count || *total != total_due)
        return fail_run(t->job,
                        "sec_next_free is %u and total_sections %#x, where %u and %#x are due",
                        *next_free, *total, count, total_due);
    row *found = read_pool(h, count);
    return found ? judge(t, o, times, found, count) : fail_runtime(t->job, &h->error);
}

bool drop_in_check(trial *t, const sentences *s, const oracle *o, uint32_t times, uint32_t flags)
{
    host h = {.job = t->job, .bench = t->bench};
    bool ok = run(t, &h, s, o, times, flags);
    kgen_stream_wait(t->bench->stream, NULL);
    for (size_t i = 0; i < BUFFERS; i++)
        kgen_buffer_destroy(h.buffers[i]);
    return ok || advise(t->job, "in the drop-in kernels");
}
