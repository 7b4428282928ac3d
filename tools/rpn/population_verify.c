/* The population's cases. Each writes programs over the bundle's own opcodes, and then the same
 * things are asked of them all. */
#include "tools/rpn/population.h"
#include "tools/rpn/population_sample.h"
#include "tools/rpn/verify.h"

#include <float.h>
#include <math.h>

enum { MOST_DEPTH = 64 };

bool population_applies(const kgen_bundle *bundle)
{
    return rpn_has_kernel(bundle, "population");
}

bool population_applies_strictly(const kgen_bundle *bundle)
{
    return population_applies(bundle) && !rpn_is_fast(bundle);
}

/* Programs ----------------------------------------------------------------------------------- */

static void put_opcode(sample *s, const rpn_opcode *opcode)
{
    sample_put(s, (uint32_t)opcode->entry.code);
}

/* The types on a program's stack. */
typedef struct {
    rpn_type types[MOST_DEPTH];
    size_t depth;
} type_stack;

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

/* A program for every opcode that computes. If the table has the means, its result is squashed, so
 * that no row makes the loss infinite or drowns the others' derivatives. */
static void write_sweeps(sample *s)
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
            for (size_t lane = 0; lane < (type == RPN_VECTOR ? RPN_LANES : 1); lane++)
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

/* All pairs of these meet in some row of the first two columns, and in the other two. */
static void plant_edge_values(sample *s)
{
    static const float edges[] = {0, -0.0f, FLT_TRUE_MIN, 0.5f,    -1,       1,         2,  -2.5f,
                                  3, 37,    -200000,      FLT_MAX, INFINITY, -INFINITY, NAN};
    const size_t count = COUNT_OF(edges);
    for (size_t row = 0; row < count * count; row++)
        for (size_t c = 0; c < SAMPLE_COLUMNS; c++)
            s->columns[c][row] = edges[((c % 2 ? row / count : row) + 4 * (c / 2)) % count];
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

/* Of every size that fits. Balanced ones make the most values wait. */
static void write_trees(sample *s, const char *unary_names, const char *binary_names)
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

/* Programs that are no trees. Some are spoilt by one token, which may be anything. */
static void write_stack_programs(sample *s, opcode_set opcodes, size_t spoilt_every)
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
        write_stack_programs(s, set, spoilt_every);
    }
    s->room = room;
}

/* Checks ------------------------------------------------------------------------------------- */

static bool same_bits(const float *a, const float *b, size_t count, size_t *where)
{
    for (*where = 0; *where < count; ++*where)
        if (!rpn_same_float(a[*where], b[*where], false))
            return false;
    return true;
}

typedef struct {
    float *losses, *gradients;
} scores;

/* Scores the table whole or, if `piece` is not 0, in pieces that grow from that size. */
static bool score(sample *s, kgen_rpn_loss loss, bool with_gradients, size_t piece, scores *found)
{
    job *j = s->job;
    *found = (scores){JOB_NEW(j, float, s->count),
                      with_gradients ? JOB_NEW(j, float, s->count * s->most_constants) : NULL};
    kgen_rpn_sink losses = {.host = found->losses}, gradients = {.host = found->gradients};
    kgen_error error;
    if (piece == 0)
        return !kgen_rpn_population_score(s->population, s->data, loss, losses, gradients,
                                          &error) ||
               fail_runtime(j, &error);
    kgen_status status = kgen_rpn_population_begin(s->population, loss, with_gradients, &error);
    for (size_t first = 0; !status && first < s->rows; first += piece, piece *= 5) {
        kgen_rpn_rows rows =
            sample_rows(s, first, piece < s->rows - first ? piece : s->rows - first);
        status = kgen_rpn_population_add(s->population, &rows, &error);
    }
    if (status || kgen_rpn_population_end(s->population, losses, gradients, &error))
        return fail_runtime(j, &error);
    return true;
}

static bool check_same(sample *s, const scores *first, const scores *again, const char *how)
{
    size_t at;
    if (!same_bits(first->losses, again->losses, s->count, &at))
        return fail_run(s->job, "the loss of program %zu is %.9g, but %.9g %s", at,
                        first->losses[at], again->losses[at], how);
    if (first->gradients && again->gradients &&
        !same_bits(first->gradients, again->gradients, s->count * s->most_constants, &at))
        return fail_run(s->job, "the gradient of program %zu differs %s", at / s->most_constants,
                        how);
    return true;
}

static bool check_outputs_and_loss(trial *t, sample *s, kgen_rpn_loss loss, scores *found)
{
    job *j = t->job;
    float *outputs = JOB_NEW(j, float, s->count * s->rows), *wanted = JOB_NEW(j, float, s->rows);
    kgen_rpn_fault *faults = JOB_NEW(j, kgen_rpn_fault, s->count);
    kgen_error error;
    if (!score(s, loss, false, 0, found))
        return false;
    if (kgen_rpn_population_faults(s->population, (kgen_rpn_sink){.host = faults}, &error) ||
        kgen_rpn_population_outputs(s->population, s->data, (kgen_rpn_sink){.host = outputs},
                                    &error))
        return fail_runtime(j, &error);
    for (size_t p = 0; p < s->count; p++) {
        bool is_sound;
        size_t row;
        if (!sample_evaluate(s, p, wanted, &is_sound))
            return false;
        if (is_sound != (faults[p].error == 0))
            return fail_run(j, "program %zu is %s, but the device reports: %s", p,
                            is_sound ? "sound" : "faulty", kgen_rpn_fault_text(faults[p].error));
        if (s->is_strict && !same_bits(outputs + p * s->rows, wanted, s->rows, &row))
            return fail_run(j, "program %zu gives %.9g on row %zu, but should give %.9g", p,
                            outputs[p * s->rows + row], row, wanted[row]);
        if (!sample_check_loss(s, p, wanted, loss, found->losses[p]))
            return false;
    }
    if (s->is_strict) {
        digest_add_f32(&t->digest, "outputs", 0, outputs, s->count * s->rows);
        digest_add_f32(&t->digest, "losses", 0, found->losses, s->count);
    }
    return true;
}

static bool load(trial *t, sample *s, kgen_rpn_order order)
{
    kgen_rpn_programs programs = sample_programs(s, order);
    t->judge = "the programs built whole on the host, and sums in f64";
    return sample_load(s, t->bench, &programs);
}

/* Cases -------------------------------------------------------------------------------------- */

bool population_check_opcodes(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 1, .rows = 301, .room = 2 * RPN_MOST_OPCODES, .width = 64};
    scores found;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok) {
        plant_edge_values(&s);
        write_each_opcode(&s, put_column, RPN_SCALAR);
        write_each_opcode(&s, put_any_leaf, RPN_VECTOR);
    }
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, KGEN_RPN_MAE, &found);
    sample_close(&s);
    return ok;
}

bool population_check_trees(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 2, .rows = 1100, .room = 25, .width = 70};
    scores found, again;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        write_trees(&s, s.is_strict ? "sin cos neg tanh atan" : "sin cos",
                    s.is_strict ? "add sub mul add sub mul div max atan2" : "add sub mul");
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) &&
         check_outputs_and_loss(t, &s, KGEN_RPN_MSE, &found) && load(t, &s, KGEN_RPN_PREFIX) &&
         score(&s, KGEN_RPN_MSE, false, 7, &again) &&
         check_same(&s, &found, &again, "in prefix order, with the table in pieces");
    sample_close(&s);
    return ok;
}

#define SMOOTH_STACK_OPCODES                                                                      \
    "add sub mul add sub mul sin atan dup dup swap drop over rot fma select vec cross scale dot " \
    "store recall checkpoint rollback verify"

bool population_check_stacks(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 3, .rows = 40, .room = 70, .width = 160};
    scores found;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        write_stack_programs(&s, sample_opcodes(&s, SMOOTH_STACK_OPCODES " clear log2 tunpack"), 5);
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, KGEN_RPN_MAE, &found);
    sample_close(&s);
    return ok;
}

static bool check_gradients(trial *t, sample *s, kgen_rpn_loss loss, bool repeats)
{
    scores found, again;
    if (!load(t, s, KGEN_RPN_POSTFIX) || !score(s, loss, true, 0, &found))
        return false;
    for (size_t p = 0; p < s->count; p++)
        if (!sample_check_gradient(s, p, loss, found.gradients + p * s->most_constants))
            return false;
    if (s->is_strict)
        digest_add_f32(&t->digest, job_format(t->job, "gradients %" PRIu64, s->seed), 0,
                       found.gradients, s->count * s->most_constants);
    if (!score(s, loss, false, 0, &again) ||
        (s->is_strict && !check_same(s, &found, &again, "without gradients")))
        return false;
    return !repeats || (score(s, loss, true, 21, &again) &&
                        check_same(s, &found, &again, "with the table in pieces"));
}

bool population_check_gradients(trial *t, const void *data)
{
    (void)data;
    sample trees = {.job = t->job, .seed = 4, .rows = 600, .room = 9, .width = 64};
    sample stacks = {.job = t->job, .seed = 5, .rows = 30, .room = 20, .width = 160};
    bool ok = sample_open(&trees, t->bench->bundle) && sample_open(&stacks, t->bench->bundle);
    if (ok) {
        write_trees(&trees, "sin cos neg atan", "add sub mul add sub mul hypot");
        write_stack_programs(&stacks, sample_opcodes(&stacks, SMOOTH_STACK_OPCODES), 0);
    }
    ok = ok && check_gradients(t, &trees, KGEN_RPN_MSE, true) &&
         check_gradients(t, &stacks, stacks.is_strict ? KGEN_RPN_MAE : KGEN_RPN_MSE, false);
    sample_close(&trees);
    sample_close(&stacks);
    return ok;
}

bool population_check_derivatives(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 6, .rows = 9, .room = RPN_MOST_OPCODES, .width = 96};
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        write_each_opcode(&s, put_scaled_square, RPN_SCALAR);
    ok = ok && check_gradients(t, &s, KGEN_RPN_MSE, false);
    sample_close(&s);
    return ok;
}

/* The host has no exact judge of gradients where functions jump, so only their digest counts. */
static bool check_with_gradients(trial *t, sample *s, kgen_rpn_loss loss, size_t piece)
{
    scores found, again;
    if (!load(t, s, KGEN_RPN_POSTFIX) || !check_outputs_and_loss(t, s, loss, &found) ||
        !score(s, loss, true, piece, &again))
        return false;
    digest_add_f32(&t->digest, "gradients", 0, again.gradients, s->count * s->most_constants);
    return check_same(s, &found, &again, "with gradients");
}

static void draw_columns(trial *t, sample *s, float largest)
{
    for (size_t i = 0; i < SAMPLE_COLUMNS * s->rows; i++) {
        float value = rpn_draw_value(t);
        s->columns[i / s->rows][i % s->rows] = fabsf(value) > largest ? 1 / value : value;
    }
}

/* A whole block, since the interpreter has a copy of many opcodes for each of a work-item's rows.
 * Large angles take other code than small ones. */
bool population_check_sweeps(trial *t, const void *data)
{
    (void)data;
    static const float largest[] = {2, 100, INFINITY};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(largest); i++) {
        sample s = {
            .job = t->job, .seed = 7 + i, .rows = 512, .room = RPN_MOST_OPCODES, .width = 128};
        ok = sample_open(&s, t->bench->bundle);
        if (ok) {
            draw_columns(t, &s, largest[i]);
            write_sweeps(&s);
        }
        ok = ok && (s.count == 0 || check_with_gradients(t, &s, KGEN_RPN_MAE, 0));
        t->skipped = s.count ? NULL : "the table has no mul";
        sample_close(&s);
    }
    return ok;
}

/* Whole blocks again, for each place of an operand; then more blocks than one round of a sum. */
bool population_check_blocks(trial *t, const void *data)
{
    (void)data;
    sample trees = {.job = t->job, .seed = 10, .rows = 512, .room = 24, .width = 70};
    sample stacks = {.job = t->job, .seed = 11, .rows = 512, .room = 24, .width = 160};
    sample tall = {.job = t->job, .seed = 12, .rows = 9 * 512 + 5, .room = 3, .width = 24};
    const kgen_bundle *bundle = t->bench->bundle;
    bool ok =
        sample_open(&trees, bundle) && sample_open(&stacks, bundle) && sample_open(&tall, bundle);
    if (ok) {
        write_trees(&trees, "neg tanh", "add sub sub mul max");
        write_stack_programs(&stacks, sample_opcodes(&stacks, SMOOTH_STACK_OPCODES), 0);
        write_trees(&tall, "", "add sub mul");
    }
    ok = ok && check_with_gradients(t, &trees, KGEN_RPN_MSE, 0) &&
         check_with_gradients(t, &stacks, KGEN_RPN_MAE, 0) &&
         check_with_gradients(t, &tall, KGEN_RPN_MSE, 0);
    sample_close(&trees);
    sample_close(&stacks);
    sample_close(&tall);
    return ok;
}

bool population_check_random(trial *t, const void *data)
{
    (void)data;
    sample s = {
        .job = t->job, .seed = draw_word(t), .room = POPULATION_RANDOM_PROGRAMS, .width = 160};
    s.rows = draw_size(t, 700);
    kgen_rpn_loss loss = draw_one_in(t, 2) ? KGEN_RPN_MSE : KGEN_RPN_MAE;
    bool is_wild = draw_one_in(t, 2), ok = sample_open(&s, t->bench->bundle);
    for (size_t i = 0; ok && is_wild && i < SAMPLE_COLUMNS * s.rows; i++)
        s.columns[i / s.rows][i % s.rows] = rpn_draw_value(t);
    if (ok)
        population_write_random(&s, 7);
    scores found, again;
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, loss, &found);
    if (ok && !is_wild) {
        ok = score(&s, loss, true, draw_size(t, 700), &again) &&
             check_same(&s, &found, &again, "with gradients, and the table in pieces");
        digest_add_f32(&t->digest, "gradients", 0, again.gradients, s.count * s.most_constants);
    }
    sample_close(&s);
    return ok;
}
