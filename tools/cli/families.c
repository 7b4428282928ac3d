#include "tools/cli/cli.h"
#include "tools/htm/htm.h"
#include "tools/kernel/kernel.h"
#include "tools/lbm/lbm.h"
#include "tools/rpn/rpn.h"
#include "tools/sections/sections.h"
#include "tools/vecadd/vecadd.h"

const family *const families[] = {
    &vecadd_family, &rpn_family, &lbm_family, &htm_family, &sections_family, &kernel_family, NULL,
};
