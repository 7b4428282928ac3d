/* The pools and permanences with which every stream's spatial pooler starts. */
#include "runtime/htm/model.h"

/* Chris Wellons's lowbias32. */
static uint32_t mixed(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

static uint32_t below(uint32_t random, uint32_t bound)
{
    return (uint32_t)((uint64_t)random * bound >> 32);
}

uint32_t pools_reach(const kgen_htm *model)
{
    return htm_least(2 * model->config.potential_radius + 1, model->shape.input_bits);
}

/* Raises the whole pool until the stimulus threshold can be reached, or all of it is connected. */
static void lift(const kgen_htm *model, uint16_t *pool)
{
    uint32_t connected = model->rules.pooler_connected, inputs = model->shape.input_bits;
    uint32_t low = 0, high = connected;
    for (uint32_t gain = 0; low < high; gain = (low + high) / 2) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < inputs; i++)
            count += pool[i] != KGEN_HTM_NOT_IN_POOL && pool[i] + gain >= connected;
        if (count >= model->shape.stimulus_threshold)
            high = gain;
        else
            low = gain + 1;
    }
    for (uint32_t i = 0; low && i < inputs; i++)
        if (pool[i] != KGEN_HTM_NOT_IN_POOL)
            pool[i] = (uint16_t)htm_least(pool[i] + low, KGEN_HTM_PERMANENCE_ONE);
}

static void draw_pool(const kgen_htm *model, uint32_t column, uint16_t *pool)
{
    uint32_t inputs = model->shape.input_bits, connected = model->rules.pooler_connected;
    uint32_t reach = pools_reach(model);
    uint32_t wanted = (uint32_t)fmax(round(reach * model->config.potential_pct), 1);
    uint32_t centre =
        (uint32_t)((2 * (uint64_t)column + 1) * inputs / (2ULL * model->shape.columns));
    uint32_t input = reach < inputs ? (centre + inputs - reach / 2) % inputs : 0;
    uint32_t key = mixed(mixed(~model->config.seed) + column);
    memset(pool, 0xff, inputs * sizeof *pool);
    for (uint32_t left = reach; wanted; left--, input = input + 1 < inputs ? input + 1 : 0) {
        uint32_t random = mixed(key + left);
        if (below(random, left) >= wanted)
            continue;
        wanted--;
        random = mixed(random);
        pool[input] =
            (uint16_t)(random & 1
                           ? connected + below(random, KGEN_HTM_PERMANENCE_ONE - connected + 1)
                           : below(random, connected));
    }
    if (model->shape.stimulus_threshold)
        lift(model, pool);
}

void pools_draw(const kgen_htm *model, uint16_t *permanences)
{
    for (uint32_t column = 0; column < model->shape.columns; column++)
        draw_pool(model, column, permanences + (size_t)column * model->shape.input_bits);
}
