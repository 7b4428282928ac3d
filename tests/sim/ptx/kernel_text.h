/* Wraps a few statements in a kernel k(words). They find the thread's index in its group in %t, the
 * group's in %g, the buffer in %words, and the address of the thread's own word of it in %own. */
#ifndef KGEN_TESTS_SIM_KERNEL_TEXT_H
#define KGEN_TESTS_SIM_KERNEL_TEXT_H

#define PTX_HEADER ".version 7.8\n.target sm_90\n.address_size 64\n"

/* The statements start on line 6, if the declarations have no line break. */
#define KERNEL_WITH(declarations, statements)                                          \
    PTX_HEADER declarations                                                            \
        "\n.visible .entry k(.param .u64 words) { .reg .b64 %words, %own, %a, %d; "    \
        ".reg .b32 %t, %g, %n, %x, %y, %z; .reg .pred %p, %q; mov.u32 %t, %tid.x; "    \
        "mov.u32 %g, %ctaid.x; mov.u32 %n, %ntid.x; mad.lo.u32 %n, %n, %g, %t; "       \
        "ld.param.u64 %words, [words]; mad.wide.u32 %own, %n, 4, %words;\n" statements \
        "\nret; }\n"
#define KERNEL(statements) KERNEL_WITH("", statements)

/* Points %a at the thread's word of `tile`. */
#define TILE ".shared .align 4 .b8 tile[256]; mov.u64 %a, tile; mad.wide.u32 %a, %t, 4, %a; "

#endif
