#include "gen/llvm/back_end.h"

#include "gen/llvm/fences.h"
#include "gen/llvm/instructions.h"
#include "gen/llvm/loads.h"
#include "gen/llvm/negations.h"
#include "gen/llvm/switches.h"
#include "gen/llvm/tool.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm/Config/llvm-config.h>

#include <string.h>

/* NVPTX -------------------------------------------------------------------------------------- */

/* Arithmetic is kept out of vectors: from sm_100 on, LLVM would emit mul.rn.f32x2 and add.rn.f32x2,
 * which ptxas 13.0 fuses in spite of the .rn. Loads and stores stay wide. */
#define NVPTX_PASSES "default<O3>,function(scalarizer)"

static void nvptx_initialise(void)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

static const char *nvptx_features(job *j, const target *t)
{
    return job_format(j, "+ptx%d", t->code_version);
}

static void nvptx_add_clang_options(job *j, const target *t, process *command)
{
    process_add_argument(j, command, "-target-feature");
    process_add_argument(j, command, "%s", nvptx_features(j, t));
}

#if LLVM_VERSION_MAJOR >= 21
static void nvptx_annotate(job *j, LLVMValueRef kernel, const char *key, const uint32_t *values,
                           size_t count)
{
    const char *list = job_format(j, "%u", values[0]);
    for (size_t i = 1; i < count; i++)
        list = job_format(j, "%s,%u", list, values[i]);
    LLVMAddTargetDependentFunctionAttr(kernel, job_format(j, "nvvm.%s", key), list);
}
#else
static void nvptx_annotate(job *j, LLVMValueRef kernel, const char *key, const uint32_t *values,
                           size_t count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMContextRef context = LLVMGetModuleContext(module);
    for (size_t i = 0; i < count; i++) {
        const char *name = count == 1 ? key : job_format(j, "%s%c", key, "xyz"[i]);
        LLVMValueRef fields[] = {kernel,
                                 LLVMMDStringInContext(context, name, (unsigned)strlen(name)),
                                 LLVMConstInt(LLVMInt32TypeInContext(context), values[i], false)};
        LLVMAddNamedMetadataOperand(module, "nvvm.annotations",
                                    LLVMMDNodeInContext(context, fields, COUNT_OF(fields)));
    }
}
#endif

/* Replaces the kernel's calls to the intrinsic by a constant. */
static void fold_calls(LLVMValueRef kernel, const char *intrinsic, uint32_t value)
{
    LLVMValueRef callee = LLVMGetNamedFunction(LLVMGetGlobalParent(kernel), intrinsic);
    for (LLVMUseRef use = callee ? LLVMGetFirstUse(callee) : NULL; use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        if (function_of(call) == kernel)
            LLVMReplaceAllUsesWith(call, LLVMConstInt(LLVMTypeOf(call), value, false));
    }
}

/* LLVM drops reqd_work_group_size for NVPTX, yet ptxas allocates registers by it. */
static void nvptx_describe_launch(job *j, const target *t, LLVMValueRef kernel,
                                  const kernel_row *row)
{
    if (row->group_size[0] == 0)
        return;
    nvptx_annotate(j, kernel, "reqntid", row->group_size, 3);
    /* ptxas ignores a number of groups that the GPU cannot hold. */
    uint32_t groups = row->groups_per_unit < t->most_groups ? row->groups_per_unit : t->most_groups;
    if (groups)
        nvptx_annotate(j, kernel, "minctasm", &groups, 1);
    for (size_t axis = 0; axis < 3; axis++) {
        fold_calls(kernel, job_format(j, "llvm.nvvm.read.ptx.sreg.ntid.%c", "xyz"[axis]),
                   row->group_size[axis]);
        /* Left to ptxas, this zero would make negations that respell_negations() never sees. */
        if (row->group_size[axis] == 1)
            fold_calls(kernel, job_format(j, "llvm.nvvm.read.ptx.sreg.tid.%c", "xyz"[axis]), 0);
    }
}

static void nvptx_protect(LLVMModuleRef module)
{
    retype_byte_loads(module);
    close_switches(module);
}

static bool nvptx_finish(job *j, kgen_bytes *code)
{
    *code = respell_negations(j, code->data);
    /* The code generator may itself call a support library, which no driver supplies. */
    const char *line = strstr(code->data, "\n.extern");
    while (line && strncmp(line, "\n.extern .shared", strlen("\n.extern .shared")) == 0)
        line = strstr(line + 1, "\n.extern");
    if (!line)
        return true;
    return fail_run(j, "the PTX needs something that is defined nowhere: %.*s",
                    (int)strcspn(line + 1, "\n"), line + 1);
}

/* AMDGCN ------------------------------------------------------------------------------------- */

static void amdgcn_initialise(void)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    /* A kernel takes the local memory that it declares, and no more for its private arrays.
     * LLVM's SDWA forms, which pick bytes out of operands, are unsafe: it takes a - b for b - a,
     * and reads a sign-extended byte as a float without extending it. */
    static const char *const options[] = {"kgen-cc", "-disable-promote-alloca-to-lds",
                                          "-amdgpu-sdwa-peephole=0"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}

/* An object that names neither xnack nor sramecc loads under either setting of each. */
static const char *amdgcn_features(job *j, const target *t)
{
    (void)j;
    (void)t;
    return "";
}

static void amdgcn_add_clang_options(job *j, const target *t, process *command)
{
    process_add_argument(j, command, "-mcode-object-version=%d", t->code_version);
}

/* clang would allow a caller only 256 work-items, where NVIDIA allows 1024. */
static void amdgcn_describe_launch(job *j, const target *t, LLVMValueRef kernel,
                                   const kernel_row *row)
{
    (void)j;
    (void)t;
    if (row->group_size[0] == 0)
        LLVMAddTargetDependentFunctionAttr(kernel, "amdgpu-flat-work-group-size", "1,1024");
}

static bool amdgcn_finish(job *j, kgen_bytes *code)
{
    static const char *const options[] = {"-shared", "--no-undefined", "--threads=1", "-o",
                                          "-",       "/dev/stdin"};
    process command = {.input = *code};
    if (!tool_prepare(j, PROGRAM_LLD, options, COUNT_OF(options), &command))
        return false;
    return tool_run(j, PROGRAM_LLD, &command, "link the code object", code);
}

const back_end *back_end_of(const target *t)
{
    static const back_end back_ends[] = {
        [KGEN_FORMAT_PTX] = {"nvptx64-nvidia-cuda", "prelude/nvptx.h", 48 * 1024, false,
                             NVPTX_PASSES, LLVMAssemblyFile, nvptx_initialise, nvptx_features,
                             nvptx_add_clang_options, nvptx_describe_launch, nvptx_protect,
                             nvptx_finish},
        [KGEN_FORMAT_HSACO] = {"amdgcn-amd-amdhsa", "prelude/amdgcn.h", 0, true, "default<O3>",
                               LLVMObjectFile, amdgcn_initialise, amdgcn_features,
                               amdgcn_add_clang_options, amdgcn_describe_launch, fence_operands,
                               amdgcn_finish},
    };
    return &back_ends[t->format];
}
