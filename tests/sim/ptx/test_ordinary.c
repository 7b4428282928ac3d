/* What LLVM makes of ordinary C gives the host's results, on every device. */
#include "ordinary.kgen.h"
#include "tests/runtime/support/checks.h"

#include <tgmath.h>

typedef unsigned char uchar;
typedef unsigned int uint;
typedef unsigned long ulong;
#define __constant static const // NOLINT(bugprone-reserved-identifier): OpenCL's keyword
#include "tests/sim/ptx/ordinary.cl"

enum { GROUPS = 10, GROUP_ITEMS = 100, ITEMS = GROUPS * GROUP_ITEMS };

static const kgen_grid all_items = {{GROUPS}, {GROUP_ITEMS}};

static void an_interpreter_gives_the_hosts_results(void **state)
{
    rig *r = *state;
    uint32_t found[ITEMS];
    kgen_buffer *results = rig_buffer(r, NULL, sizeof found);
    OK(ordinary_interpreter, r->program, r->stream, all_items, results);
    rig_read(r, results, found);
    for (uint item = 0; item < ITEMS; item++)
        assert_int_equal(found[item], interpret(item));
}

static void a_hash_table_counts_each_key_in_one_slot(void **state)
{
    rig *r = *state;
    uint32_t slots[TABLE_SLOTS][2] = {0}, counts[TABLE_SLOTS] = {0}, total = 0;
    kgen_buffer *table = rig_buffer(r, slots, sizeof slots);
    OK(ordinary_count_keys, r->program, r->stream, all_items, table);
    rig_read(r, table, slots);
    for (uint item = 0; item < ITEMS; item++)
        counts[key_of(item)]++;
    for (size_t i = 0; i < TABLE_SLOTS; i++) {
        assert_in_range(slots[i][0], 0, TABLE_SLOTS - 1);
        assert_int_equal(slots[i][1], counts[slots[i][0]]);
        total += slots[i][1];
    }
    assert_int_equal(total, ITEMS);
}

static int set_up(void **state)
{
    return rig_set_up(state, ordinary_bundle);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_interpreter_gives_the_hosts_results, rig_drop_buffers),
        cmocka_unit_test_teardown(a_hash_table_counts_each_key_in_one_slot, rig_drop_buffers),
    };
    return cmocka_run_group_tests(tests, set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}
