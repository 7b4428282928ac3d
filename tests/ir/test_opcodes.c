/* Opcode tables and programs on the host, and the order that compiled programs are given. */
#include "ir/copy.h"
#include "ir/graph.h"
#include "ir/opcodes/examples.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint32_t pick(uint64_t *seed, size_t count)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*seed >> 33) % count);
}

static rpn_table *create(const rpn_recipe *recipe)
{
    rpn_table_error error;
    rpn_table *table = rpn_table_create(recipe, &error);
    if (!table)
        fail_msg("%s", error.syntax.cause);
    return table;
}

static void every_standard_opcode_has_examples_that_hold(void **state)
{
    (void)state;
    rpn_example example = {0};
    for (rpn_dialect dialect = RPN_DIALECT_STANDARD; dialect <= RPN_DIALECT_K3D; dialect++) {
        rpn_table *table = create(&(rpn_recipe){.dialect = dialect});
        for (size_t i = 0; i < rpn_table_size(table); i++) {
            const rpn_opcode *opcode = rpn_table_at(table, i);
            const char *text = opcode->entry.examples;
            assert_true(text || opcode->kind == RPN_LITERAL || opcode->kind == RPN_VARIABLE);
            assert_ptr_equal(rpn_table_decode(table, (uint32_t)opcode->entry.code), opcode);
            assert_in_range(opcode->entry.code, 0, RPN_FIRST_USER_CODE - 1);
            for (rpn_outcome outcome; text;) {
                ir_syntax_error error;
                if (!rpn_example_read(table, opcode, &text, &example, &error) ||
                    !rpn_fold(table, &example.program, &outcome, &error) ||
                    !rpn_example_holds(&example, &outcome))
                    fail_msg("an example of %s", opcode->entry.name);
            }
        }
        rpn_table_destroy(table);
    }
    rpn_program_free(&example.program);
}

static void a_restored_table_has_only_what_was_stored(void **state)
{
    (void)state;
    const rpn_entry entries[] = {
        {"twice", RPN_NO_CODE, "x -- y", "2\t* x", .aliases = "2x"},
        {"add", RPN_NO_CODE, "a b -- y", "twice(a) + b", .fails = "b < 0"}};
    const rpn_renumbering codes[] = {{"ln", 0x400}};
    const char *const kept[] = {"log"};
    rpn_table *first = create(&(rpn_recipe){RPN_DIALECT_K3D, entries, 2, codes, 1, kept, 1});
    size_t count, second_count;
    const char *const *lines = rpn_table_lines(first, &count);
    rpn_table *second = rpn_table_restore(lines, count, NULL, &(rpn_table_error){0});
    assert_non_null(second);
    const char *const *second_lines = rpn_table_lines(second, &second_count);
    assert_int_equal(second_count, count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(second_lines[i], lines[i]);
    assert_int_equal(rpn_table_size(second), 5);
    assert_int_equal(rpn_table_find(second, "2X", 2)->entry.code, 0x401);
    assert_true(rpn_table_find(second, "+", 1)->may_fail);
    rpn_table_destroy(second);
    rpn_table_destroy(first);
}

static void both_notations_give_the_same_tokens(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"-x^2 - -3", "x 2 ^ NEG -3 -"},
        {"x >= 1 && !Gamma ? gamma(pi) : `a b` % 2e1",
         "x 1 >= gamma not and pi tgamma `a b` 20 % select"},
        {"X / E + e", "\ufeffvar_x\u00a0E /\r\n\te +"},
    };
    rpn_table *table = create(&(rpn_recipe){0});
    rpn_names *names = rpn_names_create(false);
    assert_true(rpn_names_add(names, "x") && rpn_names_add(names, "gamma") &&
                rpn_names_add(names, "a b") && rpn_names_add(names, "E"));
    rpn_program infix = {0}, postfix = {0};
    ir_syntax_error error;
    for (size_t i = 0; i < COUNT(pairs); i++) {
        assert_true(rpn_parse(table, names, RPN_INFIX, pairs[i][0], &infix, &error));
        assert_true(rpn_parse(table, names, RPN_POSTFIX, pairs[i][1], &postfix, &error));
        assert_int_equal(infix.count, postfix.count);
        for (size_t k = 0; k < infix.count; k++)
            assert_memory_equal(&infix.tokens[k], &postfix.tokens[k], offsetof(rpn_token, offset));
    }
    assert_int_equal(infix.tokens[3].kind, RPN_TOKEN_CONSTANT);
    assert_true(rpn_names_add(names, "GAMMA"));
    assert_false(rpn_parse(table, names, RPN_INFIX, "1 + Gamma", &infix, &error));
    assert_true(error.offset == 4 && strstr(error.cause, "several names"));
    rpn_program_free(&infix);
    rpn_program_free(&postfix);
    rpn_names_destroy(names);
    rpn_table_destroy(table);
}

static void write_noise(uint64_t *seed, char *text)
{
    static const char *const pieces[] = {
        "x",    "y",   "v",    "v.x", "1",     "0.5", "-",  "+",    "*",       " ",    " ",    " ",
        "(",    ")",   "[",    "]",   ",",     ";",   "=",  "`",    "?",       ":",    "->",   "--",
        "dup ", "sin", "rot ", "vec", "store", "e",   "\n", "\xff", "[1,2,3]", "y = ", "fails"};
    *text = '\0';
    for (uint32_t count = pick(seed, 9); count--;)
        text = stpcpy(text, pieces[pick(seed, COUNT(pieces))]);
}

static void any_text_is_read_or_refused_within_it(void **state)
{
    (void)state;
    uint64_t seed = 1;
    rpn_table *table = create(&(rpn_recipe){0});
    rpn_example example = {0};
    size_t accepted = 0;
    for (int i = 0; i < 6000; i++) {
        char text[128];
        write_noise(&seed, text);
        rpn_names *names = rpn_names_create(false);
        ir_syntax_error error = {0};
        rpn_outcome outcome;
        accepted +=
            rpn_parse(table, names, (rpn_notation)(i % 2), text, &example.program, &error) &&
            rpn_fold(table, &example.program, &outcome, &error);
        assert_in_range(error.offset, 0, strlen(text));
        rpn_example_read(table, rpn_table_at(table, 2), &(const char *){text}, &example, &error);
        assert_in_range(error.offset, 0, strlen(text));
        rpn_names_destroy(names);

        const rpn_entry entry = {"f", RPN_NO_CODE, i % 4 ? "x v:vector -- y" : text,
                                 i % 4 ? text : "1", .help = NULL};
        rpn_table_error fault;
        rpn_table *own = rpn_table_create(
            &(rpn_recipe){.entries = &entry, .entry_count = 1, .kept = &entry.name}, &fault);
        assert_true(own || fault.syntax.offset <=
                               strlen(fault.place == RPN_IN_STACK ? entry.stack : entry.body));
        rpn_table_destroy(own);
    }
    assert_in_range(accepted, 300, 3000);
    rpn_program_free(&example.program);
    rpn_table_destroy(table);
}

/* Order -------------------------------------------------------------------------------------- */

static void reordering_changes_no_bit(void **state)
{
    (void)state;
    static const float edges[] = {0, -0.0f, 1, -1, NAN, INFINITY, -INFINITY, 0.3f};
    static const ir_operation operations[] = {OP_MIN, OP_MIN, OP_MIN, OP_MIN,
                                              OP_MAX, OP_SUB, OP_MUL};
    enum { ROWS = COUNT(edges) * COUNT(edges) };
    float xs[ROWS], ys[ROWS], before[ROWS], after[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        xs[row] = edges[row % COUNT(edges)], ys[row] = edges[row / COUNT(edges)];
    for (uint64_t round = 0, seed = 2; round < 300; round++) {
        ir_builder *b = ir_create();
        ir_value values[80] = {ir_input(b, IR_F32, "x"), ir_input(b, IR_F32, "y")};
        for (size_t i = 2; i < COUNT(values); i++)
            values[i] = ir_build(
                b, operations[pick(&seed, round % 2 ? 4 : COUNT(operations))], values[i - 1],
                values[pick(&seed, i < 12 || i % 9 ? (i + 5) / 6 + 1 : i)], IR_NONE);
        ir_output outputs[] = {
            {"", values[0]}, {"", values[1]}, {"", values[40]}, {"", values[79]}};
        ir_builder *ordered = ir_reorder(b, outputs, COUNT(outputs));
        const void *columns[] = {xs, ys};
        assert_true(ir_evaluate(b, values[79], columns, ROWS, before));
        assert_true(ir_evaluate(ordered, outputs[3].value, columns, ROWS, after));
        for (size_t row = 0; row < ROWS; row++)
            if (!isnan(before[row]) || !isnan(after[row]))
                assert_memory_equal(&before[row], &after[row], sizeof(float));
        ir_destroy(ordered);
        ir_destroy(b);
    }
}

static size_t most_live(const ir_builder *b, const ir_output *output)
{
    uint32_t *uses = ir_count_uses(b, output, 1);
    size_t live = 0, most = 0;
    for (ir_value value = 1; value < b->node_count; value++) {
        const ir_node *node = &b->nodes[value];
        live += uses[value] && node->operation != OP_CONSTANT;
        most = live > most ? live : most;
        for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++)
            live -= --uses[node->operands[i]] == 0 && !ir_is_constant(b, node->operands[i], NULL);
    }
    free(uses);
    return most;
}

/* Two rows of 200 shapes, in which each shares an edge with the one below it. */
static void terms_that_share_values_are_taken_together(void **state)
{
    (void)state;
    ir_builder *b = ir_create();
    const ir_value x = ir_input(b, IR_F32, "x"), y = ir_input(b, IR_F32, "y");
    ir_output all = {"", x};
    for (int i = 0; i < 400; i++) {
        const ir_value edge = ir_sub(b, x, ir_f32(b, (float)(1 + i % 200)));
        all.value = ir_min(b, all.value, ir_max(b, edge, ir_sub(b, y, ir_f32(b, (float)(1 + i)))));
    }
    assert_in_range(most_live(b, &all), 200, 210);
    ir_builder *ordered = ir_reorder(b, &all, 1);
    assert_in_range(most_live(ordered, &all), 3, 8);
    ir_destroy(ordered);
    ir_destroy(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_standard_opcode_has_examples_that_hold),
        cmocka_unit_test(a_restored_table_has_only_what_was_stored),
        cmocka_unit_test(both_notations_give_the_same_tokens),
        cmocka_unit_test(any_text_is_read_or_refused_within_it),
        cmocka_unit_test(reordering_changes_no_bit),
        cmocka_unit_test(terms_that_share_values_are_taken_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
