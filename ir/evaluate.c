/* Evaluates a graph a block of rows at a time: one loop per operation, over scratch that stays in
 * the cache. A slot of scratch is reused once its value has had its last use. */
#include "ir/environment.h"
#include "ir/graph.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_BLOCK_ROWS = 8, MAX_BLOCK_ROWS = 512, SCRATCH_BYTES = 1 << 20 };

typedef struct {
    const ir_builder *b;
    const void *const *columns;
    ir_value *steps; /* the needed nodes, in order */
    size_t step_count;
    uint32_t *slots; /* by value */
    uint32_t slot_count;
    size_t block_rows;
    ir_scalar *scratch;
} plan;

static bool is_computed(const ir_node *node)
{
    return node->operands[0] != IR_NONE;
}

/* Inputs are read where they lie. Constants keep their slots, so that they are filled only once.
 * A result takes its slot before its operands give up theirs, as ir_apply requires. */
static void assign_slots(plan *p, uint32_t *uses, uint32_t *free_slots)
{
    const ir_node *nodes = p->b->nodes;
    size_t free_count = 0;
    for (ir_value value = 1; value < p->b->node_count; value++) {
        const ir_node *node = &nodes[value];
        if (!uses[value] || node->operation == OP_INPUT)
            continue;
        p->steps[p->step_count++] = value;
        p->slots[value] =
            is_computed(node) && free_count ? free_slots[--free_count] : p->slot_count++;
        for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++) {
            const ir_value operand = node->operands[i];
            if (--uses[operand] == 0 && is_computed(&nodes[operand]))
                free_slots[free_count++] = p->slots[operand];
        }
    }
}

static bool make_plan(plan *p, ir_value value, size_t rows)
{
    const size_t node_count = p->b->node_count;
    uint32_t *uses = ir_count_uses(p->b, &(ir_output){.value = value}, 1);
    uint32_t *free_slots = calloc(node_count, sizeof *free_slots);
    p->steps = calloc(node_count, sizeof *p->steps);
    p->slots = calloc(node_count, sizeof *p->slots);
    if (uses && free_slots && p->steps && p->slots) {
        assign_slots(p, uses, free_slots);
        const size_t row_bytes = (p->slot_count + (size_t)1) * sizeof(ir_scalar);
        p->block_rows = MAX_BLOCK_ROWS;
        while (p->block_rows > MIN_BLOCK_ROWS &&
               (p->block_rows * row_bytes > SCRATCH_BYTES || p->block_rows / 2 >= rows))
            p->block_rows /= 2;
        p->scratch = malloc(p->block_rows * row_bytes);
    }
    free(free_slots);
    free(uses);
    return p->scratch != NULL;
}

static void *slot_of(const plan *p, ir_value value)
{
    return p->scratch + p->slots[value] * p->block_rows;
}

static const void *block_of(const plan *p, ir_value value, size_t first_row)
{
    const ir_node *node = &p->b->nodes[value];
    if (node->operation != OP_INPUT)
        return slot_of(p, value);
    return (const char *)p->columns[node->column] + first_row * ir_types[node->type].bytes;
}

static void fill_constants(const plan *p)
{
    for (size_t step = 0; step < p->step_count; step++) {
        const ir_node *node = &p->b->nodes[p->steps[step]];
        if (is_computed(node))
            continue;
        char *slot = slot_of(p, p->steps[step]);
        const size_t bytes = ir_types[node->type].bytes;
        memcpy(slot, &node->constant, bytes);
        for (size_t filled = 1; filled < p->block_rows; filled *= 2)
            memcpy(slot + filled * bytes, slot, filled * bytes);
    }
}

static void run_block(const plan *p, size_t first_row, size_t rows)
{
    for (size_t step = 0; step < p->step_count; step++) {
        const ir_node *node = &p->b->nodes[p->steps[step]];
        if (!is_computed(node))
            continue;
        const void *operands[MAX_OPERANDS] = {NULL};
        for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++)
            operands[i] = block_of(p, node->operands[i], first_row);
        ir_apply(node->form, operands, rows, slot_of(p, p->steps[step]));
    }
}

static void run(const plan *p, ir_value value, size_t rows, char *results)
{
    const size_t bytes = ir_types[ir_type_of(p->b, value)].bytes;
    fill_constants(p);
    for (size_t first = 0; first < rows; first += p->block_rows) {
        const size_t count = rows - first < p->block_rows ? rows - first : p->block_rows;
        run_block(p, first, count);
        memmove(results + first * bytes, block_of(p, value, first), count * bytes);
    }
}

bool ir_evaluate(const ir_builder *b, ir_value value, const void *const *columns, size_t rows,
                 void *results)
{
    plan p = {.b = b, .columns = columns};
    ir_environment saved;
    const bool ready = make_plan(&p, value, rows) && ir_enter_default_environment(&saved);
    if (ready) {
        run(&p, value, rows, results);
        ir_leave_default_environment(&saved);
    }
    free(p.scratch);
    free(p.slots);
    free(p.steps);
    return ready;
}
