/* The lbm family in the commands. */
#ifndef KGEN_TOOLS_LBM_H
#define KGEN_TOOLS_LBM_H

#include "tools/family.h"

extern const family lbm_family;

#endif
