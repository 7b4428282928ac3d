/* A wave's first state, as "Initial Kernel Execution State" in LLVM's AMDGPU guide gives it, and
 * the loop that runs it. */
#include "tools/sim/amdgcn/wave.h"

enum { ITEM_ID_BITS = 10, INDEX_BITS = 8 };

static unsigned accumulator_count(const hsaco_descriptor *d)
{
    return d->vector_registers > d->first_accumulator ? d->vector_registers - d->first_accumulator
                                                      : 0;
}

/* One past the wave's highest register. A descriptor may grant more than an operand can name. */
static unsigned register_end(const hsaco_descriptor *d)
{
    unsigned end = accumulator_count(d) ? AMD_ACCUMULATOR + accumulator_count(d)
                                        : AMD_VECTOR + d->first_accumulator;
    return end < AMD_REGISTERS ? end : AMD_REGISTERS;
}

size_t amd_wave_bytes(const amd_kernel *kernel)
{
    size_t rows = register_end(&kernel->info->descriptor) - AMD_VECTOR;
    return sizeof(amd_wave) + 2 * rows * sizeof(amd_words);
}

static void give(amd_wave *w, unsigned number, uint32_t value)
{
    w->scalars[number] = value;
    w->unwritten[number] = 0;
}

static void give_scalars(amd_wave *w, const hsaco_descriptor *d)
{
    const sim_wave *wave = w->wave;
    /* What is not simulated, such as the queue, stays unwritten. */
    const uint64_t user_values[HSACO_USER_KINDS] = {
        [HSACO_USER_DISPATCH_POINTER] = w->kernel->module->packet_address,
        [HSACO_USER_ARGUMENT_POINTER] = w->kernel->argument_address,
        [HSACO_USER_SEGMENT_SIZE] = wave->launch->private_bytes,
    };
    unsigned next = 0;
    for (int kind = 0; kind < HSACO_USER_KINDS; kind++)
        for (unsigned i = 0; i < d->user_value_registers[kind]; i++, next++)
            if (user_values[kind] && i < 2 && next < d->user_registers)
                give(w, next, (uint32_t)(user_values[kind] >> 32 * i));
    for (unsigned i = 0; i < d->preload_count && next < d->user_registers; i++, next++) {
        uint32_t word;
        sim_report why;
        uint64_t address = w->kernel->argument_address + (d->preload_first + i) * sizeof word;
        if (sim_memory_read(w->kernel->module->memory, &word, address, sizeof word, &why))
            give(w, next, word);
    }
    next = d->user_registers;
    for (int axis = 0; axis < 3; axis++)
        if (d->group_id[axis])
            give(w, next++, wave->group_id[axis]);
    give(w, AMD_EXEC, (uint32_t)wave->lanes);
    give(w, AMD_EXEC + 1, (uint32_t)(wave->lanes >> 32));
    give(w, AMD_CONSTANT, 0);
    give(w, AMD_CONSTANT + 1, 0);
}

static void give_item_ids(amd_wave *w, const hsaco_descriptor *d)
{
    const uint32_t *size = w->wave->launch->group_size;
    uint32_t kept = (UINT64_C(1) << ITEM_ID_BITS * d->item_id_dimensions) - 1;
    uint32_t id[3];
    sim_thread_id(w->wave, 0, id);
    AMD_EACH_LANE(lane) {
        w->vectors[0][lane] = (id[0] | id[1] << ITEM_ID_BITS | id[2] << 2 * ITEM_ID_BITS) & kept;
        for (int axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    w->unwritten[AMD_VECTOR] = ~w->wave->lanes;
}

static void start(sim_wave *wave)
{
    amd_wave *w = wave->state;
    const amd_kernel *kernel = wave->launch->kernel;
    const hsaco_descriptor *d = &kernel->info->descriptor;
    unsigned end = register_end(d);
    if (!wave->reused) {
        memset(w, 0, sizeof *w + (end - AMD_VECTOR) * sizeof(amd_words));
        w->kernel = kernel;
        w->scalar_count = d->scalar_registers;
        w->vector_count = d->first_accumulator;
        w->accumulator_count = accumulator_count(d);
        w->unwritten_bits = w->vectors + (end - AMD_VECTOR);
    }
    w->wave = wave;
    w->current = w->next = amd_instruction_at(kernel->module, d->entry);
    w->indexing = false;
    for (int queue = 0; queue < AMD_QUEUES; queue++)
        amd_await(w, queue, 0);
    for (unsigned number = 0; number < end; number++) {
        w->unwritten[number] = number < AMD_VECTOR ? UINT32_MAX : UINT64_MAX;
        w->partly[number] = 0;
    }
    give_scalars(w, d);
    give_item_ids(w, d);
}

static inline bool require_allocated(amd_wave *w, const amd_instruction *in)
{
    return (in->scalars <= w->scalar_count && in->vectors <= w->vector_count &&
            in->accumulators <= w->accumulator_count) ||
           sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_INSTRUCTION,
                    "a register is beyond the %u scalar, %u vector and %u accumulator registers "
                    "that the descriptor asks for",
                    w->scalar_count, w->vector_count, w->accumulator_count);
}

static inline sim_wave_status step(amd_wave *w, const amd_instruction *in)
{
    const amd_queue *q = w->queues;
    uint64_t awaited =
        (in->footprint[0] & q[AMD_SCALAR_QUEUE].footprint) |
        (in->footprint[1] & (q[AMD_MEMORY_QUEUE].footprint | q[AMD_LOCAL_QUEUE].footprint));
    if (!require_allocated(w, in) || (awaited && !amd_require_arrived(w, in)))
        return SIM_WAVE_FAILED;
    return in->execute(w, in);
}

/* M0 holds the index, and a bit for each of three sources and the target that it applies to. */
static sim_wave_status step_indexed(amd_wave *w, const amd_instruction *in)
{
    uint32_t m0 = w->scalars[AMD_M0];
    amd_instruction moved = *in;
    moved.footprint[1] = UINT64_MAX;
    for (unsigned i = 0; i < 4; i++) {
        amd_operand *o = i < 3 ? &moved.source[0][i] : &moved.target[0];
        if (!(m0 >> (AMD_INDEX_MODE_IN_M0 + i) & 1) || o->first < AMD_VECTOR)
            continue;
        o->first += m0 & ((1u << INDEX_BITS) - 1);
        if (o->first + o->words <= AMD_VECTOR + w->vector_count)
            continue;
        /* A compiler may read an element before it knows that the index is in range. */
        if (i < 3 && o->words == 1)
            o->first = AMD_NOWHERE;
        else
            return amd_status(sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_ADDRESS,
                                       "out of bounds: index %u into an array in registers",
                                       m0 & ((1u << INDEX_BITS) - 1)));
    }
    return step(w, &moved);
}

SIM_VECTORISED static sim_wave_status run(sim_wave *wave, unsigned slice)
{
    amd_wave *w = wave->state;
    sim_wave_status status = SIM_WAVE_RUNNING;
    for (w->yields = false; slice > 0 && status == SIM_WAVE_RUNNING && !w->yields; slice--) {
        const amd_instruction *in = w->current = w->next++;
        wave->instructions++;
        wave->thread_instructions += (unsigned)__builtin_popcountll(amd_exec(w));
        status = w->indexing && in->is_vector_alu ? step_indexed(w, in) : step(w, in);
    }
    return status;
}

static void describe(const sim_wave *wave, char *text, size_t size)
{
    const amd_wave *w = wave->state;
    snprintf(text, size, "0x%x: %s", w->current->address, w->current->text);
}

const sim_machine amd_machine = {
    .wave_lanes = AMD_LANES, .lockstep = true, .start = start, .run = run, .describe = describe};
