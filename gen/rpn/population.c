/* The kernels for programs that arrive at run time: the lists from which the interpreter and the
 * translator take their cases, and the schedules. */
#include "gen/rpn/population_operations.h"
#include "templates/rpn/population_sizes.h"

#include <stdlib.h>
#include <string.h>

/* A group is one warp or wavefront, or on a CPU one work-item with loops in vectors. */
static const struct {
    const char *name;
    uint32_t suits;
    int64_t rows, batch;
    int64_t groups_per_unit; /* that are launched; those that finish early make way for others */
    uint32_t resident, resident_with_gradients; /* groups to leave registers for; 0 for any */
} schedules[] = {
    {"warp", KGEN_CLASS_NVIDIA_GPU, 16, 2, 240, 24, 16},
    {"wavefront", KGEN_CLASS_AMD_GPU | KGEN_CLASS_OTHER_GPU, 8, 2, 128, 0, 0},
    {"cpu", KGEN_CLASS_CPU, POPULATION_BLOCK, 1, 16, 0, 0},
};

/* clang-format off */
#define WORDS_IN(name)   {name, KGEN_PASS_INPUT, KGEN_TYPE_U32}
#define FLOATS_IN(name)  {name, KGEN_PASS_INPUT, KGEN_TYPE_F32}
#define WORDS(name)      {name, KGEN_PASS_BUFFER, KGEN_TYPE_U32}
#define FLOATS(name)     {name, KGEN_PASS_BUFFER, KGEN_TYPE_F32}
#define NUMBER(name)     {name, KGEN_PASS_VALUE, KGEN_TYPE_U32}
/* clang-format on */

#define RUN_ARGUMENTS                                                                        \
    WORDS_IN("entries"), WORDS_IN("steps"), FLOATS_IN("constants"), WORDS_IN("needs"),       \
        FLOATS_IN("table"), FLOATS("workspace"), FLOATS("results"), NUMBER("program_count"), \
        NUMBER("column_stride"), NUMBER("first_row"), NUMBER("rows"), NUMBER("loss"),        \
        NUMBER("workspace_blocks"), NUMBER("wave")

static const kgen_argument_info run_arguments[] = {RUN_ARGUMENTS, NUMBER("result_stride")};
static const kgen_argument_info differentiate_arguments[] = {RUN_ARGUMENTS, NUMBER("sums_each")};
static const kgen_argument_info translate_arguments[] = {
    WORDS_IN("token_pairs"), FLOATS_IN("constants"),   WORDS_IN("starts"),
    WORDS("scratch"),        WORDS("steps"),           WORDS("entries"),
    WORDS("faults"),         WORDS("needs"),           NUMBER("program_count"),
    NUMBER("most_tokens"),   NUMBER("most_constants"), NUMBER("column_count"),
    NUMBER("is_ragged"),     NUMBER("is_prefix")};
static const kgen_argument_info add_up_arguments[] = {
    FLOATS_IN("sums"), FLOATS("totals"), NUMBER("sum_count"), NUMBER("blocks"), NUMBER("is_first")};
static const kgen_argument_info divide_arguments[] = {FLOATS_IN("totals"),
                                                      FLOATS("means"),
                                                      NUMBER("program_count"),
                                                      NUMBER("sums_each"),
                                                      {"rows", KGEN_PASS_VALUE, KGEN_TYPE_F32}};

#define ADD_KERNEL(parts, job_name, schedule_name, items, resident)   \
    JOB_APPEND((parts)->job, (parts)->kernels, (parts)->kernel_count, \
               (kgen_kernel_info){"population_" #job_name,            \
                                  schedule_name,                      \
                                  {items, 1, 1},                      \
                                  resident,                           \
                                  job_name##_arguments,               \
                                  COUNT_OF(job_name##_arguments)})

static void add_kernels(rpn_parts *parts)
{
    job *j = parts->job;
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        kgen_macro macros[] = {{"POPULATION_SUITS", schedules[i].suits},
                               {"POPULATION_ROWS", schedules[i].rows},
                               {"POPULATION_BATCH", schedules[i].batch},
                               {"POPULATION_GROUPS_PER_UNIT", schedules[i].groups_per_unit}};
        kgen_schedule schedule = {.name = schedules[i].name,
                                  .suits = schedules[i].suits,
                                  .local_bytes = 4 * sizeof(float) * POPULATION_BLOCK,
                                  .macros = job_copy(j, macros, sizeof macros),
                                  .macro_count = COUNT_OF(macros)};
        JOB_APPEND(j, parts->schedules, parts->schedule_count, schedule);
        uint32_t items = (uint32_t)(POPULATION_BLOCK / schedules[i].rows);
        ADD_KERNEL(parts, run, schedule.name, items, schedules[i].resident);
        ADD_KERNEL(parts, differentiate, schedule.name, items,
                   schedules[i].resident_with_gradients);
    }
    ADD_KERNEL(parts, translate, NULL, POPULATION_GROUP, 0);
    ADD_KERNEL(parts, add_up, NULL, POPULATION_GROUP, 0);
    ADD_KERNEL(parts, divide, NULL, POPULATION_GROUP, 0);
}

/* Lists -------------------------------------------------------------------------------------- */

typedef struct {
    FILE *out;
    const population_operation *items;
    size_t count;
} operation_list;

static size_t count_up_to(const operation_list *list, operation_tier last)
{
    size_t count = 0;
    while (count < list->count && list->items[count].tier <= last)
        count++;
    return count;
}

static void print_tiers(const operation_list *list, const char *name, operation_tier first,
                        operation_tier last)
{
    fprintf(list->out, "#define FOR_EACH_%s(X)", name);
    for (size_t i = 0; i < count_up_to(list, last); i++) {
        const population_operation *operation = &list->items[i];
        if (operation->tier < first)
            continue;
        if (first == TIER_ANGULAR)
            fprintf(list->out, " \\\n    X(%zu, %s, kgen_%s_near)", i, operation->name,
                    operation->opcode->entry.name);
        else
            fprintf(list->out, " \\\n    X(%zu, %s)", i, operation->name);
    }
    fputs("\n\n", list->out);
}

static void print_quick(const operation_list *list)
{
    size_t count = count_up_to(list, TIER_QUICK);
    fprintf(list->out, "#define POPULATION_QUICK_OPERATIONS %zu\n", count);
    for (size_t i = 0; i < MOST_QUICK_OPERATIONS; i++) {
        if (i < count)
            fprintf(list->out, "#define POPULATION_QUICK_%zu forward_%s\n", i, list->items[i].name);
        else
            fprintf(list->out, "#define POPULATION_QUICK_%zu(x, y) 0\n", i);
        fprintf(list->out, "#define POPULATION_QUICK_%zu_COMMUTES %d\n", i,
                i >= count || list->items[i].commutes);
    }
    fputc('\n', list->out);
}

static uint32_t operand_digits(const rpn_operand *operands, size_t count, bool sources)
{
    uint32_t digits = 0;
    for (size_t i = 0; i < count; i++)
        digits |= (sources ? operands[i].source : (uint32_t)operands[i].type) << 4 * i;
    return digits;
}

static bool is_vector_literal(const rpn_opcode *opcode)
{
    return opcode->kind == RPN_LITERAL && opcode->pushes[0].type == RPN_VECTOR;
}

/* The names of MEANING_* in templates/rpn/population_translate.h. */
static const char *meaning_of(const operation_list *list, const rpn_opcode *opcode, size_t *number)
{
    static const char *const meanings[] = {[RPN_PERMUTATION] = "PERMUTATION",
                                           [RPN_LITERAL] = "CONSTANT",
                                           [RPN_VARIABLE] = "COLUMN",
                                           [RPN_CLEAR] = "CLEAR",
                                           [RPN_CHECKPOINT] = "CHECKPOINT",
                                           [RPN_ROLLBACK] = "ROLLBACK",
                                           [RPN_VERIFY] = "VERIFY",
                                           [RPN_STORE] = "STORE",
                                           [RPN_RECALL] = "RECALL"};
    static const char variables[] = "xyzw";
    *number = 0;
    if (opcode->kind == RPN_VARIABLE)
        *number = strcspn(variables, opcode->pushes[0].name);
    if (opcode->kind != RPN_BODY)
        return is_vector_literal(opcode) ? "VECTOR" : meanings[opcode->kind];
    while (list->items[*number].opcode != opcode)
        ++*number;
    if (list->items[*number].tier == TIER_WIDE)
        return "WIDE";
    return list->items[*number].is_linear ? "LINEAR" : "NARROW";
}

static void print_opcodes(const operation_list *list, const rpn_table *table)
{
    int32_t literal_codes[] = {RPN_NO_CODE, RPN_NO_CODE};
    fputs("/* X(code, meaning, operation or column, pops, their types, pushes, theirs) */\n"
          "#define FOR_EACH_POPULATION_OPCODE(X)",
          list->out);
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *opcode = rpn_table_at(table, i);
        size_t number;
        const char *meaning = meaning_of(list, opcode, &number);
        fprintf(list->out, " \\\n    X(0x%x, %s, %zu, %zu, 0x%xu, %zu, 0x%xu) /* %s */",
                (unsigned)opcode->entry.code, meaning, number, opcode->pop_count,
                operand_digits(opcode->pops, opcode->pop_count, false), opcode->push_count,
                operand_digits(opcode->pushes, opcode->push_count, opcode->kind == RPN_PERMUTATION),
                opcode->entry.name);
        if (opcode->kind == RPN_LITERAL)
            literal_codes[is_vector_literal(opcode)] = opcode->entry.code;
    }
    fprintf(list->out,
            "\n\n#define POPULATION_LIT_CODE 0x%xu\n#define POPULATION_VLIT_CODE 0x%xu\n",
            (unsigned)literal_codes[0], (unsigned)literal_codes[1]);
}

bool rpn_add_population(rpn_parts *parts)
{
    operation_list list = {.out = parts->source};
    list.items = population_list_operations(parts, &list.count);
    if (!list.items)
        return false;
    fputs("#include \"rpn/population_sizes.h\"\n\n", list.out);
    for (size_t i = 0; i < list.count; i++)
        if (!population_print_operation(parts, &list.items[i]))
            return false;
    size_t narrow_count = count_up_to(&list, TIER_NARROW);
    fprintf(list.out,
            "#define POPULATION_OPERATIONS %zu\n#define POPULATION_NARROW_OPERATIONS %zu\n",
            list.count, narrow_count);
    print_quick(&list);
    print_tiers(&list, "UNROLLED_OPERATION", TIER_QUICK, TIER_UNROLLED);
    print_tiers(&list, "ANGULAR_OPERATION", TIER_ANGULAR, TIER_ANGULAR);
    print_tiers(&list, "NARROW_OPERATION", TIER_QUICK, TIER_NARROW);
    print_tiers(&list, "WIDE_OPERATION", TIER_WIDE, TIER_WIDE);
    print_opcodes(&list, parts->table);
    fputs("\n#include \"rpn/population.cl\"\n", list.out);
    add_kernels(parts);
    fprintf(
        parts->summary,
        "Populations: an interpreter of %zu operations, %zu of them written out for every row.\n",
        list.count, count_up_to(&list, TIER_ANGULAR));
    return true;
}
