/* Control flow and whole-module features, on the simulator and on a GPU if there is one. */
#include "tests/runtime/support/checks.h"
#include "tests/sim/cuda/driver.h"
#include "tests/sim/ptx/kernel_text.h"

#include <stdlib.h>

enum { MOST_WORDS = 2048, DYNAMIC_SHARED_BYTES = 1024 };

typedef struct {
    const char *name;
    unsigned groups, threads;
    const char *text;
    uint32_t (*expected)(uint32_t n); /* of the n-th word */
} program;

#define EXPECTED(name, value)        \
    static uint32_t name(uint32_t n) \
    {                                \
        return value;                \
    }

EXPECTED(collatz_steps, n == 0 ? 0 : 1 + collatz_steps(n % 2 ? n / 2 : 3 * n + 3))
EXPECTED(count_of_all, n == 0 ? 3 * 40 : 0)
EXPECTED(from_the_next_group, (n + 48) % (24 * 48) + 3000)
EXPECTED(reversed_and_tripled, 3 * (n / 64 * 64 + 63 - n % 64))
EXPECTED(from_tables, (n % 2 ? 30 : 20) + 700)
EXPECTED(through_calls, n % 3 ? 2 * n + 5 : 4 * n + 15)
EXPECTED(lane_masks,
         n % 32 + (1U << n % 32) + ((1U << n % 32) - 1) * 3 + (~1U << n % 32) * 5 + 32 + 2)
EXPECTED(sign_extended, (uint32_t)((int8_t)(n * 9) < 0 ? -1 : 0) + (uint8_t)(n * 9))
EXPECTED(itself, n)

static const program programs[] = {
    {"loops of different lengths", 2, 100,
     KERNEL("add.u32 %x, %n, 1; mov.u32 %y, 0;\n"
            "top: setp.eq.u32 %p, %x, 1; @%p bra done; add.u32 %y, %y, 1;\n"
            "and.b32 %z, %x, 1; setp.eq.u32 %p, %z, 1; @%p bra odd; shr.u32 %x, %x, 1; bra top;\n"
            "done: st.global.u32 [%own], %y; ret;\n"
            "odd: mad.lo.u32 %x, %x, 3, 1; bra top;"),
     collatz_steps},
    {"a lock that lanes of one warp contend for", 3, 40,
     KERNEL(
         "spin: atom.global.cas.b32 %x, [%words+4], 0, 1; setp.ne.u32 %p, %x, 0; @%p bra spin;\n"
         "membar.gl; ld.volatile.global.u32 %y, [%words]; add.u32 %y, %y, 1;\n"
         "st.volatile.global.u32 [%words], %y; membar.gl; atom.global.exch.b32 %x, [%words+4], 0;"),
     count_of_all},
    {"a barrier across the grid", 24, 48,
     KERNEL_WITH(".global .u32 arrived; .func meet(.param .b32 goal) {\n"
                 "  .reg .b32 %x, %goal; .reg .pred %p; ld.param.b32 %goal, [goal]; bar.sync 0;\n"
                 "  mov.u32 %x, %tid.x; setp.ne.u32 %p, %x, 0; @%p bra rest;\n"
                 "  membar.gl; atom.global.add.u32 %x, [arrived], 1;\n"
                 "  wait: ld.acquire.gpu.global.u32 %x, [arrived]; setp.lt.u32 %p, %x, %goal; @%p "
                 "bra wait;\n"
                 "  rest: bar.sync 0; ret; }",
                 "add.u32 %x, %n, 3000; st.global.u32 [%own], %x;\n"
                 "{ .param .b32 goal; st.param.b32 [goal], 24; call.uni meet, (goal); }\n"
                 "add.u32 %x, %n, 48; rem.u32 %x, %x, 1152; mad.wide.u32 %a, %x, 4, %words;\n"
                 "ld.volatile.global.u32 %y, [%a];\n"
                 "{ .param .b32 goal; st.param.b32 [goal], 48; call.uni meet, (goal); }\n"
                 "st.global.u32 [%own], %y;"),
     from_the_next_group},
    {"static and dynamic shared memory", 3, 64,
     KERNEL_WITH(".extern .shared .align 16 .b8 dynamic[];",
                 TILE "st.shared.u32 [%a], %n; mov.u32 %x, dynamic; mad.lo.u32 %y, %t, 4, %x;\n"
                      "shl.b32 %z, %n, 1; st.shared.u32 [%y], %z; bar.sync 0;\n"
                      "mad.lo.s32 %y, %t, -4, %x; ld.shared.u32 %y, [%y+252];\n"
                      "mov.u64 %a, tile; mad.wide.s32 %a, %t, -4, %a; ld.shared.u32 %z, [%a+252];\n"
                      "add.u32 %z, %z, %y; st.global.u32 [%own], %z;"),
     reversed_and_tripled},
    {"variables with initial values", 1, 32,
     KERNEL_WITH(".const .align 4 .u32 tens[4] = {10, 20, 30}; .global .u32 hundreds = 700;\n"
                 ".const .align 8 .u64 places[3] = {tens+4, generic(tens)+8, generic(hundreds)};",
                 "and.b32 %x, %t, 1; setp.eq.u32 %p, %x, 0;\n"
                 "@%p ld.const.u64 %a, [places]; @%p ld.const.u32 %x, [%a];\n"
                 "@!%p ld.const.u64 %a, [places+8]; @!%p ld.u32 %x, [%a];\n"
                 "ld.const.u64 %a, [places+16]; ld.u32 %y, [%a]; ld.const.u32 %z, [tens+12];\n"
                 "add.u32 %x, %x, %y; add.u32 %x, %x, %z; st.global.u32 [%own], %x;"),
     from_tables},
    {"nested calls from diverged lanes", 2, 48,
     KERNEL_WITH(
         ".func change(.param .b64 at);\n"
         ".func (.param .b32 r) changed(.param .b32 v) { .local .align 4 .b8 frame[4];\n"
         "  .reg .b32 %x; .reg .b64 %a; ld.param.b32 %x, [v]; st.local.u32 [frame], %x;\n"
         "  cvta.local.u64 %a, frame; { .param .b64 at; st.param.b64 [at], %a; call change, (at); "
         "}\n"
         "  ld.local.u32 %x, [frame]; st.param.b32 [r], %x; ret; }\n"
         ".func change(.param .b64 at) { .reg .b32 %x; .reg .b64 %a; ld.param.b64 %a, [at];\n"
         "  ld.u32 %x, [%a]; mad.lo.u32 %x, %x, 2, 5; st.u32 [%a], %x; }",
         "mov.u32 %x, %n; rem.u32 %y, %n, 3; setp.ne.u32 %p, %y, 0; @%p bra once;\n"
         "{ .param .b32 v; .param .b32 r; st.param.b32 [v], %x; call (r), changed, (v); "
         "ld.param.b32 %x, [r]; }\n"
         "once: { .param .b32 v; .param .b32 r; st.param.b32 [v], %x; call (r), changed, (v); "
         "ld.param.b32 %x, [r]; }\n"
         "st.global.u32 [%own], %x;"),
     through_calls},
    {"special registers", 2, 64,
     KERNEL("mov.u32 %x, %laneid; mov.u32 %y, %lanemask_eq; add.u32 %x, %x, %y;\n"
            "mov.u32 %y, %lanemask_lt; mad.lo.u32 %x, %y, 3, %x; mov.u32 %y, %lanemask_gt;\n"
            "mad.lo.u32 %x, %y, 5, %x; mov.u32 %y, WARP_SZ; add.u32 %x, %x, %y;\n"
            "mov.u32 %y, %nctaid.x; add.u32 %x, %x, %y;\n"
            "mov.u32 %y, %lanemask_le; mov.u32 %z, %lanemask_ge; and.b32 %y, %y, %z;\n"
            "mov.u32 %z, %lanemask_eq; sub.u32 %y, %y, %z; add.u32 %x, %x, %y; st.global.u32 "
            "[%own], %x;"),
     lane_masks},
    {"registers wider than their instructions", 1, 64,
     KERNEL("mul.wide.u32 %d, %n, 9; st.global.u8 [%own], %d; ld.global.s8 %d, [%own];\n"
            "mov.b64 {_, %x}, %d; cvt.u64.u8 %a, %d; cvt.s64.s8 %d, %d; cvt.u32.u64 %y, %a;\n"
            "add.u32 %x, %x, %y; st.global.u32 [%own], %x;"),
     sign_extended},
    {"unwritten values that have no effect", 1, 64,
     KERNEL(TILE
            ".local .align 4 .b8 frame[4]; ld.shared.u32 %x, [%a]; add.u32 %x, %x, %y;\n"
            "st.local.u32 [frame], %x; setp.eq.u32 %p, %t, 99; setp.eq.u32 %q, %x, 1;\n"
            "and.pred %q, %q, %p; @%q trap; selp.b32 %z, %x, %n, %p;\n"
            "mov.b64 %d, {%z, %x}; mov.b64 %a, %d; cvt.u32.u64 %z, %a; st.global.u32 [%own], %z;"),
     itself},
    {"a narrow vector with a lane that was never written", 1, 64,
     KERNEL(".reg .b16 %low, %high; cvt.u16.u32 %high, %n; mov.b32 %x, {%low, %high};\n"
            "prmt.b32 %x, %x, %y, 0x32; bfi.b32 %x, %x, %z, 0, 16; and.b32 %x, %x, 0xffff;\n"
            "st.global.u32 [%own], %x;"),
     itself},
};

static void run(const driver *d, const char *text, const unsigned groups[3], const unsigned size[3],
                uint32_t words[MOST_WORDS])
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    CUdeviceptr buffer = 0;
    unsigned code = d->cuModuleLoadData(&module, text);
    code = code ? code : d->cuModuleGetFunction(&function, module, "k");
    code = code ? code : d->cuMemAlloc_v2(&buffer, MOST_WORDS * sizeof *words);
    code = code ? code : d->cuMemsetD32_v2(buffer, 0, MOST_WORDS);
    code = code ? code
                : d->cuLaunchCooperativeKernel(function, groups[0], groups[1], groups[2], size[0],
                                               size[1], size[2], DYNAMIC_SHARED_BYTES, NULL,
                                               (void *[]){&buffer});
    code = code ? code : d->cuMemcpyDtoH_v2(words, buffer, MOST_WORDS * sizeof *words);
    code = code ? code : d->cuMemFree_v2(buffer);
    code = code ? code : d->cuModuleUnload(module);
    const char *why = "";
    d->cuGetErrorString(code, &why);
    if (code)
        fail_msg("%s\n%s", why, text);
}

static void programs_give_their_results(void **state)
{
    for (const program *p = programs; p < programs + COUNT_OF(programs); p++) {
        uint32_t words[MOST_WORDS] = {0};
        run(*state, p->text, (unsigned[]){p->groups, 1, 1}, (unsigned[]){p->threads, 1, 1}, words);
        for (uint32_t n = 0; n < p->groups * p->threads; n++)
            if (words[n] != p->expected(n))
                fail_msg("%s: word %u is %u, not %u", p->name, n, words[n], p->expected(n));
    }
}

static void threads_are_numbered_with_x_fastest(void **state)
{
#define DIGIT(place, size) \
    "mov.u32 %y, " place "; mov.u32 %z, " size "; mad.lo.u32 %x, %x, %z, %y;\n"
    static const char text[] = KERNEL(
        "mov.u32 %x, 0;" DIGIT("%ctaid.z", "%nctaid.z") DIGIT("%ctaid.y", "%nctaid.y")
            DIGIT("%ctaid.x", "%nctaid.x") DIGIT("%tid.z", "%ntid.z") DIGIT("%tid.y", "%ntid.y")
                DIGIT("%tid.x", "%ntid.x") "mad.wide.u32 %a, %x, 4, %words; mov.u32 %y, %laneid; "
                                           "add.u32 %y, %y, 1; st.global.u32 [%a], %y;");
    uint32_t words[MOST_WORDS] = {0};
    run(*state, text, (unsigned[]){2, 3, 4}, (unsigned[]){5, 3, 4}, words);
    for (uint32_t n = 0; n < MOST_WORDS; n++)
        assert_int_equal(words[n], n < 24 * 60 ? n % 60 % 32 + 1 : 0);
}

/* LLVM puts rare blocks last, where running lanes in the order of the text would leave them behind.
 * Nothing obliges a GPU to do the same. */
static void diverged_lanes_meet_again(void **state)
{
    static const char looping[] =
        KERNEL("mov.u32 %y, 0; bra top;\n"
               "done: activemask.b32 %x; st.global.u32 [%own], %x; ret;\n"
               "top: and.b32 %z, %t, 1; setp.eq.u32 %p, %z, 0; @%p bra rare;\n"
               "back: setp.ge.u32 %p, %y, %t; @%p bra done; add.u32 %y, %y, 1; bra top;\n"
               "rare: setp.eq.u32 %p, %y, 5; @%p bra done; bra back;");
    uint32_t words[MOST_WORDS] = {0};
    run(*state, looping, (unsigned[]){1, 1, 1}, (unsigned[]){32, 1, 1}, words);
    for (uint32_t n = 0; n < 32; n++)
        assert_int_equal(words[n], UINT32_MAX);
}

static driver stand_in, gpu;

int main(void)
{
    bool has_gpu = driver_open(&gpu, REAL_DRIVER) && driver_start(&gpu);
    if (!driver_open(&stand_in, STAND_IN) || !driver_start(&stand_in))
        return EXIT_FAILURE;
    const struct CMUnitTest simulated[] = {
        cmocka_unit_test_prestate(programs_give_their_results, &stand_in),
        cmocka_unit_test_prestate(threads_are_numbered_with_x_fastest, &stand_in),
        cmocka_unit_test_prestate(diverged_lanes_meet_again, &stand_in),
    };
    const struct CMUnitTest on_the_gpu[] = {
        cmocka_unit_test_prestate(programs_give_their_results, &gpu),
        cmocka_unit_test_prestate(threads_are_numbered_with_x_fastest, &gpu),
    };
    if (!has_gpu)
        print_message("skipping the GPU: there is none of compute capability 9\n");
    return cmocka_run_group_tests(simulated, NULL, NULL) ||
           (has_gpu && cmocka_run_group_tests(on_the_gpu, NULL, NULL));
}
