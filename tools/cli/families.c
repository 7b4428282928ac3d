#include "tools/cli/cli.h"
#include "tools/vecadd/vecadd.h"

const family *const families[] = {
    &vecadd_family,
    NULL,
};
