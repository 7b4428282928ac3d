/* The stack machine's errors and state, and Knowledge3D's two entry points. */
#include "gen/rpn/opcodes.h"
#include "tools/rpn/verify.h"

#include <math.h>
#include <string.h>

#define TIMES_8(text) text text text text text text text text
#define FULL_STACK TIMES_8(TIMES_8("1 "))

enum { POOLS = 3 };

typedef enum { PLAIN, THEN_UNKNOWN_CODE, LONE_DOT } twist;

typedef struct {
    const char *text;
    const char *needs; /* a standard opcode that the text does not name */
    uint32_t error, size;
    float top[4];
    twist twist;
} machine_case;

/* Where Knowledge3D stops, it has popped each operand up to the one that was wrong. */
static const machine_case machine_cases[] = {
    {"", .size = 0},
    {"[1,2,3] 4", .size = 2, .top = {4}},
    {"4 [1,2,3]", .size = 2, .top = {1, 2, 3, 1}},
    {"7", .error = 9001, 1, {7}, THEN_UNKNOWN_CODE},
    {"1 add 2", .error = 9002, 0},
    {"1 swap", .error = 9002, 1, {1}},
    {"drop", .error = 9002, 0},
    {"1 rollback", .error = 9002, 1, {1}},
    {FULL_STACK, .size = 64, .top = {1}},
    {FULL_STACK "2", .error = 9003, 64, {1}},
    {FULL_STACK "dup", .error = 9003, 64, {1}},
    {FULL_STACK "add", .size = 63, .top = {2}},
    {"5 [1,2,3] add", .error = 9004, 1, {5}},
    {"6 [1,2,3] 5 add", .error = 9004, 1, {6}},
    {"2 mag", .error = 9004, 0},
    {"inf 2 verify 3", .error = 9005, 2, {2}},
    {"5 0 log2 3", .error = 9006, 1, {5}},
    {"5 1 8 store", .error = 9006, 1, {5}},
    {"0.5 recall", .error = 9006, 0},
    {"1 checkpoint clear 2 3 rollback 4 rollback", .size = 1, .top = {1}},
    {"1 [1,2,3] 4 ifelse", .size = 1, .top = {1, 2, 3, 1}},
    {"0 [1,2,3] 4 ifelse", .size = 1, .top = {4}},
    {"[0,2,0] [0,2,0] ifelse", "superpose", .size = 1, .top = {0, 1, 0, 1}},
    {"[9,9,9] [2,0,0] [2,0,0] ifelse", "superpose", .size = 2, .top = {1, 0, 0, 1}},
    {"[1,2,3] [4,5,6] fractal_emit", "dot", .size = 1, .top = {32}, .twist = LONE_DOT},
    {"[1,2,3] fractal_emit", .error = 9004, 0},
};

#define STORE_ALL "10 0 store 11 1 store 12 2 store 13 3 store 14 4 store 15 5 store 16 6 store "
#define RECALL_ALL                                                                              \
    "0 recall 1 recall sub 2 recall mul 3 recall sub 4 recall mul 5 recall sub 6 recall mul 7 " \
    "recall sub"

/* Each kernel has its own copy of these opcodes. */
static const machine_case own_cases[] = {
    {"[1,2,3] 4 [5,6,7] 8 9", .size = 5, .top = {9}},
    {STORE_ALL "17 7 store " RECALL_ALL, .size = 1, .top = {-5857}},
    {"0 recall 1 recall add 2 recall add 3 recall add 4 recall add 5 recall add 6 recall add 7 "
     "recall add",
     .size = 1},
    {"1 -1 store", .error = 9006, 0},
    {"1 2.5 store", .error = 9006, 0},
    {"8 recall", .error = 9006, 0},
    {"-1 recall", .error = 9006, 0},
    {"1 [1,2,3] 3e38 verify", .size = 4, .top = {1}},
    {"verify", .size = 1, .top = {1}},
    {"1 [1,inf,3] 2 verify", .error = 9005, 3, {2}},
    {"1 [1,2,nan] verify 5", .error = 9005, 2, {1, 2, NAN, 1}},
    {"1 2 [3,4,5] checkpoint clear 6 rollback", .size = 3, .top = {3, 4, 5, 1}},
    {"8 2 4 checkpoint add add rollback sub div", .size = 1, .top = {-4}},
    {"checkpoint 1 rollback", .size = 0},
    {"1 2 clear", .size = 0},
    {"1 2 3 rot sub div", .size = 1, .top = {1}},
    {"[1,2,3] 5 over", .size = 3, .top = {1, 2, 3, 1}},
    {"2 3 4 fma", .size = 1, .top = {10}},
    {"1 2 fma", .error = 9002, 0},
    {"[1,2,3] 1 2 fma", .error = 9004, 0},
    {"1 2 rot", .error = 9002, 2, {2}},
};

typedef struct {
    const machine_case *items;
    size_t count;
} case_list;

static const case_list error_cases = {machine_cases, COUNT_OF(machine_cases)};

static bool is_standard_text(const rpn_table *table, const char *text, rpn_program *program)
{
    rpn_names *names = rpn_names_create(false);
    bool parsed =
        names && rpn_parse(table, names, RPN_POSTFIX, text, program, &(ir_syntax_error){0});
    rpn_names_destroy(names);
    return parsed && rpn_is_standard_program(table, program);
}

static void twist_last(machine_batch *batch, const rpn_table *table, twist kind)
{
    kgen_rpn_instance *last = &batch->instances[batch->count - 1];
    uint16_t code = 0x20;
    while (rpn_table_decode(table, code))
        code++;
    if (kind == THEN_UNKNOWN_CODE)
        machine_batch_extend(batch, code);
    if (kind == LONE_DOT) /* the vectors stay in their pool, but are not pushed */
        last->first_opcode += 2, last->opcode_count -= 2;
}

/* Those cases whose opcodes the table has. */
static const machine_case **queue_cases(trial *t, case_list cases, machine_batch *batch)
{
    rpn_table *table = machine_table(t);
    if (!table)
        return NULL;
    const machine_case **queue = JOB_NEW(t->job, const machine_case *, cases.count + POOLS);
    rpn_program program = {0};
    for (const machine_case *c = cases.items; c < cases.items + cases.count; c++)
        if ((!c->needs || rpn_has_standard(table, c->needs)) &&
            is_standard_text(table, c->text, &program)) {
            queue[batch->count] = c;
            machine_batch_add(batch, table, &program);
            twist_last(batch, table, c->twist);
        }
    rpn_program_free(&program);
    rpn_table_destroy(table);
    return queue;
}

static bool check_state(job *j, const machine_case *c, const kgen_rpn_state *state)
{
    if (state->error != c->error || state->size != c->size || state->head || state->reserved)
        return fail_run(j, "'%.60s' leaves error %u and %u values, but should leave %u and %u",
                        c->text, state->error, state->size, c->error, c->size);
    for (size_t lane = 0; c->size && lane < COUNT_OF(c->top); lane++)
        if (!rpn_same_float(state->stack[c->size - 1][lane], c->top[lane], false))
            return fail_run(j, "'%.60s' leaves %.9g in lane %zu of the top, but should leave %.9g",
                            c->text, state->stack[c->size - 1][lane], lane, c->top[lane]);
    return true;
}

/* The batch ---------------------------------------------------------------------------------- */

/* Each is the second case, "[1,2,3] 4", sent past the end of one pool. */
static void queue_overruns(machine_batch *batch, const machine_case **queue)
{
    static const machine_case cases[POOLS] = {{"past the opcodes", .error = 9006, 0},
                                              {"past the vectors", .error = 9006, 0},
                                              {"past the scalars", .error = 9006, 1, {1, 2, 3, 1}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kgen_rpn_instance instance = batch->instances[1];
        instance.first_opcode = i == 0 ? (uint32_t)batch->opcode_count - 1 : instance.first_opcode;
        instance.first_vector = i == 1 ? UINT32_MAX : instance.first_vector;
        instance.first_scalar = i == 2 ? (uint32_t)batch->scalar_count : instance.first_scalar;
        queue[batch->count] = &cases[i];
        JOB_APPEND(batch->job, batch->instances, batch->count, instance);
    }
}

static bool check_variables(trial *t)
{
    static const char *const names[] = {"var_x", "var_y", "var_z", "var_w"};
    rpn_table *table = machine_table(t);
    if (!table)
        return false;
    machine_batch batch = {.job = t->job};
    machine_case cases[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!rpn_has_standard(table, names[i]))
            continue;
        cases[batch.count] = (machine_case){names[i], .size = 1, .top = {(float)(5 + i)}};
        machine_batch_add(&batch, table, &(rpn_program){0});
        machine_batch_extend(
            &batch, (uint16_t)rpn_table_find(table, names[i], strlen(names[i]))->entry.code);
        memcpy(batch.instances[batch.count - 1].variables, (float[]){5, 6, 7, 8},
               4 * sizeof(float));
    }
    rpn_table_destroy(table);
    bool ok = machine_batch_run(t, &batch);
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = check_state(t->job, &cases[i], &batch.states[i]);
    return ok;
}

bool rpn_check_errors(trial *t, const void *data)
{
    (void)data;
    t->judge = "Knowledge3D's error codes";
    machine_batch batch = {.job = t->job};
    const machine_case **queue = queue_cases(t, error_cases, &batch);
    if (!queue)
        return false;
    queue_overruns(&batch, queue);
    bool ok = machine_batch_run(t, &batch);
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = check_state(t->job, queue[i], &batch.states[i]);
    return ok && check_variables(t);
}

/* One instance at a time --------------------------------------------------------------------- */

static void launch_one(buffer_set *set, const char *name, const kgen_argument *arguments,
                       size_t count)
{
    kgen_kernel *kernel = NULL;
    if (set->status == KGEN_OK)
        set->status = kgen_program_kernel(set->bench->program, name, NULL, &kernel, &set->error);
    if (set->status == KGEN_OK)
        set->status = kgen_launch(set->bench->stream, kernel, (kgen_grid){{1}, {1}}, arguments,
                                  count, &set->error);
}

static kgen_buffer *add_pool(buffer_set *set, const float *pool, size_t first, size_t count)
{
    if (first < count)
        return buffer_set_add(set, pool + first, (count - first) * sizeof *pool);
    kgen_buffer **none = &set->items[set->count++];
    if (set->status == KGEN_OK)
        set->status = kgen_buffer_adopt(set->bench->device, NULL, 0, none, &set->error);
    return *none;
}

/* It runs as the second of two instances, and must leave the first alone. */
static bool check_alone(trial *t, const machine_batch *batch, size_t index, const machine_case *c)
{
    const kgen_rpn_instance *instance = &batch->instances[index];
    kgen_rpn_state before[2], after[2];
    memset(before, 0x55, sizeof before);
    float tops[2];
    buffer_set set = {.bench = t->bench};
    kgen_buffer *opcodes = buffer_set_add(&set, batch->opcodes + instance->first_opcode,
                                          instance->opcode_count * sizeof(uint16_t));
    kgen_buffer *scalars =
        add_pool(&set, batch->scalars, instance->first_scalar, batch->scalar_count);
    kgen_buffer *vectors = add_pool(
        &set, batch->vectors, (size_t)RPN_LANES * instance->first_vector, batch->vector_floats);
    kgen_buffer *states = buffer_set_add(&set, before, sizeof before);
    kgen_buffer *out = buffer_set_add(&set, before, sizeof tops);
    kgen_argument run[] = {kgen_pass_u32(1),          kgen_pass_buffer(opcodes),
                           kgen_pass_buffer(scalars), kgen_pass_buffer(vectors),
                           kgen_pass_buffer(states),  kgen_pass_u32(instance->opcode_count)};
    kgen_argument extract[] = {kgen_pass_u32(1), kgen_pass_buffer(states), kgen_pass_buffer(out),
                               kgen_pass_u32(1)};
    launch_one(&set, "modular_rpn_geometric_kernel", run, COUNT_OF(run));
    launch_one(&set, "modular_rpn_extract_top", extract, COUNT_OF(extract));
    buffer_set_read(&set, states, after);
    buffer_set_read(&set, out, tops);
    if (!buffer_set_close(t->job, &set) || !check_state(t->job, c, &after[1]))
        return false;
    if (memcmp((const char *)before, (const char *)after, sizeof *before) != 0)
        return fail_run(t->job, "'%.60s' changed the state of another instance", c->text);
    digest_add_f32(&t->digest, "top", index, &tops[1], 1);
    return rpn_same_float(tops[1], c->error || !c->size ? NAN : c->top[0], false) ||
           fail_run(t->job, "after '%.60s', modular_rpn_extract_top gives %.9g", c->text, tops[1]);
}

bool rpn_check_entry_points(trial *t, const void *data)
{
    (void)data;
    t->judge = "Knowledge3D's ABI";
    machine_batch batch = {.job = t->job};
    const machine_case **queue = queue_cases(t, error_cases, &batch);
    bool ok = queue;
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = check_alone(t, &batch, i, queue[i]);
    static const machine_case zeros = {"null pools", .size = 2, .top = {0, 0, 0, 1}};
    batch.scalar_count = batch.vector_floats = 0;
    return ok && check_alone(t, &batch, 2, &zeros);
}

bool rpn_check_own_opcodes(trial *t, const void *data)
{
    (void)data;
    t->judge = "stacks that the case states";
    machine_batch batch = {.job = t->job};
    const machine_case **queue =
        queue_cases(t, (case_list){own_cases, COUNT_OF(own_cases)}, &batch);
    bool ok = queue && machine_batch_run(t, &batch);
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = check_state(t->job, queue[i], &batch.states[i]) && check_alone(t, &batch, i, queue[i]);
    return ok;
}
