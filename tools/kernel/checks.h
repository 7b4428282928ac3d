/* A check: one launch of a user's kernel, what its arguments hold, and what they must hold after.
 */
#ifndef KGEN_TOOLS_KERNEL_CHECKS_H
#define KGEN_TOOLS_KERNEL_CHECKS_H

#include "tools/kernel/values.h"

#include <kgen/kgen.h>

typedef struct {
    const kgen_argument_info *info;
    element element;
    size_t count;   /* of elements */
    contents given; /* zeros if there are none, unless it is random */
    bool random;
    number range[2];
    contents expected;
    double tolerance;
} check_argument;

typedef enum { USE_ALL, USE_VERIFY, USE_BENCH } check_use;

typedef struct {
    const char *name; /* unlike that of any other check; it may name a folder */
    const spec_node *node;
    check_use use;
    /* The rest is set by check_read(). */
    const kgen_kernel_info *kernel;
    kgen_grid grid;
    uint64_t seed;
    check_argument *arguments;
} check;

/* Names each check of the list. */
check *checks_list(const context *c, const spec_node *list);

bool check_read(const context *c, check *ck);

/* The bundle's checks for that use, named and not yet read; USE_ALL takes every one. If there is
 * none to run or time, the error shows how to write one. */
check *checks_for(const context *c, check_use use, size_t *count);

#endif
