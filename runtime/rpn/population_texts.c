/* Programs as text. They are checked here, where an error can be given its place in the text, and
 * kept end to end, so that one long program does not make the others long. */
#include "ir/opcodes/program.h"
#include "runtime/rpn/bundle.h"
#include "runtime/rpn/population.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Memory that grows at its end. */
typedef struct {
    void *items;
    size_t count, room;
} list;

struct kgen_rpn_texts {
    rpn_table *table;
    rpn_names *names;
    rpn_program parsed;
    size_t column_count;
    bool *is_read;
    rpn_result *variables;          /* for check_stack() */
    list tokens, constants, starts; /* of uint16_t, float, and pairs of uint32_t */
    size_t most_tokens, most_constants;
};

enum { START_BYTES = 2 * sizeof(uint32_t) };

static bool make_room(list *l, size_t more, size_t item_size)
{
    if (l->items && l->count + more <= l->room)
        return true;
    size_t room = 2 * (l->count + more) + 1;
    void *items = realloc(l->items, room * item_size);
    if (items)
        *l = (list){items, l->count, room};
    return items;
}

static void mark_start(kgen_rpn_texts *t)
{
    uint32_t *start = (uint32_t *)t->starts.items + 2 * t->starts.count++;
    start[0] = (uint32_t)t->tokens.count;
    start[1] = (uint32_t)t->constants.count;
}

static kgen_status prepare(kgen_rpn_texts *t, const kgen_bundle *bundle, const char *const *names,
                           kgen_error *error)
{
    if (t->column_count > KGEN_RPN_MOST_COLUMNS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "programs may name %d columns, not %zu",
                         KGEN_RPN_MOST_COLUMNS, t->column_count);
    TRY(rpn_bundle_table(bundle, &t->table, error));
    t->names = rpn_names_create(false);
    t->is_read = calloc(t->column_count + 1, sizeof *t->is_read);
    t->variables = calloc(t->column_count + 1, sizeof *t->variables);
    if (!t->names || !t->is_read || !t->variables || !make_room(&t->starts, 1, START_BYTES))
        return population_no_memory(error);
    for (size_t c = 0; c < t->column_count; c++)
        if (!rpn_names_add(t->names, names[c]))
            return population_no_memory(error);
    mark_start(t);
    return KGEN_OK;
}

kgen_status kgen_rpn_texts_create(const kgen_bundle *bundle, const char *const *names,
                                  size_t column_count, kgen_rpn_texts **texts, kgen_error *error)
{
    *texts = calloc(1, sizeof **texts);
    if (!*texts)
        return population_no_memory(error);
    (*texts)->column_count = column_count;
    kgen_status status = prepare(*texts, bundle, names, error);
    if (status != KGEN_OK) {
        kgen_rpn_texts_destroy(*texts);
        *texts = NULL;
    }
    return status;
}

void kgen_rpn_texts_destroy(kgen_rpn_texts *texts)
{
    if (!texts)
        return;
    rpn_table_destroy(texts->table);
    rpn_names_destroy(texts->names);
    rpn_program_free(&texts->parsed);
    free(texts->is_read);
    free(texts->variables);
    free(texts->tokens.items);
    free(texts->constants.items);
    free(texts->starts.items);
    free(texts);
}

static size_t constants_in(const rpn_token *token)
{
    if (token->kind == RPN_TOKEN_VECTOR)
        return RPN_LANES;
    return token->kind == RPN_TOKEN_NUMBER || token->kind == RPN_TOKEN_CONSTANT;
}

static bool check_size(const rpn_program *program, ir_syntax_error *fault)
{
    size_t constants = 0;
    for (size_t i = 0; i < program->count; i++) {
        constants += constants_in(&program->tokens[i]);
        if (i == KGEN_RPN_MOST_TOKENS || constants > KGEN_RPN_MOST_TOKENS) {
            *fault = (ir_syntax_error){.offset = program->tokens[i].offset,
                                       .remedy = "list it under `programs` in a spec instead"};
            snprintf(fault->cause, sizeof fault->cause,
                     "a program of a population may have %d operations, names and numbers",
                     KGEN_RPN_MOST_TOKENS);
            return false;
        }
    }
    return true;
}

/* The device settles a slot as it translates, when it knows only the numbers that are written. */
static bool check_slots(const rpn_table *table, const rpn_program *program, ir_syntax_error *fault)
{
    for (size_t i = 1; i < program->count; i++) {
        const rpn_token *token = &program->tokens[i];
        if (token->kind != RPN_TOKEN_OPCODE || constants_in(token - 1) == 1)
            continue;
        rpn_kind kind = rpn_table_at(table, token->index)->kind;
        if (kind == RPN_STORE || kind == RPN_RECALL) {
            *fault = (ir_syntax_error){.offset = token->offset,
                                       .cause = "the slot's number must stand just before this"};
            return false;
        }
    }
    return true;
}

/* Depths and types are checked by building the program, with one input for every column. */
static bool check_stack(kgen_rpn_texts *t, ir_syntax_error *fault)
{
    ir_builder *b = ir_create();
    if (!b) {
        *fault = (ir_syntax_error){.cause = IR_NO_MEMORY};
        return false;
    }
    const rpn_result column = {.value.lanes = {ir_input(b, IR_F32, "column")}};
    for (size_t i = 0; i < t->parsed.count; i++)
        if (t->parsed.tokens[i].kind == RPN_TOKEN_VARIABLE)
            t->variables[t->parsed.tokens[i].index] = column;
    rpn_result result;
    bool is_sound = rpn_build(b, t->table, &t->parsed, t->variables, &result, fault);
    ir_destroy(b);
    if (!is_sound || result.value.type == RPN_SCALAR)
        return is_sound;
    *fault = (ir_syntax_error){.offset = t->parsed.tokens[t->parsed.count - 1].offset,
                               .cause = "a program of a population must give a scalar",
                               .remedy = "take the vector's length, or one of its lanes"};
    return false;
}

static bool parse(kgen_rpn_texts *t, const char *text, ir_syntax_error *fault)
{
    size_t skipped = strspn(text, " \t");
    bool is_postfix = strncasecmp(text + skipped, RPN_MARK, strlen(RPN_MARK)) == 0;
    skipped = is_postfix ? skipped + strlen(RPN_MARK) : 0;
    bool is_sound = rpn_parse(t->table, t->names, is_postfix ? RPN_POSTFIX : RPN_INFIX,
                              text + skipped, &t->parsed, fault) &&
                    check_size(&t->parsed, fault) && check_stack(t, fault) &&
                    check_slots(t->table, &t->parsed, fault);
    fault->offset += skipped;
    return is_sound;
}

static void append_token(kgen_rpn_texts *t, const rpn_token *token)
{
    size_t constants = constants_in(token);
    uint32_t code = constants == 1 ? KGEN_RPN_TOKEN_CONSTANT : KGEN_RPN_TOKEN_VECTOR;
    if (token->kind == RPN_TOKEN_VARIABLE) {
        code = KGEN_RPN_TOKEN_COLUMN + token->index;
        t->is_read[token->index] = true;
    } else if (token->kind == RPN_TOKEN_OPCODE) {
        code = (uint32_t)rpn_table_at(t->table, token->index)->entry.code;
    }
    ((uint16_t *)t->tokens.items)[t->tokens.count++] = (uint16_t)code;
    memcpy((float *)t->constants.items + t->constants.count, token->value,
           constants * sizeof(float));
    t->constants.count += constants;
}

kgen_status kgen_rpn_texts_add(kgen_rpn_texts *texts, const char *text, kgen_rpn_text_fault *fault,
                               kgen_error *error)
{
    kgen_rpn_texts *t = texts;
    ir_syntax_error syntax = {0};
    bool is_sound = parse(t, text, &syntax);
    size_t count = is_sound ? t->parsed.count : 1, first_constant = t->constants.count;
    if ((!is_sound && ir_lacked_memory(&syntax)) || t->tokens.count + first_constant > INT32_MAX ||
        !make_room(&t->tokens, count, sizeof(uint16_t)) ||
        !make_room(&t->constants, RPN_LANES * count, sizeof(float)) ||
        !make_room(&t->starts, 1, START_BYTES))
        return population_no_memory(error);

    for (size_t i = 0; is_sound && i < count; i++)
        append_token(t, &t->parsed.tokens[i]);
    if (!is_sound)
        ((uint16_t *)t->tokens.items)[t->tokens.count++] = POPULATION_TOKEN_UNREADABLE;
    mark_start(t);
    t->most_tokens = greatest(t->most_tokens, count);
    t->most_constants = greatest(t->most_constants, t->constants.count - first_constant);
    if (fault)
        *fault = (kgen_rpn_text_fault){.found = !is_sound};
    if (fault && !is_sound) {
        fault->offset = syntax.offset;
        snprintf(fault->cause, sizeof fault->cause, "%s", syntax.cause);
        snprintf(fault->remedy, sizeof fault->remedy, "%s", syntax.remedy);
    }
    return KGEN_OK;
}

bool kgen_rpn_texts_read_column(const kgen_rpn_texts *texts, size_t column)
{
    return column < texts->column_count && texts->is_read[column];
}

const float *kgen_rpn_texts_constants(const kgen_rpn_texts *texts, size_t program, size_t *count)
{
    *count = 0;
    if (program >= texts->starts.count - 1)
        return NULL;
    const uint32_t *start = (const uint32_t *)texts->starts.items + 2 * program;
    *count = start[3] - start[1];
    return (const float *)texts->constants.items + start[1];
}

kgen_status kgen_rpn_population_set_texts(kgen_rpn_population *population,
                                          const kgen_rpn_texts *texts, kgen_error *error)
{
    kgen_rpn_programs programs = {.count = texts->starts.count - 1,
                                  .order = KGEN_RPN_POSTFIX,
                                  .column_count = texts->column_count,
                                  .tokens_each = texts->most_tokens,
                                  .tokens.host = texts->tokens.items,
                                  .constants_each = texts->most_constants,
                                  .constants.host = texts->constants.items};
    ragged_layout layout = {texts->starts.items, texts->tokens.count, texts->constants.count};
    return population_translate(population, &programs, &layout, error);
}
