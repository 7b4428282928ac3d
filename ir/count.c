/* Finds what the outputs need, and counts it. */
#include "ir/graph.h"

#include <assert.h>
#include <stdlib.h>

uint32_t *ir_count_uses(const ir_builder *b, const ir_output *outputs, size_t output_count)
{
    uint32_t *uses = ir_failure(b) ? NULL : calloc(b->node_count, sizeof *uses);
    if (!uses)
        return NULL;
    for (size_t i = 0; i < output_count; i++) {
        assert(outputs[i].value < b->node_count);
        uses[outputs[i].value]++;
    }
    if (uses[IR_NONE]) {
        free(uses);
        return NULL;
    }
    for (ir_value value = b->node_count - 1; value != IR_NONE; value--) {
        const ir_value *operands = b->nodes[value].operands;
        for (int i = 0; uses[value] && i < MAX_OPERANDS && operands[i]; i++)
            uses[operands[i]]++;
    }
    return uses;
}

bool ir_count(const ir_builder *b, const ir_output *outputs, size_t output_count, ir_counts *counts)
{
    uint32_t *uses = ir_count_uses(b, outputs, output_count);
    if (!uses)
        return false;
    size_t totals[COST_COUNT] = {0};
    for (ir_value value = 1; value < b->node_count; value++)
        totals[ir_operations[b->nodes[value].operation].cost] += uses[value] != 0;
    free(uses);
    *counts = (ir_counts){
        .additions = totals[COST_ADDITION],
        .multiplications = totals[COST_MULTIPLICATION],
        .fmas = totals[COST_FMA],
        .divisions = totals[COST_DIVISION],
        .calls = totals[COST_CALL],
        .others = totals[COST_OTHER],
    };
    return true;
}
