/* A load takes effect at once, but its registers may not be touched until an s_waitcnt has made
 * sure of it, in every order of arrival that the hardware allows. */
#include "tools/sim/amdgcn/wave.h"

void amd_await(amd_wave *w, amd_queue_kind queue, unsigned left)
{
    for (amd_queue *q = &w->queues[queue]; q->count > left; q->count--) {
        unsigned first = q->entries[q->oldest].first, end = first + q->entries[q->oldest].words;
        for (unsigned number = first; number < end; number++) {
            w->pending[number] -= UINT32_C(1) << 8 * queue;
            q->footprint ^= (uint64_t)(--q->sharers[number % 64] == 0) << number % 64;
        }
        q->oldest = (q->oldest + 1) % AMD_QUEUE_LENGTH;
    }
}

void amd_issue(amd_wave *w, amd_queue_kind queue, const amd_operand *target)
{
    /* A wave stalls rather than overflow a counter. */
    amd_await(w, queue, AMD_QUEUE_LENGTH - 2);
    amd_queue *q = &w->queues[queue];
    unsigned newest = (q->oldest + q->count++) % AMD_QUEUE_LENGTH;
    q->entries[newest].first = target->first;
    q->entries[newest].words = target->words;
    q->footprint |= amd_footprint(target);
    for (unsigned number = target->first; number < target->first + target->words; number++) {
        w->pending[number] += UINT32_C(1) << 8 * queue;
        q->sharers[number % 64]++;
    }
}

static bool fail_early(amd_wave *w, unsigned number)
{
    unsigned file = number >= AMD_ACCUMULATOR ? 2 : number >= AMD_VECTOR;
    unsigned first = (unsigned[]){0, AMD_VECTOR, AMD_ACCUMULATOR}[file];
    return sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_UNWRITTEN,
                    "%c%u is used before an s_waitcnt %s has waited for its load", "sva"[file],
                    number - first,
                    w->pending[number] & amd_queue_byte(AMD_MEMORY_QUEUE) ? "vmcnt" : "lgkmcnt");
}

bool amd_require_arrived(amd_wave *w, const amd_instruction *in)
{
    uint32_t queues = ~in->follows; /* which excuses only the first operand, the target */
    for (const amd_operand *o = in->operands; o < in->operands + AMD_OPERANDS; o++) {
        for (unsigned i = 0; i < o->words; i++)
            if (w->pending[o->first + i] & queues)
                return fail_early(w, o->first + i);
        queues = UINT32_MAX;
    }
    return true;
}
