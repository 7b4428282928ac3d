/* Replaces malloc() for the whole process, so that the allocations of libc and other libraries fail
 * too. */
#include "tests/faults/injector.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default"), no_sanitize("address", "undefined")))

#ifdef __SANITIZE_ADDRESS__
#define BENEATH(name) __asm__("__interceptor_" #name)
#else
#define BENEATH(name) __asm__("__libc_" #name)
#endif

void *malloc_beneath(size_t size) BENEATH(malloc);
void *calloc_beneath(size_t count, size_t size) BENEATH(calloc);
void *realloc_beneath(void *block, size_t size) BENEATH(realloc);
void free_beneath(void *block) BENEATH(free);

long live_allocations;

static bool refused(const char *call)
{
    bool strikes = fault_strikes(FAULT_HEAP, call);
    if (strikes)
        errno = ENOMEM;
    return strikes;
}

static void *counted(void *block)
{
    live_allocations += block != NULL;
    return block;
}

EXPORTED void *malloc(size_t size)
{
    if (!injecting)
        return malloc_beneath(size);
    return refused("malloc") ? NULL : counted(malloc_beneath(size));
}

EXPORTED void *calloc(size_t count, size_t size)
{
    if (!injecting)
        return calloc_beneath(count, size);
    return refused("calloc") ? NULL : counted(calloc_beneath(count, size));
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (!injecting)
        return realloc_beneath(block, size);
    if (!block)
        return malloc(size);
    return refused("realloc") ? NULL : realloc_beneath(block, size);
}

EXPORTED void free(void *block)
{
    if (injecting && block) {
        live_allocations--;
        if (transfer_uses(block, malloc_usable_size(block))) {
            fputs("memory was freed while a transfer used it\n", stderr);
            abort();
        }
    }
    free_beneath(block);
}

/* The sanitizer's own versions of these would not come through those above. */

EXPORTED void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes);
}

EXPORTED char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

EXPORTED char *strdup(const char *text)
{
    return strndup(text, strlen(text));
}
