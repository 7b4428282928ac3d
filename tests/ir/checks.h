/* What the tests of the IR share. */
#ifndef KGEN_TESTS_IR_CHECKS_H
#define KGEN_TESTS_IR_CHECKS_H

#include "gen/support/job.h"
#include "ir/graph.h"
#include "ir/infix.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A test that has, in *state, a builder of its own with the f32 inputs x, y and z. */
#define GRAPH_TEST(test) cmocka_unit_test_setup_teardown(test, graph_set_up, graph_tear_down)
int graph_set_up(void **state);
int graph_tear_down(void **state);

/* A formula over x, y and z. Fails the test if it is wrong. */
ir_value formula(ir_builder *b, const char *text);
ir_value try_formula(ir_builder *b, const char *text, ir_syntax_error *error);

float value_at(const ir_builder *b, ir_value value, float x, float y, float z);

/* The same bits, or both NaN. */
bool is_same(ir_type type, const void *first, const void *second);
bool is_same_f32(float first, float second);

/* Seeded: the same sequence for the same starting state. */
uint32_t random_below(uint64_t *state, uint32_t limit);

/* Half of them are values at which identities break, such as -0, NaN and the limits. */
ir_scalar random_scalar(uint64_t *state, ir_type type);

/* Builds the form on operands of its types. */
ir_value build_form(ir_builder *b, ir_form form, const ir_value operands[MAX_OPERANDS]);

#endif
