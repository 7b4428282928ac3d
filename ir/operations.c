/* The tables as data. No maths header may be included here: its macros would be expanded in the
 * text of the expressions. */
#include "ir/operations.h"

#define OPERATION_INFO(operation, commutes, cost, include) \
    {#operation, include, COST_##cost, commutes},

const ir_operation_info ir_operations[OPERATION_COUNT] = {FOR_EACH_OPERATION(OPERATION_INFO)};

/* Past a form's arity, the operand types are never read. */
enum {
    PRESENT_NONE = 0,
    PRESENT_BOOL = 1,
    PRESENT_I32 = 1,
    PRESENT_U32 = 1,
    PRESENT_F32 = 1,
    PRESENT_F64 = 1
};

#define FORM_INFO(operation, result, x, y, z, precedence, expression) \
    {OP_##operation,                                                  \
     IR_##result,                                                     \
     PRESENT_##x + PRESENT_##y + PRESENT_##z,                         \
     {IR_##x, (ir_type)IR_##y, (ir_type)IR_##z},                      \
     PRECEDENCE_##precedence,                                         \
     #expression},

const ir_form_info ir_forms[FORM_COUNT] = {FOR_EACH_FORM(FORM_INFO)};

const ir_type_info ir_types[TYPE_COUNT] = {
    [IR_BOOL] = {"bool", "bool", sizeof(bool)},   [IR_I32] = {"i32", "int", sizeof(int32_t)},
    [IR_U32] = {"u32", "uint", sizeof(uint32_t)}, [IR_F32] = {"f32", "float", sizeof(float)},
    [IR_F64] = {"f64", "double", sizeof(double)},
};
