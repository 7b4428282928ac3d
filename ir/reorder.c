/* Orders a graph so that few values are live at once: depth first, and the neediest operand first.
 *
 * A long chain of minima, or of maxima, is how a union of shapes is written. Our min and max are
 * associative and commutative in every bit, so the chain may take its terms in any order, and terms
 * that share values are taken together. */
#include "ir/copy.h"
#include "ir/graph.h"

#include <stdlib.h>

enum {
    LEAST_TERMS = 8,
    MOST_NESTED_CHAINS = 16,
    /* Choosing takes time with the square of the terms. Once it has looked at this many nodes, the
     * rest are taken as they were written. */
    MOST_VISITS = 20000000
};

typedef struct {
    uint32_t need;    /* Sethi and Ullman's number: its registers, if nothing were shared */
    uint32_t terms;   /* of the chain that it ends; 1 if it ends none */
    uint32_t pending; /* its uses that are not yet built */
    uint32_t tried;   /* of those, the uses by the term that is being tried */
} node_state;

typedef struct {
    ir_builder *b;
    const ir_node *nodes;
    const uint32_t *uses;
    node_state *states;
    ir_value *copies;
    /* A path may be as long as the graph, so no step recurses along one. Paths, and lists of terms,
     * that are open at once are stacked in these two. */
    ir_value *path, *terms;
    ir_value *touched;
    size_t visits;
    int nesting;
} orderer;

static bool is_link(const orderer *o, ir_value chain, ir_value operand)
{
    return o->nodes[operand].operation == o->nodes[chain].operation && o->uses[operand] == 1;
}

static void measure(orderer *o, ir_value value)
{
    const ir_node *node = &o->nodes[value];
    const bool chains = node->operation == OP_MIN || node->operation == OP_MAX;
    uint32_t most = node->operation != OP_CONSTANT, ties = 0, terms = !chains;
    for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++) {
        const node_state *operand = &o->states[node->operands[i]];
        ties = operand->need > most ? 1 : ties + (operand->need == most);
        most = operand->need > most ? operand->need : most;
        if (chains)
            terms += is_link(o, value, node->operands[i]) ? operand->terms : 1;
    }
    o->states[value] = (node_state){ties ? most + ties - 1 : most, terms, o->uses[value], 0};
}

/* Lists the terms from left to right. The links that are still to be opened wait at the far end. */
static void list_terms(const orderer *o, ir_value chain, ir_value *terms, size_t count)
{
    size_t waiting = count - 1;
    terms[waiting] = chain;
    for (size_t listed = 0; listed < count;) {
        const ir_value value = terms[waiting++];
        if (value != chain && !is_link(o, chain, value)) {
            terms[listed++] = value;
            continue;
        }
        terms[--waiting] = o->nodes[value].operands[1];
        terms[--waiting] = o->nodes[value].operands[0];
    }
}

/* How far the term would bring live values towards their last use, for each that it would add. */
static double try_term(orderer *o, ir_value term)
{
    size_t count = 0;
    o->touched[count++] = term;
    o->states[term].tried = 1;
    for (size_t next = 0; next < count; next++) {
        const ir_node *node = &o->nodes[o->touched[next]];
        for (int i = 0; !o->copies[o->touched[next]] && i < MAX_OPERANDS && node->operands[i]; i++)
            if (o->states[node->operands[i]].tried++ == 0)
                o->touched[count++] = node->operands[i];
    }
    o->visits += count;
    double progress = 0, added = 0;
    for (size_t i = 0; i < count; i++) {
        node_state *state = &o->states[o->touched[i]];
        if (state->need && o->copies[o->touched[i]])
            progress += (double)state->tried / state->pending;
        else if (state->need)
            added += state->pending > state->tried;
        state->tried = 0;
    }
    return progress / (added + 1);
}

static void bring_best_forward(orderer *o, ir_value *terms, size_t count)
{
    size_t best = 0;
    double best_score = -1;
    for (size_t i = 0; i < count && o->visits < MOST_VISITS; i++) {
        const double score = try_term(o, terms[i]);
        if (score > best_score)
            best = i, best_score = score;
    }
    const ir_value chosen = terms[best];
    for (; best > 0; best--)
        terms[best] = terms[best - 1];
    terms[0] = chosen;
}

static void build_value(orderer *o, ir_value root);

static ir_value build_chain(orderer *o, ir_value chain)
{
    const size_t count = o->states[chain].terms;
    ir_value *terms = o->terms, result = IR_NONE;
    list_terms(o, chain, terms, count);
    o->terms += count;
    o->nesting++;
    for (size_t i = 0; i < count; i++) {
        bring_best_forward(o, terms + i, count - i);
        build_value(o, terms[i]);
        o->states[terms[i]].pending--;
        const ir_value term = o->copies[terms[i]];
        result = i ? ir_build(o->b, o->nodes[chain].operation, result, term, IR_NONE) : term;
    }
    o->nesting--;
    o->terms = terms;
    return result;
}

static ir_value neediest_unbuilt(const orderer *o, const ir_node *node)
{
    ir_value best = IR_NONE;
    for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++) {
        const ir_value operand = node->operands[i];
        if (!o->copies[operand] && (!best || o->states[operand].need > o->states[best].need))
            best = operand;
    }
    return best;
}

static void build_value(orderer *o, ir_value root)
{
    const ir_value *bottom = o->path;
    if (!o->copies[root])
        *o->path++ = root;
    while (o->path > bottom && !ir_failure(o->b)) {
        const ir_value value = o->path[-1];
        const ir_node *node = &o->nodes[value];
        const ir_value next = neediest_unbuilt(o, node);
        if (o->states[value].terms >= LEAST_TERMS && o->nesting < MOST_NESTED_CHAINS) {
            o->copies[value] = build_chain(o, value);
        } else if (next) {
            *o->path++ = next;
            continue;
        } else {
            o->copies[value] = ir_copy_node(o->b, node, o->copies);
            for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++)
                o->states[node->operands[i]].pending--;
        }
        o->path--;
    }
}

ir_builder *ir_reorder(const ir_builder *from, ir_output *outputs, size_t output_count)
{
    const size_t count = from->node_count;
    uint32_t *uses = ir_count_uses(from, outputs, output_count);
    ir_value *lists = calloc(5 * count, sizeof *lists);
    orderer o = {ir_create(), from->nodes, uses, .states = calloc(count, sizeof(node_state))};
    const bool ready = uses && lists && o.b && o.states;
    if (ready) {
        o.copies = lists, o.path = lists + count, o.touched = lists + 2 * count;
        o.terms = lists + 3 * count; /* a link has two operands, and both may be terms */
        for (ir_value value = 1; value < count; value++)
            measure(&o, value);
    }
    for (size_t i = 0; ready && i < output_count; i++) {
        build_value(&o, outputs[i].value);
        o.states[outputs[i].value].pending--;
        outputs[i].value = o.copies[outputs[i].value];
    }
    free(o.states);
    free(lists);
    free(uses);
    if (ready && !ir_failure(o.b))
        return o.b;
    ir_destroy(o.b);
    return NULL;
}
