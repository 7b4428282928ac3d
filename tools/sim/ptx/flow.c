/* Ranks blocks so that each comes after all that lead to it, back edges apart, and a loop's exits
 * come after the whole loop. Lanes that leave a loop or an arm of a branch early then wait for the
 * others. Any order gives the same results; this one keeps warps full. */
#include "tools/sim/ptx/code.h"

typedef struct link {
    uint32_t block;
    struct link *next;
} link;

typedef struct {
    enum { UNSEEN, OPEN, CLOSED } state;
    uint32_t edges_seen;
    uint32_t unranked_entries; /* forward edges from blocks that have no rank yet */
    link *entries, *latches;   /* where its forward edges and its back edges come from */
    uint32_t loop_depth;
    const void *last_loop; /* the header of the last loop that counted it */
} node;

typedef struct {
    job *scratch;
    ptx_code *code;
    node *nodes;
    bool *back_edges;
    uint32_t *stack; /* with room for every block */
} graph;

static void search(graph *g)
{
    link *links = JOB_NEW(g->scratch, link, g->code->edge_count);
    size_t depth = 1;
    g->nodes[0].state = OPEN;
    while (depth > 0) {
        uint32_t from = g->stack[depth - 1];
        const ptx_block *block = &g->code->blocks[from];
        if (g->nodes[from].edges_seen == block->edge_count) {
            g->nodes[from].state = CLOSED;
            depth--;
            continue;
        }
        uint32_t edge = block->first_edge + g->nodes[from].edges_seen++;
        node *to = &g->nodes[g->code->edges[edge]];
        g->back_edges[edge] = to->state == OPEN;
        to->unranked_entries += to->state != OPEN;
        link **list = to->state == OPEN ? &to->latches : &to->entries;
        links[edge] = (link){from, *list};
        *list = &links[edge];
        if (to->state == UNSEEN) {
            to->state = OPEN;
            g->stack[depth++] = g->code->edges[edge];
        }
    }
}

static size_t add_to_loop(graph *g, const node *header, const link *blocks, size_t pending)
{
    for (; blocks; blocks = blocks->next) {
        node *n = &g->nodes[blocks->block];
        if (n->last_loop != header) {
            n->last_loop = header;
            n->loop_depth++;
            g->stack[pending++] = blocks->block;
        }
    }
    return pending;
}

static void mark_loop(graph *g, node *header)
{
    header->last_loop = header;
    header->loop_depth++;
    for (size_t pending = add_to_loop(g, header, header->latches, 0); pending > 0;) {
        const node *n = &g->nodes[g->stack[--pending]];
        pending = add_to_loop(g, header, n->entries, pending);
        pending = add_to_loop(g, header, n->latches, pending);
    }
}

void ptx_rank_blocks(job *scratch, ptx_code *code)
{
    graph g = {scratch, code, JOB_NEW(scratch, node, code->block_count),
               JOB_NEW(scratch, bool, code->edge_count),
               JOB_NEW(scratch, uint32_t, code->block_count)};
    search(&g);
    for (node *n = g.nodes; n < g.nodes + code->block_count; n++)
        if (n->latches)
            mark_loop(&g, n);

    /* The stack now holds the blocks that are ready, with those in the deepest loop on top. */
    g.stack[0] = 0;
    for (uint32_t rank = 0, ready = 1; ready > 0; rank++) {
        ptx_block *block = &code->blocks[g.stack[--ready]];
        block->rank = rank;
        for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++) {
            node *next = &g.nodes[code->edges[e]];
            if (g.back_edges[e] || --next->unranked_entries > 0)
                continue;
            uint32_t at = ready++;
            for (; at > 0 && g.nodes[g.stack[at - 1]].loop_depth > next->loop_depth; at--)
                g.stack[at] = g.stack[at - 1];
            g.stack[at] = code->edges[e];
        }
    }
}
