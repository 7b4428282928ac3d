/* Stores nodes, each distinct one once. */
#include "ir/graph.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, MAX_NODES = 1 << 28 };

ir_value ir_fail(ir_builder *b, const char *format, ...)
{
    if (!ir_failure(b)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(b->failure, sizeof b->failure, format, arguments);
        va_end(arguments);
    }
    return IR_NONE;
}

const char *ir_failure(const ir_builder *b)
{
    return b->failure[0] ? b->failure : NULL;
}

/* What makes a node equal to another, an input's source apart. The node itself keeps its operands
 * as they were written, for the printer. */
typedef struct {
    uint32_t operation, type;
    uint32_t words[MAX_OPERANDS];
} node_key;

static node_key key_of(const ir_node *node)
{
    node_key key = {node->operation, node->type, {0}};
    if (node->operation == OP_CONSTANT)
        memcpy(key.words, &node->constant, ir_types[node->type].bytes);
    else
        memcpy(key.words, node->operands, sizeof key.words);
    if (ir_operations[node->operation].commutes && key.words[0] > key.words[1]) {
        key.words[0] = node->operands[1];
        key.words[1] = node->operands[0];
    }
    return key;
}

/* FNV-1a. */
static uint64_t hash_bytes(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3u;
    return hash ^ (hash >> 32);
}

static uint64_t hash_key(const node_key *key)
{
    uint64_t hash = (uint64_t)key->operation << 32 | key->type;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        hash = (hash ^ key->words[i]) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

/* The entry that holds the node's equal, or the empty one where it belongs. In a large graph each
 * comparison misses the cache, so none is made for a node that is known to have no equal. */
static ir_value *find_entry(const ir_builder *b, const ir_node *node, bool has_no_equal)
{
    const node_key key = key_of(node);
    const size_t mask = 2 * (size_t)b->node_capacity - 1;
    size_t at = node->source ? hash_bytes(node->source, strlen(node->source)) : hash_key(&key);
    for (;; at++) {
        ir_value *entry = &b->table[at & mask];
        if (*entry == IR_NONE)
            return entry;
        if (has_no_equal)
            continue;
        const ir_node *other = &b->nodes[*entry];
        const node_key other_key = key_of(other);
        if (memcmp(&key, &other_key, sizeof key) == 0 &&
            (!node->source || strcmp(node->source, other->source) == 0))
            return entry;
    }
}

static bool reserve(ir_builder *b, uint32_t capacity)
{
    ir_node *nodes = reallocarray(b->nodes, capacity, sizeof *nodes);
    if (!nodes)
        return false;
    b->nodes = nodes;
    ir_value *table = calloc(2 * (size_t)capacity, sizeof *table);
    if (!table)
        return false;
    free(b->table);
    b->table = table;
    b->node_capacity = capacity;
    for (ir_value value = 1; value < b->node_count; value++)
        *find_entry(b, &nodes[value], true) = value;
    return true;
}

ir_builder *ir_create(void)
{
    ir_builder *b = calloc(1, sizeof *b);
    if (!b || !reserve(b, FIRST_CAPACITY)) {
        ir_destroy(b);
        return NULL;
    }
    b->nodes[b->node_count++] = (ir_node){0};
    return b;
}

void ir_destroy(ir_builder *b)
{
    if (!b)
        return;
    for (ir_value value = 1; value < b->node_count; value++) {
        free(b->nodes[value].source);
        free(b->nodes[value].name);
    }
    free(b->nodes);
    free(b->table);
    free(b);
}

ir_value ir_share(ir_builder *b, const ir_node *node)
{
    if (ir_failure(b))
        return IR_NONE;
    if (b->node_count == MAX_NODES)
        return ir_fail(b, "an expression graph holds at most %d nodes", MAX_NODES);
    if (b->node_count == b->node_capacity && !reserve(b, 2 * b->node_capacity))
        return ir_fail(b, IR_NO_MEMORY);
    bool uses_newest = false; /* as no other node can */
    for (int i = 0; i < MAX_OPERANDS; i++)
        uses_newest |= node->operands[i] == b->node_count - 1;
    ir_value *entry = find_entry(b, node, uses_newest);
    if (*entry == IR_NONE) {
        *entry = b->node_count++;
        b->nodes[*entry] = *node;
    }
    return *entry;
}

ir_value ir_constant(ir_builder *b, ir_type type, ir_scalar value)
{
    return ir_share(b, &(ir_node){.operation = OP_CONSTANT, .type = type, .constant = value});
}

ir_value ir_input(ir_builder *b, ir_type type, const char *source)
{
    const ir_node node = {
        .operation = OP_INPUT, .type = type, .column = b->input_count, .source = strdup(source)};
    if (!node.source)
        return ir_fail(b, IR_NO_MEMORY);
    const ir_value value = ir_share(b, &node);
    if (b->nodes[value].source == node.source)
        b->input_count++; /* NOLINT(clang-analyzer-unix.Malloc): the new node owns the copy */
    else
        free(node.source);
    return value;
}

ir_value ir_name(ir_builder *b, ir_value value, const char *format, ...)
{
    assert(value < b->node_count);
    if (value == IR_NONE || b->nodes[value].name)
        return value;
    char *name;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&name, format, arguments);
    va_end(arguments);
    if (length < 0)
        return ir_fail(b, IR_NO_MEMORY);
    b->nodes[value].name = name;
    return value;
}

ir_type ir_type_of(const ir_builder *b, ir_value value)
{
    assert(value != IR_NONE && value < b->node_count);
    return b->nodes[value].type;
}

bool ir_is_constant(const ir_builder *b, ir_value value, ir_scalar *constant)
{
    assert(value < b->node_count);
    if (value == IR_NONE || b->nodes[value].operation != OP_CONSTANT)
        return false;
    if (constant)
        *constant = b->nodes[value].constant;
    return true;
}
