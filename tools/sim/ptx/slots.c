/* Gives registers their slots. PTX has a register for nearly every instruction, and most live
 * within one block. Those share a few slots, which stay in the host's cache. A warp changes lanes
 * only between blocks, so their inactive lanes hold nothing of worth either. */
#include "tools/sim/ptx/code.h"

typedef struct {
    const ptx_block *block;      /* where it is first mentioned, or NULL */
    const ptx_instruction *last; /* to mention it */
    bool lasting;                /* it may be read in a block that did not write it */
    bool placed;
    uint32_t slot;
} life;

typedef struct {
    ptx_code *code;
    const ptx_register *registers;
    life *lives;
    struct {
        uint32_t *slots;
        size_t count;
    } spare[2]; /* of narrow and of wide registers */
} allocator;

static void mention(life *l, const ptx_block *block, const ptx_instruction *in, bool reads)
{
    l->lasting |= l->block ? l->block != block : reads;
    l->block = block;
    l->last = in;
}

static void find_lives(const ptx_code *code, life *lives)
{
    for (const ptx_block *block = code->blocks; block < code->blocks + code->block_count; block++) {
        for (uint32_t i = block->first; i <= block->last; i++) {
            const ptx_instruction *in = &code->instructions[i];
            for (unsigned k = 0; k < in->source_count; k++)
                mention(&lives[in->sources[k]], block, in, true);
            for (unsigned k = 0; k < in->result_count; k++)
                mention(&lives[in->results[k]], block, in, false);
        }
    }
}

static bool is_wide(const allocator *a, uint32_t number)
{
    return a->registers[number].bits == 64;
}

static void place(allocator *a, uint32_t number)
{
    life *l = &a->lives[number];
    bool wide = is_wide(a, number);
    if (l->placed)
        return;
    l->placed = true;
    if (a->spare[wide].count > 0) {
        l->slot = a->spare[wide].slots[--a->spare[wide].count];
    } else {
        l->slot = a->code->slot_count;
        a->code->slot_count += 1 + wide;
    }
}

static uint32_t slot_of(allocator *a, const ptx_instruction *in, uint32_t number)
{
    life *l = &a->lives[number];
    if (!l->lasting && l->last == in) {
        bool wide = is_wide(a, number);
        a->spare[wide].slots[a->spare[wide].count++] = l->slot;
        l->last = NULL;
    }
    return l->slot;
}

static ptx_directness directness(const allocator *a, const ptx_instruction *in)
{
    if (!in->compute || in->result_count != 1 || in->source_count > 3)
        return PTX_NEVER;
    for (unsigned k = 0; k < in->source_count; k++)
        if (in->sources[k] == in->results[0])
            return PTX_NEVER;
    return a->lives[in->results[0]].lasting ? PTX_IF_CONVERGED : PTX_ALWAYS;
}

/* Results are placed before sources are given up, so that the two never share a slot. */
static void assign(allocator *a, ptx_instruction *in)
{
    in->directness = (uint8_t)directness(a, in);
    for (unsigned k = 0; k < in->result_count; k++) {
        place(a, in->results[k]);
        in->wide_results |= (uint8_t)(is_wide(a, in->results[k]) << k);
    }
    for (unsigned k = 0; k < in->result_count; k++)
        in->results[k] = slot_of(a, in, in->results[k]);
    for (unsigned k = 0; k < in->source_count; k++)
        in->sources[k] = slot_of(a, in, in->sources[k]);
}

void ptx_assign_slots(job *scratch, ptx_code *code, const ptx_register *registers, size_t count)
{
    allocator a = {
        code,
        registers,
        JOB_NEW(scratch, life, count),
        {{JOB_NEW(scratch, uint32_t, count), 0}, {JOB_NEW(scratch, uint32_t, count), 0}}};
    find_lives(code, a.lives);
    for (ptx_preset *preset = code->presets; preset < code->presets + code->preset_count;
         preset++) {
        place(&a, preset->slot);
        preset->slot = a.lives[preset->slot].slot;
    }
    code->preset_slots = code->slot_count;
    for (uint32_t number = 0; number < count; number++)
        if (a.lives[number].lasting)
            place(&a, number);
    code->lasting_slots = code->slot_count - code->preset_slots;
    for (size_t i = 0; i < code->instruction_count; i++)
        assign(&a, &code->instructions[i]);
}
