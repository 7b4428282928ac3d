/* Constants as OpenCL C. */
#ifndef KGEN_IR_LITERAL_H
#define KGEN_IR_LITERAL_H

#include "ir/ir.h"

enum { LITERAL_BYTES = 64 };

/* Writes a short literal that reads back as exactly this value. Needs the default environment. */
void ir_format_literal(ir_type type, ir_scalar value, char text[LITERAL_BYTES]);

#endif
