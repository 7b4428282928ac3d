/* An array that grows at its end. */
#ifndef KGEN_RUNTIME_LBM_LIST_H
#define KGEN_RUNTIME_LBM_LIST_H

#include <kgen/error.h>
#include <stdlib.h>

typedef struct {
    void *items;
    size_t count, room;
} list;

/* Returns the first of `count` new items, which are not cleared, or NULL. Older items may move. */
static inline void *list_extend(list *l, size_t count, size_t item_bytes)
{
    if (l->count + count > l->room || !l->items) {
        size_t room = l->count + count + l->count / 2 + 16;
        void *items = reallocarray(l->items, room, item_bytes);
        if (!items)
            return NULL;
        l->items = items;
        l->room = room;
    }
    l->count += count;
    return (char *)l->items + (l->count - count) * item_bytes;
}

static inline kgen_status no_memory_for_boundaries(kgen_error *error)
{
    kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the boundaries");
    return KGEN_ERROR_MEMORY;
}

#endif
