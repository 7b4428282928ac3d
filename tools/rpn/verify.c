/* The rpn suite. */
#include "tools/rpn/rpn.h"

const verify_suite rpn_verify_suite = {0};
