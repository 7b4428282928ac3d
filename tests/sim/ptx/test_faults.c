/* A planted fault for each of the simulator's rules, and text that it must refuse to load. */
#include "tests/runtime/support/checks.h"
#include "tests/sim/ptx/kernel_text.h"
#include "tools/sim/core/approximate.h"
#include "tools/sim/core/scheduler.h"
#include "tools/sim/ptx/ptx.h"

#include <fnmatch.h>
#include <string.h>

enum {
    GROUPS = 2,
    THREADS = 64,
    WRITTEN_BYTES = 4 * GROUPS * THREADS,
    BUFFER_BYTES = WRITTEN_BYTES + 4
};

/* The buffer's last word was never written. */
static ptx_verdict load_and_run(const char *text, uint64_t seed, sim_report *why)
{
    sim_memory memory = {.capacity = 1 << 20};
    uint64_t arguments[PTX_MOST_ARGUMENT_BYTES / 8] = {sim_memory_allocate(&memory, BUFFER_BYTES)};
    assert_true(sim_memory_fill(&memory, arguments[0], "", 1, WRITTEN_BYTES, why));
    *why = (sim_report){0};
    ptx_module *module;
    ptx_verdict verdict = ptx_module_load(text, &memory, &module, why);
    const ptx_kernel *kernel = module ? ptx_module_kernel(module, "k") : NULL;
    if (kernel) {
        sim_launch launch = ptx_launch(kernel, arguments, 0);
        memcpy(launch.groups, (uint32_t[]){GROUPS, 1, 1}, sizeof launch.groups);
        memcpy(launch.group_size, (uint32_t[]){THREADS, 1, 1}, sizeof launch.group_size);
        sim_run(&launch, &memory, &(sim_settings){.seed = seed, .threads = 1, .budget = 20000},
                &(uint64_t){0}, why);
    }
    if (module)
        ptx_module_destroy(module);
    assert_int_equal(memory.count, 1);
    sim_memory_free_all(&memory);
    return verdict;
}

static void expect_text(const sim_report *why, const char *pattern, const char *text)
{
    if (fnmatch(pattern, why->text, FNM_NOESCAPE) != 0)
        fail_msg("expected: %s\nbut found: %s\nin: %s", pattern, why->text, text);
}

#define ONLY(thread) "setp.eq.u32 %p, %n, " #thread "; @%p "
#define STORE_OWN "st.global.u32 [%own], %t; "
#define COPY(thread, load) ONLY(thread) load " @%p st.global.u32 [%own], %x; "
#define AT(group, thread, instruction) \
    "; kernel k, group (" group ", 0, 0), thread (" thread ", 0, 0), at line 6: " instruction

static const struct {
    sim_fault_kind kind;
    const char *text, *message;
} faults[] = {
    {SIM_FAULT_ADDRESS, KERNEL("st.global.u32 [%own+8], %t;"),
     "out of bounds: 4 bytes at offset 516 of an allocation of 516 bytes" AT(
         "1", "63", "st.global.u32 ?%own+8], %t")},
    {SIM_FAULT_ADDRESS, KERNEL("ld.global.nc.u32 %x, [%own+-4];"),
     "out of bounds: 4 bytes at offset -4 of *" AT("0", "0", "ld.global.nc*")},
    {SIM_FAULT_ADDRESS, KERNEL("mov.u64 %a, 0; " ONLY(70) "atom.add.u32 %x, [%a], 1;"),
     "*at 0x0, which is in no allocation" AT("1", "6", "*atom.add*")},
    {SIM_FAULT_ADDRESS, KERNEL(TILE "st.shared.u32 [%a+4], %t;"),
     "*offset 256 of 256 bytes of local memory" AT("0", "63", "st.shared*")},
    {SIM_FAULT_ADDRESS,
     KERNEL(".local .align 4 .b8 frame[8]; " ONLY(5) "st.local.u32 [frame+8], %t;"),
     "*offset 8 of 8 bytes of private memory" AT("0", "5", "*")},
    {SIM_FAULT_ADDRESS, KERNEL("ld.param.u32 %x, [words+8];"),
     "*offset 8 of 8 bytes of arguments" AT("0", "*", "ld.param*")},
    /* What NVPTX makes of a __constant argument, and of a __local one. */
    {SIM_FAULT_ADDRESS, KERNEL_WITH(".const .u32 c = 1;", "ld.const.u32 %x, [%own];"),
     "out of bounds*ld.const*"},
    {SIM_FAULT_ADDRESS, KERNEL(TILE "st.shared.u32 [%own], %t;"), "out of bounds*local memory*"},
    {SIM_FAULT_ADDRESS, KERNEL(TILE "st.u32 [%a], %t;"), "*in no allocation*st.u32*"},
    {SIM_FAULT_ADDRESS, KERNEL_WITH(".const .u32 c = 1;", "st.u32 [c], %t;"),
     "a store to read-only memory*"},
    {SIM_FAULT_ADDRESS, KERNEL(".local .u32 v; atom.add.u32 %x, [v], 1;"),
     "an atomic operation on private memory*"},
    {SIM_FAULT_ALIGNMENT, KERNEL(ONLY(33) "ld.global.v2.u32 {%x, %y}, [%own];"),
     "misaligned*not a multiple of 8" AT("0", "33", "*")},
    {SIM_FAULT_ALIGNMENT, KERNEL("ld.param.u32 %x, [words+2];"), "misaligned*arguments*"},

    {SIM_FAULT_UNWRITTEN,
     KERNEL(
         "setp.ne.u32 %p, %n, 77; @%p mov.u32 %x, 1; add.u32 %y, %x, 1; st.global.u32 [%own], %y;"),
     "a store to global memory depends on a value that was never written" AT("1", "13",
                                                                             "st.global*")},
    {SIM_FAULT_UNWRITTEN, KERNEL("ld.global.u32 %x, [%own+4]; st.global.u32 [%own], %x;"),
     "a store to global*" AT("1", "63", "*")},
    {SIM_FAULT_UNWRITTEN,
     KERNEL(TILE "setp.eq.u32 %p, %g, 0; @%p st.shared.u32 [%a], %t; ld.shared.u32 %x, [%a]; "
                 "st.global.u32 [%own], %x;"),
     "a store to global*" AT("1", "*", "*")},
    {SIM_FAULT_UNWRITTEN,
     KERNEL(".local .u32 v; st.local.u32 [v], %x; ld.local.u32 %y, [v]; st.global.u32 [%own], %y;"),
     "a store to global*"},
    {SIM_FAULT_UNWRITTEN,
     KERNEL("mov.b64 %d, {%t, %x}; mov.b64 {%y, %z}, %d; st.global.u32 [%own], %z;"),
     "a store to global*"},
    {SIM_FAULT_UNWRITTEN,
     KERNEL("setp.eq.u32 %p, %n, 9; selp.b32 %y, %x, %t, %p; st.global.u32 [%own], %y;"),
     "a store*" AT("0", "9", "*")},
    {SIM_FAULT_UNWRITTEN, KERNEL("setp.eq.u32 %p, %n, 9; and.pred %p, %p, %q; @%p bra end; end:"),
     "a branch depends*" AT("0", "9", "@%p bra end")},
    {SIM_FAULT_UNWRITTEN, KERNEL("ld.global.u32 %x, [%d];"), "an address depends*"},
    {SIM_FAULT_UNWRITTEN, KERNEL("atom.global.add.u32 %x, [%words+512], 1;"),
     "a store to global*atom.global*"},
    {SIM_FAULT_UNWRITTEN,
     KERNEL("and.b32 %x, %t, 16; setp.ne.u32 %p, %x, 0; @%p ret; shfl.sync.down.b32 %x, %t, 1, 31, "
            "0xffff; st.global.u32 [%own], %x;"),
     "a store*"},
    {SIM_FAULT_UNWRITTEN, KERNEL("vote.sync.ballot.b32 %x, %q, -1; st.global.u32 [%own], %x;"),
     "a store*"},

    {SIM_FAULT_RACE,
     KERNEL(TILE "st.shared.u32 [%a], %t; " ONLY(3) "ld.shared.u32 %x, [tile+160];"),
     "race on local memory: thread (*) also * offset 160*"},
    {SIM_FAULT_RACE, KERNEL(TILE "st.shared.u32 [%a], %t; " ONLY(3) "ld.shared.u32 %x, [tile+16];"),
     "race on local memory: thread (4, 0, 0) also writes offset 16, with no barrier between" AT(
         "0", "3", "*")},
    {SIM_FAULT_RACE,
     KERNEL(TILE
            "st.shared.u32 [%a], %t; bar.warp.sync -1; " ONLY(3) "ld.shared.u32 %x, [tile+160];"),
     "race*"},
    {SIM_FAULT_RACE,
     KERNEL(
         TILE
         "st.shared.u32 [%a], %t; bar.sync 0; ld.shared.u32 %x, [tile]; st.shared.u32 [%a], %x;"),
     "race*"},
    {SIM_FAULT_RACE, KERNEL(TILE "st.shared.u32 [tile], %t;"), "race*also writes offset 0*"},
    {SIM_FAULT_RACE, KERNEL(TILE "st.shared.u32 [%a], 0; atom.shared.add.u32 %x, [tile], 1;"),
     "race*"},
    {SIM_FAULT_UNWRITTEN, KERNEL(STORE_OWN COPY(67, "ld.global.u32 %x, [%own+4];")),
     "a store to global memory depends on a value that was never written, or on a race on global "
     "memory: one thread read offset 272 of a buffer after another wrote it, with no barrier "
     "between" AT("1", "3", "*")},
    {SIM_FAULT_UNWRITTEN, KERNEL(STORE_OWN COPY(2, "ld.global.v2.u32 {%y, %x}, [%own];")),
     "*race on global memory*offset 12 *"},
    {SIM_FAULT_UNWRITTEN,
     KERNEL(STORE_OWN "bar.warp.sync -1; " COPY(35, "ld.global.u32 %x, [%own+-128];")
                COPY(3, "ld.global.u32 %x, [%own+160];")),
     "*race on global memory*"},

    {SIM_FAULT_BARRIER, KERNEL(ONLY(7) "ret; bar.sync 0;"),
     "divergent barrier: thread (7, 0, 0) has ended" AT("0", "0", "bar.sync 0")},
    {SIM_FAULT_BARRIER, KERNEL("setp.lt.u32 %p, %t, 32; @%p bar.sync 0;"),
     "divergent barrier: thread (32, 0, 0) has ended*"},
    {SIM_FAULT_BARRIER,
     KERNEL("setp.lt.u32 %p, %t, 32; @%p bra other; bar.sync 0; ret;\nother: bar.sync 0;"),
     "divergent barrier: thread (32, 0, 0) waits at line 6*"},
    {SIM_FAULT_BARRIER, KERNEL(ONLY(7) "bra other; bar.sync 0; ret;\nother: bar.sync 0;"),
     "divergent barrier: thread (*) waits at line*"},
    {SIM_FAULT_BARRIER, KERNEL(ONLY(7) "shfl.sync.idx.b32 %x, %t, 0, 31, -1; bar.sync 0;"),
     "divergent exchange: thread (0, 0, 0) waits*" AT("0", "7", "*")},
    {SIM_FAULT_BARRIER, KERNEL("bar.warp.sync 0xfffffffd;"),
     "divergent exchange: the mask 0xfffffffd lacks its own lane*"},
    {SIM_FAULT_BARRIER, KERNEL("mov.u32 %x, %lanemask_ge; bar.warp.sync %x;"),
     "divergent exchange: the mask is 0xfffffffe here, but 0xffffffff in lane 0*"},

    {SIM_FAULT_INSTRUCTION,
     KERNEL("list: .branchtargets end, end; setp.eq.u32 %p, %n, 9; selp.u32 %x, 2, 1, %p; brx.idx "
            "%x, list; end:"),
     "a branch to entry 2 of a table of 2" AT("0", "9", "brx.idx %x, list")},
    {SIM_FAULT_TRAP, KERNEL(ONLY(100) "trap;"), "the kernel trapped" AT("1", "36", "@%p trap")},
    {SIM_FAULT_ENDLESS, KERNEL("again: " ONLY(40) "bra again;"),
     "the kernel does not end*" AT("0", "40", "@%p bra again")},
    {SIM_FAULT_ENDLESS, KERNEL("again: bar.sync 0; bra again;"), "the kernel does not end*"},
    {SIM_FAULT_ENDLESS,
     KERNEL("again: ld.volatile.global.u32 %x, [%words]; setp.eq.u32 %p, %x, 0; @%p bra again;"),
     "the kernel does not end*"},
};

static void each_fault_is_named_whatever_the_seed(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        for (uint64_t seed = 1; seed <= 3; seed++) {
            sim_report why;
            load_and_run(faults[i].text, seed, &why);
            expect_text(&why, faults[i].message, faults[i].text);
            assert_int_equal(why.kind, faults[i].kind);
        }
    }
}

static void sound_sharing_of_global_memory_is_no_race(void **state)
{
    (void)state;
    static const char *const kernels[] = {
        KERNEL("st.global.u32 [%words], 1;"),
        KERNEL(STORE_OWN "ld.global.u32 %x, [%words];"),
        KERNEL(STORE_OWN COPY(3, "ld.global.u32 %x, [%own];")),
        KERNEL(STORE_OWN "bar.sync 0; " COPY(3, "ld.global.u32 %x, [%own+160];")),
        KERNEL(STORE_OWN "bar.warp.sync -1; " COPY(3, "ld.global.u32 %x, [%own+4];")),
        KERNEL(STORE_OWN "membar.gl; " COPY(3, "ld.global.u32 %x, [%own+4];")),
        KERNEL(STORE_OWN COPY(3, "ld.volatile.global.u32 %x, [%own+4];")),
        KERNEL("atom.global.add.u32 %y, [%own], 1; " COPY(3, "ld.global.u32 %x, [%own+4];")),
    };
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        sim_report why;
        assert_int_equal(load_and_run(kernels[i], 1, &why), PTX_LOADED);
        assert_string_equal(why.text, "");
    }
}

static void what_cannot_be_simulated_is_refused_at_its_line(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {KERNEL("frobnicate %x;"), "kernel k, line 6: expected an instruction that the simulator "
                                   "knows, but found 'frobnicate'"},
        {KERNEL("add.rn.sat.f32 %x, %y, %z;"), "*found 'add.rn.sat.f32'"},
        {KERNEL("ld.global.lu.u32 %x, [%own];"), "*found 'ld.global.lu.u32'"},
        {KERNEL("mov.u32 %x, %clock;"), "*a register that has been declared, but found '%clock'"},
        {KERNEL(".reg .b32 %r<3>; mov.u32 %r3, 0;"), "*found '%r3'"},
        {KERNEL("{ .reg .b32 %r; } mov.u32 %r, 0;"), "*found '%r'"},
        {KERNEL("add.u32 %x, %a, 1;"), "*%a is .b64, which does not suit .u32"},
        {KERNEL("add.u32 %x, %y;"), "*expected ',', but found ';'"},
        {KERNEL("add.f32 %x, %y, 1;"), "*expected a number of type .f32*"},
        {KERNEL("add.f32 %x, %y, 0d3FF0000000000000;"), "*expected a number of type .f32*"},
        {KERNEL("bar.sync 0, 32;"), "*expected ';'*"},
        {KERNEL(TILE "ld.global.u32 %x, [tile];"),
         "*tile is not in the state space of ld.global.u32"},
        {KERNEL("bra nowhere;"), "*line 6: the label nowhere is not defined"},
        {KERNEL("twice: twice:"), "*the label twice is defined twice"},
        {KERNEL(".shared .b8 s[49153]; st.shared.u8 [s], 0;"),
         "*s does not fit in its state space, which holds 49152 bytes"},
        {KERNEL_WITH(".const .b8 c[65537];", ""), "line 4: c does not fit*"},
        {KERNEL_WITH(".const .b8 c[1] = {1, 2};", ""), "*too many initial values"},
        {KERNEL_WITH(".global .u32 k;", ""), "*k is defined twice"},
        {KERNEL_WITH(".extern .global .u32 v;", ""), "*cannot hold v*"},
        {KERNEL_WITH(".extern .func f();", "call f, ();"), "*a function that the module defines*"},
        {KERNEL_WITH(".func f() { call f, (); }", "call f, ();"), "*recursion is not simulated"},
        {KERNEL_WITH(".func f(.param .b64 v) { ret; }", "{ .param .b32 v; call f, (v); }"),
         "*line 6: the call's arguments or results differ*"},
        {".version 7.0\n.target sm_90\n", "line 2: PTX 7.0 is too old to have sm_90"},
        {".version 7.8\n.target sm_90\n.address_size 32\n", "line 3: expected '64'*"},
        {PTX_HEADER ".entry k() { ret;", "*expected '}', but the text ends"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        sim_report why;
        ptx_verdict verdict = load_and_run(refusals[i][0], 1, &why);
        expect_text(&why, refusals[i][1], refusals[i][0]);
        assert_int_equal(verdict, PTX_INVALID);
    }
}

/* Under the sanitizers, this also shows that no damage leads outside the simulator's own memory. */
static void damaged_text_is_refused_or_run_but_never_crashes(void **state)
{
    (void)state;
    unsigned loaded = 0, refused = 0;
    for (uint64_t round = 0; round < 400; round++) {
        char text[1024];
        size_t length =
            (size_t)snprintf(text, sizeof text, "%s", faults[round % COUNT_OF(faults)].text);
        static const char replacements[] = "0129 ;,{}[]%-+_xa\"/";
        text[length - 1 - sim_hash(round) % (length / 2)] =
            replacements[sim_hash(~round) % sizeof replacements];
        sim_report why;
        if (load_and_run(text, 1, &why) == PTX_LOADED) {
            loaded++;
        } else {
            refused++;
            expect_text(&why, "*line [0-9]*", text);
        }
    }
    assert_true(loaded > 0 && refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_named_whatever_the_seed),
        cmocka_unit_test(sound_sharing_of_global_memory_is_no_race),
        cmocka_unit_test(what_cannot_be_simulated_is_refused_at_its_line),
        cmocka_unit_test(damaged_text_is_refused_or_run_but_never_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
