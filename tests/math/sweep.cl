/* A function on many inputs. It follows functions.h and reference.h.
 *
 * Each work-item leaves two tallies: its digest, and its worst error's bits above that input's
 * index. doubts[0] counts the results that f64 does not show to be within the bound, and their
 * indices follow. Without a driver's library there is no reference, and only a digest. */
__kernel void sweep(uint function, uint arity, uint bound, uint rounds, uint stride,
                    __global ulong *tallies, __global uint *doubts)
{
    const uint item = get_global_id(0), items = get_global_size(0);
    ulong digest = 0, worst = 0;
    for (uint turn = 0; turn < rounds; turn++) {
        const uint index = (turn * items + item) * stride;
        const inputs in = sweep_inputs(arity, index);
        const float result = evaluate(function, in.x, in.y);
        digest += digest_term(index, result);
#ifdef HAS_REFERENCE
        const double exact = reference(function, in.x, in.y), least = least_scale(function, in.x);
        worst = max(worst, (ulong)as_uint((float)error_of(result, exact, least)) << 32 | index);
        if (!is_within(result, exact * (1 - REFERENCE_DOUBT), bound, least) ||
            !is_within(result, exact * (1 + REFERENCE_DOUBT), bound, least)) {
            const uint place = atomic_inc(doubts);
            if (place < MOST_DOUBTS)
                doubts[1 + place] = index;
        }
#endif
    }
    tallies[2 * item] = digest;
    tallies[2 * item + 1] = worst;
}
