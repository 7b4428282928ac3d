/* Branches, calls, barriers, waits and modes. */
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/wave.h"

#include <inttypes.h>

/* `form` has a letter for each operand: a target or source of 64 bits (T, S), a source of 32 (s),
 * or the rest, which is read from the encoding (*). */
typedef struct {
    const char *name;
    amd_execute *execute;
    const char *form;
    unsigned condition; /* the register that a branch tests */
    bool if_set;
} control_row;

enum { INDEX_MODE_IN_ENCODING = 8 };

static sim_wave_status go_to(amd_wave *w, uint64_t address)
{
    w->next = amd_instruction_at(w->kernel->module, address);
    return amd_status(w->next ||
                      sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_INSTRUCTION,
                               "a jump to 0x%" PRIx64 ", where no instruction starts", address));
}

static sim_wave_status link_back(amd_wave *w, const amd_instruction *in)
{
    uint64_t after = w->kernel->module->base + in->address + in->size;
    return amd_status(amd_set_scalar(w, &in->target[0], after, 0));
}

static sim_wave_status branch(amd_wave *w, const amd_instruction *in)
{
    if (link_back(w, in) == SIM_WAVE_FAILED)
        return SIM_WAVE_FAILED;
    return go_to(w, (int64_t)in->address + in->size + (int64_t)in->immediate[0] * 4);
}

static sim_wave_status branch_if(amd_wave *w, const amd_instruction *in)
{
    const control_row *row = in->row;
    const amd_operand *condition = &in->source[0][0];
    bool set = amd_scalar(w, condition) & ~amd_scalar_unwritten(w, condition);
    if (!set && !amd_require_scalar(w, condition, "a branch condition"))
        return SIM_WAVE_FAILED;
    return set == row->if_set ? branch(w, in) : SIM_WAVE_RUNNING;
}

static sim_wave_status jump(amd_wave *w, const amd_instruction *in)
{
    uint64_t address = amd_scalar(w, &in->source[0][0]) - w->kernel->module->base;
    if (!amd_require_scalar(w, &in->source[0][0], "a jump") || link_back(w, in) == SIM_WAVE_FAILED)
        return SIM_WAVE_FAILED;
    return go_to(w, address);
}

static sim_wave_status wait_for_counts(amd_wave *w, const amd_instruction *in)
{
    unsigned counts = (uint16_t)in->immediate[0];
    unsigned memory = (counts & 0xf) | (counts >> 14) << 4, others = counts >> 8 & 0xf;
    amd_await(w, AMD_MEMORY_QUEUE, memory);
    amd_await(w, AMD_LOCAL_QUEUE, others);
    if (others == 0)
        amd_await(w, AMD_SCALAR_QUEUE, 0);
    return SIM_WAVE_RUNNING;
}

static sim_wave_status barrier(amd_wave *w, const amd_instruction *in)
{
    sim_lanes absent = w->wave->lanes & ~amd_exec(w);
    w->wave->barrier = in->address;
    if (!absent)
        return SIM_WAVE_AT_BARRIER;
    return amd_status(sim_fail(w->wave, sim_lowest_lane(absent), SIM_FAULT_BARRIER,
                               "divergent barrier: others of this thread's wave came without it"));
}

static sim_wave_status start_indexing(amd_wave *w, const amd_instruction *in)
{
    uint32_t mode = (uint32_t)in->immediate[0] >> INDEX_MODE_IN_ENCODING & 0xf;
    w->scalars[AMD_M0] = (amd_scalar(w, &in->source[0][0]) & 0xff) | mode << AMD_INDEX_MODE_IN_M0;
    w->unwritten[AMD_M0] = 0;
    w->indexing = true;
    return amd_status(amd_require_scalar(w, &in->source[0][0], "an index into registers"));
}

static sim_wave_status stop_indexing(amd_wave *w, const amd_instruction *in)
{
    (void)in;
    w->indexing = false;
    return SIM_WAVE_RUNNING;
}

static sim_wave_status give_way(amd_wave *w, const amd_instruction *in)
{
    (void)in;
    w->yields = true;
    return SIM_WAVE_RUNNING;
}

static sim_wave_status trap(amd_wave *w, const amd_instruction *in)
{
    (void)in;
    return amd_status(sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_TRAP, "the kernel trapped"));
}

static sim_wave_status end(amd_wave *w, const amd_instruction *in)
{
    (void)w, (void)in;
    return SIM_WAVE_ENDED;
}

static sim_wave_status do_nothing(amd_wave *w, const amd_instruction *in)
{
    (void)w, (void)in;
    return SIM_WAVE_RUNNING;
}

static const control_row rows[] = {
    {"s_waitcnt", wait_for_counts, "*", 0, false},
    {"s_nop", do_nothing, "*", 0, false},
    {"s_cbranch_execz", branch_if, "*", AMD_EXEC, false},
    {"s_cbranch_execnz", branch_if, "*", AMD_EXEC, true},
    {"s_cbranch_vccz", branch_if, "*", AMD_VCC, false},
    {"s_cbranch_vccnz", branch_if, "*", AMD_VCC, true},
    {"s_cbranch_scc0", branch_if, "*", AMD_SCC, false},
    {"s_cbranch_scc1", branch_if, "*", AMD_SCC, true},
    {"s_branch", branch, "*", 0, false},
    {"s_call_b64", branch, "T*", 0, false},
    {"s_getpc_b64", link_back, "T", 0, false},
    {"s_setpc_b64", jump, "S", 0, false},
    {"s_swappc_b64", jump, "TS", 0, false},
    {"s_barrier", barrier, "", 0, false},
    {"s_endpgm", end, "", 0, false},
    {"s_trap", trap, "*", 0, false},
    {"s_sleep", give_way, "*", 0, false},
    {"s_setprio", do_nothing, "*", 0, false},
    {"s_dcache_inv", do_nothing, "", 0, false},
    {"s_set_gpr_idx_on", start_indexing, "s*", 0, false},
    {"s_set_gpr_idx_off", stop_indexing, "", 0, false},
};

bool amd_decode_control(amd_line *line, amd_instruction *in)
{
    const control_row *row = AMD_FIND_ROW(rows, line->mnemonic);
    if (!row)
        return false;
    in->row = row;
    in->execute = row->execute;
    in->immediate[0] = (int16_t)line->encoding;
    if (row->condition)
        in->source[0][0] =
            amd_register(row->condition, row->condition == AMD_SCC ? AMD_U32 : AMD_U64);
    for (const char *letter = row->form; *letter; letter++) {
        if (*letter == '*')
            amd_take_rest(line);
        else if (*letter == 'T')
            in->target[0] = amd_take_registers(line, AMD_U64, false);
        else
            in->source[0][0] = amd_take_scalar(line, *letter == 'S' ? AMD_U64 : AMD_U32);
    }
    return true;
}
