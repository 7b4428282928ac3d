/* Runs a warp. As on GPUs since Volta, diverged lanes can wait for each other. */
#include "tools/sim/ptx/warp.h"

#include <ctype.h>

/* What a poll costs of a slice, so that a warp that spins soon gives way. */
enum { INSTRUCTIONS_A_POLL = 64 };

static bool trap(ptx_warp *warp, const ptx_instruction *instruction)
{
    (void)instruction;
    return sim_fail(warp->wave, sim_lowest_lane(warp->active), SIM_FAULT_TRAP,
                    "the kernel trapped");
}

const ptx_row ptx_control_rows[] = {
    {"bra{,.uni}", "=l", .role = PTX_BRANCH},
    {"brx.idx", "=u,l", .role = PTX_BRANCH_BY_TABLE},
    {"call{,.uni}", "=", .role = PTX_CALL},
    {"ret", "=", .role = PTX_RETURN},
    {"exit", "=", .role = PTX_EXIT},
    {"trap", "=", .execute = trap},
    {"{bar,barrier}.sync", "=u", .role = PTX_BARRIER},
    {"barrier.sync.aligned", "=u", .role = PTX_BARRIER},
    {0},
};

/* Paths --------------------------------------------------------------------------------------- */

static void add_path(ptx_warp *warp, const ptx_block *block, uint32_t lanes)
{
    unsigned at = warp->path_count;
    while (at > 0 && warp->paths[at - 1].block->rank < block->rank)
        at--;
    if (at > 0 && warp->paths[at - 1].block == block) {
        warp->paths[at - 1].lanes |= lanes;
        warp->waiting &= ~warp->paths[at - 1].lanes;
        return;
    }
    for (unsigned i = warp->path_count++; i > at; i--)
        warp->paths[i] = warp->paths[i - 1];
    warp->paths[at] = (ptx_path){block, lanes};
}

static void follow_edge(ptx_warp *warp, const ptx_block *block, uint32_t edge, uint32_t lanes)
{
    if (lanes)
        add_path(warp, &warp->code->blocks[warp->code->edges[block->first_edge + edge]], lanes);
}

/* Removes the path of lowest rank that has one of `lanes`. There must be one. */
static ptx_path take_path(ptx_warp *warp, uint32_t lanes)
{
    unsigned at = --warp->path_count;
    while (!(warp->paths[at].lanes & lanes))
        at--;
    ptx_path taken = warp->paths[at];
    for (; at < warp->path_count; at++)
        warp->paths[at] = warp->paths[at + 1];
    return taken;
}

/* The lanes that must all be here before the block can start. */
static uint32_t lanes_needed(const ptx_warp *warp, const ptx_block *block)
{
    const ptx_instruction *first = &warp->code->instructions[block->first];
    if (block->ending == PTX_BARRIER)
        return (uint32_t)warp->wave->lanes;
    uint32_t needed = 0;
    if (first->form->row->role == PTX_COLLECTIVE)
        SIM_FOR_EACH_LANE(lane, warp->active)
            needed |= warp->slots[first->sources[first->source_count - 1]][lane];
    return needed & warp->alive;
}

static sim_wave_status fail_divergent(ptx_warp *warp)
{
    ptx_path stuck = take_path(warp, warp->alive);
    warp->active = stuck.lanes;
    warp->current = &warp->code->instructions[stuck.block->first];
    unsigned absent = sim_lowest_lane(lanes_needed(warp, stuck.block) & ~stuck.lanes);
    char where[64] = "has ended";
    for (const ptx_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->lanes >> absent & 1)
            snprintf(where, sizeof where, "waits at line %u",
                     warp->code->instructions[path->block->first].line);
    uint32_t id[3];
    sim_thread_id(warp->wave, absent, id);
    sim_fail(warp->wave, sim_lowest_lane(stuck.lanes), SIM_FAULT_BARRIER,
             "divergent %s: thread (%u, %u, %u) %s",
             stuck.block->ending == PTX_BARRIER ? "barrier" : "exchange", id[0], id[1], id[2],
             where);
    return SIM_WAVE_FAILED;
}

/* Blocks -------------------------------------------------------------------------------------- */

static bool run_instructions(ptx_warp *warp, const ptx_block *block)
{
    ptx_slot *slots = warp->slots;
    ptx_unwritten *unwritten = warp->unwritten;
    const ptx_unwritten active = ptx_both_words(warp->active);
    const ptx_directness needed = warp->active == warp->alive ? PTX_IF_CONVERGED : PTX_ALWAYS;
    const ptx_instruction *last = &warp->code->instructions[block->last];
    for (const ptx_instruction *in = &warp->code->instructions[block->first]; in < last; in++) {
        const uint32_t *from = in->sources;
        warp->current = in;
        if (in->directness >= needed &&
            !((unwritten[from[0]] | unwritten[from[1]] | unwritten[from[2]]) & active)) {
            unwritten[in->results[0]] = 0;
            in->compute(slots[in->results[0]], slots[from[0]], slots[from[1]], slots[from[2]],
                        warp);
        } else if (in->compute) {
            ptx_compute_carefully(warp, in);
        } else if (!in->form->row->execute(warp, in)) {
            return false;
        }
    }
    warp->current = last;
    return true;
}

static bool branch_by_table(ptx_warp *warp, const ptx_block *block)
{
    const uint32_t *indices = ptx_source(warp, 0);
    for (uint32_t left = warp->active; left;) {
        unsigned leader = sim_lowest_lane(left);
        if (indices[leader] >= block->edge_count)
            return sim_fail(warp->wave, leader, SIM_FAULT_INSTRUCTION,
                            "a branch to entry %u of a table of %u", indices[leader],
                            block->edge_count);
        uint32_t alike[PTX_LANES];
        PTX_EACH_LANE(lane)
            alike[lane] = indices[lane] == indices[leader];
        uint32_t lanes = ptx_true_lanes(alike) & left;
        follow_edge(warp, block, indices[leader], lanes);
        left &= ~lanes;
    }
    return true;
}

static sim_wave_status leave_block(ptx_warp *warp, const ptx_block *block)
{
    if (!sim_require_written(warp->wave, ptx_unwritten_source(warp, 0), "a branch"))
        return SIM_WAVE_FAILED;
    switch (block->ending) {
    case PTX_BRANCH_BY_TABLE:
        return branch_by_table(warp, block) ? SIM_WAVE_RUNNING : SIM_WAVE_FAILED;
    case PTX_BARRIER:
        follow_edge(warp, block, 0, warp->active);
        warp->wave->barrier = block->last;
        return SIM_WAVE_AT_BARRIER;
    case PTX_EXIT:
        warp->alive &= ~warp->active;
        warp->waiting = 0;
        return warp->alive ? SIM_WAVE_RUNNING : SIM_WAVE_ENDED;
    default: {
        uint32_t chosen = block->edge_count > 1 ? ptx_true_lanes(ptx_source(warp, 0)) : 0;
        follow_edge(warp, block, 0, warp->active & ~chosen);
        follow_edge(warp, block, 1, warp->active & chosen);
        return SIM_WAVE_RUNNING;
    }
    }
}

static sim_wave_status run(sim_wave *wave, unsigned slice)
{
    ptx_warp *warp = wave->state;
    /* Lanes that poll may be waiting for lanes of a higher rank, so each path gets its turn. */
    uint32_t favoured = warp->polls ? warp->paths[warp->turn++ % warp->path_count].lanes : 0;
    warp->polls = 0;
    while (wave->instructions + warp->polls * INSTRUCTIONS_A_POLL < slice) {
        uint32_t ready = warp->alive & ~warp->waiting;
        if (!ready)
            return fail_divergent(warp);
        ptx_path path = take_path(warp, ready & favoured ? ready & favoured : ready);
        warp->active = path.lanes;
        if (path.lanes != wave->lanes && (lanes_needed(warp, path.block) & ~path.lanes)) {
            add_path(warp, path.block, path.lanes);
            warp->waiting |= path.lanes;
            continue;
        }
        wave->instructions += path.block->written;
        wave->thread_instructions +=
            (uint64_t)path.block->written * (unsigned)__builtin_popcount(path.lanes);
        sim_wave_status status =
            run_instructions(warp, path.block) ? leave_block(warp, path.block) : SIM_WAVE_FAILED;
        if (status != SIM_WAVE_RUNNING)
            return status;
    }
    wave->running_lane = sim_lowest_lane(warp->active);
    return SIM_WAVE_RUNNING;
}

/* The machine --------------------------------------------------------------------------------- */

static void fill_preset(ptx_warp *warp, const ptx_preset *preset)
{
    void *values = warp->slots[preset->slot];
    const ptx_special *special = preset->special;
    uint64_t value = special ? special->read(warp->wave, 0, special->axis) : preset->value;
    if (preset->wide)
        PTX_EACH_LANE(lane)
            ((uint64_t *)values)[lane] = value;
    else if (special && !special->follows_group)
        PTX_EACH_LANE(lane)
            ((uint32_t *)values)[lane] = special->read(warp->wave, lane, special->axis);
    else
        PTX_EACH_LANE(lane)
            ((uint32_t *)values)[lane] = (uint32_t)value;
}

static void start(sim_wave *wave)
{
    ptx_warp *warp = wave->state;
    const ptx_code *code = wave->launch->kernel;
    if (!wave->reused)
        memset(warp, 0, wave->launch->wave_state_bytes);
    warp->wave = wave;
    warp->code = code;
    warp->current = code->instructions;
    warp->unwritten = (ptx_unwritten *)warp->slots[code->slot_count];
    warp->active = warp->alive = (uint32_t)wave->lanes;
    warp->polls = warp->turn = 0;
    add_path(warp, code->blocks, warp->alive);
    memset(warp->unwritten + code->preset_slots, UINT8_MAX,
           code->lasting_slots * sizeof(ptx_unwritten));
    for (const ptx_preset *p = code->presets; p < code->presets + code->preset_count; p++)
        if (!wave->reused || (p->special && p->special->follows_group))
            fill_preset(warp, p);
}

static void describe(const sim_wave *wave, char *text, size_t size)
{
    const ptx_instruction *in = ((const ptx_warp *)wave->state)->current;
    size_t used = (size_t)snprintf(text, size, "line %u: ", in->line);
    for (const char *c = in->text; *c && *c != ';' && used + 1 < size; c++)
        if (!isspace((unsigned char)*c))
            text[used++] = *c;
        else if (text[used - 1] != ' ')
            text[used++] = ' ';
    text[used] = '\0';
}

sim_launch ptx_launch(const ptx_kernel *kernel, const void *arguments,
                      uint32_t dynamic_shared_bytes)
{
    static const sim_machine machine = {PTX_LANES, false, start, run, describe};
    /* One slot more, since a computation may load a narrow source as wide and then not use it. */
    size_t slots = kernel->code->slot_count + 1;
    return (sim_launch){.machine = &machine,
                        .kernel_name = kernel->name,
                        .kernel = kernel->code,
                        .arguments = arguments,
                        .wave_state_bytes =
                            sizeof(ptx_warp) + slots * (sizeof(ptx_slot) + sizeof(ptx_unwritten)),
                        .local_bytes = kernel->shared_bytes + dynamic_shared_bytes,
                        .private_bytes = kernel->private_bytes};
}
