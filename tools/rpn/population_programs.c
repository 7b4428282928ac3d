#include "tools/rpn/population_programs.h"

enum { MOST_DEPTH = 64 };

/* The types on a program's stack. */
typedef struct {
    rpn_type types[MOST_DEPTH];
    size_t depth;
} type_stack;

static void put_opcode(sample *s, const rpn_opcode *opcode)
{
    sample_put(s, (uint32_t)opcode->entry.code);
}

static rpn_type type_of(const rpn_operand *operand, rpn_type any)
{
    return operand->type == RPN_ANY ? any : operand->type;
}

/* Writes the opcode, and before it leaves for all but the first `given` of its operands. */
static void put_applied(sample *s, type_stack *stack, const rpn_opcode *opcode, size_t given,
                        rpn_type any)
{
    rpn_type popped[RPN_MOST_OPERANDS];
    stack->depth -= given;
    for (size_t i = 0; i < opcode->pop_count; i++) {
        popped[i] = i < given ? stack->types[stack->depth + i] : type_of(&opcode->pops[i], any);
        if (i + 1 == opcode->pop_count && (opcode->kind == RPN_STORE || opcode->kind == RPN_RECALL))
            sample_put_constant(s, (float)(7 * sample_draw(s, 2)));
        else if (i >= given)
            sample_put_leaf(s, popped[i]);
    }
    put_opcode(s, opcode);
    for (size_t i = 0; i < opcode->push_count; i++)
        stack->types[stack->depth++] = opcode->kind == RPN_PERMUTATION
                                           ? popped[opcode->pushes[i].source]
                                           : type_of(&opcode->pushes[i], any);
}

/* Brings the stack to one scalar that depends on all of it, if the table has the means. */
static void join_into_a_scalar(sample *s, type_stack *stack)
{
    opcode_set join = sample_opcodes(s, "sub add"), dot = sample_opcodes(s, "dot");
    opcode_set swap = sample_opcodes(s, "swap");
    if (stack->depth == 0)
        sample_put_leaf(s, RPN_SCALAR);
    for (size_t i = stack->depth; i-- > 0;) {
        bool is_below = i + 1 < stack->depth;
        if (stack->types[i] == RPN_VECTOR && is_below && swap.count)
            put_opcode(s, swap.items[0]);
        if (stack->types[i] == RPN_VECTOR && dot.count) {
            sample_put_leaf(s, RPN_VECTOR);
            put_opcode(s, dot.items[0]);
        }
        if (is_below && join.count)
            put_opcode(s, join.items[0]);
    }
}

static void put_column(sample *s, size_t index)
{
    sample_put(s, KGEN_RPN_TOKEN_COLUMN + (uint32_t)(index % SAMPLE_COLUMNS));
}

static void put_any_leaf(sample *s, size_t index)
{
    (void)index;
    sample_put_leaf(s, RPN_SCALAR);
}

/* It lies in 0..1, where most functions are defined, and has a constant to differentiate by. */
static void put_scaled_square(sample *s, size_t index)
{
    opcode_set mul = sample_opcodes(s, "mul");
    sample_put_constant(s, 0.75f - 0.0625f * (float)index);
    for (size_t i = 0; mul.count && i < 2; i++) {
        put_column(s, index);
        put_opcode(s, mul.items[0]);
    }
}

/* A program for every opcode that computes. `put_scalar` writes its operands, up to the first that
 * is a vector. */
static void write_each_opcode(sample *s, void (*put_scalar)(sample *, size_t), rpn_type any)
{
    for (size_t i = 0; i < rpn_table_size(s->table); i++) {
        const rpn_opcode *opcode = rpn_table_at(s->table, i);
        type_stack stack = {0};
        if (opcode->kind != RPN_BODY)
            continue;
        while (stack.depth < opcode->pop_count &&
               type_of(&opcode->pops[stack.depth], any) == RPN_SCALAR)
            put_scalar(s, stack.depth++);
        put_applied(s, &stack, opcode, stack.depth, any);
        join_into_a_scalar(s, &stack);
        sample_end_program(s);
    }
}

void population_write_on_columns(sample *s)
{
    write_each_opcode(s, put_column, RPN_SCALAR);
    write_each_opcode(s, put_any_leaf, RPN_VECTOR);
}

void population_write_on_squares(sample *s)
{
    write_each_opcode(s, put_scaled_square, RPN_SCALAR);
}

/* A column times a constant, so that every operand differs by row and has a derivative. */
static void put_scaled_column(sample *s, size_t index, const rpn_opcode *mul)
{
    put_column(s, index);
    sample_put_constant(s, 1);
    put_opcode(s, mul);
}

/* The opcodes of `names` in turn, which the table has. */
static void put_named(sample *s, const char *names)
{
    opcode_set set = sample_opcodes(s, names);
    for (size_t i = 0; i < set.count; i++)
        put_opcode(s, set.items[i]);
}

static bool has_all(const sample *s, const char *names, size_t count)
{
    return sample_opcodes(s, names).count == count;
}

void population_write_sweeps(sample *s)
{
    opcode_set mul = sample_opcodes(s, "mul");
    bool has_vectors = has_all(s, "vec", 1), squashes = has_all(s, "max atan", 2);
    for (size_t i = 0; mul.count && i < rpn_table_size(s->table); i++) {
        const rpn_opcode *opcode = rpn_table_at(s->table, i);
        type_stack stack = {0};
        if (opcode->kind != RPN_BODY)
            continue;
        for (size_t column = i; stack.depth < opcode->pop_count; stack.depth++) {
            rpn_type type = stack.types[stack.depth] =
                type_of(&opcode->pops[stack.depth], RPN_SCALAR);
            if (type == RPN_VECTOR && !has_vectors)
                break;
            for (size_t lane = 0; lane < rpn_lane_count(type); lane++)
                put_scaled_column(s, column++, mul.items[0]);
            put_named(s, type == RPN_VECTOR ? "vec" : "");
        }
        put_applied(s, &stack, opcode, stack.depth, RPN_SCALAR);
        join_into_a_scalar(s, &stack);
        if (squashes) {
            sample_put_constant(s, -100);
            put_named(s, "max atan");
        }
        sample_end_program(s);
    }
}

size_t population_write_probe(sample *s, const rpn_opcode *opcode, rpn_type any, size_t varied)
{
    type_stack stack = {0};
    size_t constant = SIZE_MAX;
    for (size_t place = 0; stack.depth < opcode->pop_count; stack.depth++) {
        rpn_type type = stack.types[stack.depth] = type_of(&opcode->pops[stack.depth], any);
        if (type == RPN_VECTOR && !has_all(s, "vec", 1))
            break;
        for (size_t lane = 0; lane < rpn_lane_count(type); lane++) {
            put_column(s, (stack.depth + lane) % PROBE_WEIGHTS);
            if (place++ != varied)
                continue;
            constant = s->constant_count;
            sample_put_constant(s, -0.0f);
            put_named(s, "add");
        }
        put_named(s, type == RPN_VECTOR ? "vec" : "");
    }
    put_applied(s, &stack, opcode, stack.depth, any);
    join_into_a_scalar(s, &stack);
    put_column(s, PROBE_WEIGHTS);
    put_named(s, "mul");
    sample_end_program(s);
    return constant;
}

void population_write_recalls(sample *s)
{
    enum { SLOTS = 8 };
    for (size_t stored = 0; has_all(s, "store recall sub", 3) && stored < SLOTS; stored++) {
        put_column(s, stored);
        sample_put_constant(s, (float)stored);
        put_named(s, "store");
        for (size_t slot = 0; slot < SLOTS; slot++) {
            sample_put_constant(s, (float)slot);
            put_named(s, slot ? "recall sub" : "recall");
        }
        sample_end_program(s);
    }
}

static void put_balanced_tree(sample *s, opcode_set binary, size_t height)
{
    if (height == 0) {
        sample_put_leaf(s, RPN_SCALAR);
        return;
    }
    put_balanced_tree(s, binary, height - 1);
    put_balanced_tree(s, binary, height - 1);
    put_opcode(s, binary.items[sample_draw(s, binary.count)]);
}

/* Balanced ones make the most values wait. */
void population_write_trees(sample *s, const char *unary_names, const char *binary_names)
{
    opcode_set unary = sample_opcodes(s, unary_names), binary = sample_opcodes(s, binary_names);
    for (size_t i = 0; i < s->room; i++) {
        size_t binary_count = binary.count ? i * (s->width / 3) / s->room : 0;
        if (binary.count && i % 8 == 7)
            put_balanced_tree(s, binary, 5);
        else
            sample_put_tree(s, unary, unary.count ? sample_draw(s, binary_count / 2 + 2) : 0,
                            binary, binary_count);
        sample_end_program(s);
    }
}

/* The most of its first operands that the top of the stack can give. */
static size_t operands_at_hand(const type_stack *stack, const rpn_opcode *opcode, rpn_type any)
{
    bool takes_slot = opcode->kind == RPN_STORE || opcode->kind == RPN_RECALL;
    for (size_t given = opcode->pop_count - takes_slot; given > 0; given--) {
        bool fits = given <= stack->depth;
        for (size_t i = 0; fits && i < given; i++)
            fits = opcode->kind == RPN_PERMUTATION ||
                   stack->types[stack->depth - given + i] == type_of(&opcode->pops[i], any);
        if (fits)
            return given;
    }
    return 0;
}

void population_write_stacks(sample *s, opcode_set opcodes, size_t spoilt_every)
{
    while (s->count < s->room) {
        type_stack stack = {0}, saved = {0};
        for (size_t left = opcodes.count ? 4 + sample_draw(s, 14) : 0; left > 0; left--) {
            const rpn_opcode *opcode = opcodes.items[sample_draw(s, opcodes.count)];
            rpn_type any = sample_draw(s, 4) ? RPN_SCALAR : RPN_VECTOR;
            size_t given = sample_draw(s, 4) ? operands_at_hand(&stack, opcode, any) : 0;
            if ((opcode->kind == RPN_ROLLBACK && saved.depth == 0) ||
                stack.depth + opcode->push_count > MOST_DEPTH)
                continue;
            put_applied(s, &stack, opcode, given, any);
            if (opcode->kind == RPN_CHECKPOINT)
                saved = stack;
            else if (opcode->kind == RPN_ROLLBACK)
                stack = saved;
            else if (opcode->kind == RPN_CLEAR)
                stack.depth = 0;
        }
        if (spoilt_every && s->count % spoilt_every == 0)
            sample_put(s, 2 + (uint32_t)sample_draw(s, 0x50));
        join_into_a_scalar(s, &stack);
        sample_end_program(s);
    }
}

/* With all of a table's opcodes in each, nearly every program would come to NaN. */
void population_write_random(sample *s, size_t spoilt_every)
{
    enum { DRAWN = 5 };
    size_t room = s->room;
    for (s->room = s->count + 1; s->room <= room; s->room++) {
        opcode_set set = sample_opcodes(s, "add sub mul");
        for (size_t i = 0; i < DRAWN; i++) {
            const rpn_opcode *opcode =
                rpn_table_at(s->table, sample_draw(s, rpn_table_size(s->table)));
            if (opcode->kind != RPN_LITERAL && opcode->kind != RPN_VARIABLE)
                JOB_APPEND(s->job, set.items, set.count, opcode);
        }
        population_write_stacks(s, set, spoilt_every);
    }
    s->room = room;
}
