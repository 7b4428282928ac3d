#include "tests/runtime/support/probe.h"

/* Embedded, so that the tests can be carried to a machine with a GPU. */
__asm__(".pushsection .rodata\n"
        "stored_start: .incbin \"" SOURCE_DIR "/tests/runtime/fixtures/format-1.kgb\"\n"
        "stored_end: .popsection");
extern const char stored_start[] __attribute__((visibility("hidden")));
extern const char stored_end[] __attribute__((visibility("hidden")));

kgen_bytes stored_probe(void)
{
    return (kgen_bytes){stored_start, (uintptr_t)stored_end - (uintptr_t)stored_start};
}

int probe_set_up(void **state)
{
    return rig_set_up(state, probe_bundle);
}

void check_add(rig *r, const kgen_schedule *schedule)
{
    enum { COUNT = 1000 };
    uint32_t words[COUNT + 1];
    for (uint32_t i = 0; i <= COUNT; i++)
        words[i] = i * i;
    kgen_buffer *in = rig_buffer(r, words, sizeof words), *out = rig_buffer(r, NULL, sizeof words);
    kgen_kernel *kernel;
    OK(kgen_program_kernel, r->program, "add", schedule, &kernel);
    uint32_t group_size = kgen_kernel_describe(kernel)->group_size[0];
    const kgen_argument arguments[] = {kgen_pass_buffer(in), kgen_pass_buffer(out),
                                       kgen_pass_u32(5), kgen_pass_u32(COUNT)};
    kgen_grid grid = {.groups = {COUNT / group_size + 1}};
    OK(kgen_launch, r->stream, kernel, grid, arguments, COUNT_OF(arguments));
    rig_read(r, out, words);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(words[i], i * i + 5);
    if (!schedule)
        schedule = kgen_program_schedule(r->program);
    assert_int_equal(words[COUNT], kgen_schedule_macro(schedule, "GROUP_SIZE", 0));
    rig_drop_buffers((void **)&r);
}
