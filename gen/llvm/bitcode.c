#include "gen/llvm/bitcode.h"

#include "gen/llvm/back_end.h"
#include "gen/llvm/tool.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

#include <string.h>

/* -cc1 is clang without its driver, which is the part that reads configuration files and looks for
 * CUDA, ROCm and OpenCL's standard header. */
static const char *const clang_options[] = {
    "-cc1",
    "-xcl",
    "-cl-std=CL1.2",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-ffp-contract=off",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-fdenormal-fp-math=ieee",
    "-fdenormal-fp-math-f32=ieee",
    "-O3",
    "-disable-llvm-passes",
    "-discard-value-names",
    "-Qn",
    "-ferror-limit",
    "10",
    "-emit-llvm-bc",
    "-o",
    "-",
    "/dev/stdin",
};

static bool run_clang(job *j, const unit *u, kgen_bytes *bitcode)
{
    const target *t = u->request->target;
    process command = {.input = {u->text, strlen(u->text)}};
    if (!tool_prepare(j, PROGRAM_CLANG, clang_options, COUNT_OF(clang_options), &command))
        return false;
    process_add_argument(j, &command, "-triple=%s", back_end_of(t)->triple);
    process_add_argument(j, &command, "-target-cpu");
    process_add_argument(j, &command, "%s", t->name);
    back_end_of(t)->add_clang_options(j, t, &command);
    if (u->request->describe)
        process_add_argument(j, &command, "-debug-info-kind=line-tables-only");
    unit_add_options(j, u, &command);
    const char *what = unit_describe(j, u, u->request->input_name);
    return tool_run(j, PROGRAM_CLANG, &command, job_format(j, "compile %s", what), bitcode);
}

LLVMModuleRef bitcode_compile(job *j, LLVMContextRef context, const unit *u)
{
    kgen_bytes bitcode;
    if (!run_clang(j, u, &bitcode))
        return NULL;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "", false);
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcodeInContext2(context, buffer, &module)) {
        fail_run(j, "cannot read what clang wrote");
        advise(j, "kgen-cc needs clang %d: check KGEN_CLANG", LLVM_VERSION_MAJOR);
    }
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}
