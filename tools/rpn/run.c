#include "gen/rpn/rpn.h"
#include "tools/rpn/rpn.h"

const family rpn_family = {.generator = &rpn_generator, .verify = &rpn_verify_suite};
