/* The choices of a random case. */
#include "tools/verify/suite.h"

uint64_t draw_word(trial *t)
{
    return seeded_word(t->seed, t->draws++);
}

uint32_t draw_whole(trial *t, uint32_t least, uint32_t most)
{
    return least + (uint32_t)(draw_word(t) % ((uint64_t)most - least + 1));
}

uint32_t draw_size(trial *t, uint32_t most)
{
    uint32_t octaves = 0;
    while (most >> octaves > 1)
        octaves++;
    uint32_t top = most >> draw_whole(t, 0, octaves);
    return draw_whole(t, top / 2 + 1, top);
}

double draw_real(trial *t, double least, double most)
{
    return least + (most - least) * (double)(draw_word(t) >> 11) * 0x1p-53;
}

bool draw_one_in(trial *t, uint32_t count)
{
    return draw_word(t) % count == 0;
}

const kgen_schedule *draw_schedule(trial *t)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    const kgen_schedule *s = &manifest->schedules[draw_word(t) % manifest->schedule_count];
    return workbench_suits(t->bench, s) ? s : NULL;
}
