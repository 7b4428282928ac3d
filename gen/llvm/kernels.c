#include "gen/llvm/kernels.h"

#include "gen/llvm/arguments.h"
#include "gen/llvm/back_end.h"
#include "gen/llvm/emit.h"
#include "gen/llvm/instructions.h"
#include "gen/llvm/padding.h"

#include <llvm-c/Core.h>

#include <string.h>

enum { MOST_GROUP_ITEMS = 1024, WIDEST_ACCESS = 16 };

/* Each function is unrolled, and its arrays put in registers, before it is copied to its callers.
 * Left to default<O3>, which inlines first, that is done to every copy and takes twice as long. */
static const char inlining[] = "globaldce,cgscc(inline<only-mandatory>,function("
                               "sroa,simplifycfg,loop(loop-rotate,loop-unroll-full),"
                               "instcombine<no-verify-fixpoint>,simplifycfg,sroa)),globaldce";

typedef struct {
    LLVMValueRef function;
    kernel_row row;
} kept_kernel;

typedef struct {
    job *job;
    const unit *unit;
    LLVMModuleRef module;
    kept_kernel *kept;
    size_t kept_count;
} selection;

static location source_of(const selection *s)
{
    return (location){.file = s->unit->request->input_name};
}

/* The function's metadata of that kind, or NULL. */
static LLVMValueRef metadata(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            found = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

bool is_kernel(LLVMValueRef function)
{
    unsigned convention = LLVMGetFunctionCallConv(function);
    return !LLVMIsDeclaration(function) &&
           (convention == LLVMSPIRKERNELCallConv || convention == LLVMPTXKernelCallConv ||
            convention == LLVMAMDGPUKERNELCallConv);
}

void read_group_size(LLVMValueRef kernel, uint32_t size[3])
{
    LLVMValueRef node = metadata(kernel, "reqd_work_group_size");
    for (unsigned axis = 0; axis < 3; axis++)
        size[axis] = node ? (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(node, axis)) : 0;
}

static const char *group_text(job *j, const uint32_t size[3])
{
    return size[0] ? job_format(j, "%u,%u,%u", size[0], size[1], size[2]) : "free";
}

static void keep_all(selection *s)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(s->module); f; f = LLVMGetNextFunction(f)) {
        if (!is_kernel(f))
            continue;
        kernel_row row = {.name = value_name(s->job, f), .schedule = s->unit->schedule->name};
        read_group_size(f, row.group_size);
        JOB_APPEND(s->job, s->kept, s->kept_count, (kept_kernel){f, row});
    }
}

static bool keep_row(selection *s, const kernel_row *row)
{
    job *j = s->job;
    const char *what = unit_describe(j, s->unit, row->name);
    LLVMValueRef function = LLVMGetNamedFunction(s->module, row->name);
    if (!function || !is_kernel(function))
        return fail_input(j, source_of(s), "the source has no kernel %s", what);
    uint32_t size[3];
    read_group_size(function, size);
    if (memcmp(size, row->group_size, sizeof size) != 0)
        return fail_input(j, source_of(s),
                          "the group size of kernel %s is %s in the source, but %s in its table",
                          what, group_text(j, size), group_text(j, row->group_size));
    JOB_APPEND(j, s->kept, s->kept_count, (kept_kernel){function, *row});
    return true;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

/* clang marks every kernel noinline, and with it the function of the same metadata to which its
 * newer releases move the kernel's body. Only the user's own noinline counts. */
static void ask_for_inlining(LLVMValueRef function)
{
    unsigned noinline = attribute_kind("noinline");
    if (metadata(function, "kernel_arg_addr_space"))
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline);
    if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline))
        return;
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, attribute_kind("alwaysinline"), 0));
}

/* A kernel that states its own width is left so. Pairing the operations of a long formula takes
 * five times its registers on AMD. */
static void keep_width(LLVMValueRef kernel)
{
    if (!metadata(kernel, "vec_type_hint"))
        return;
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(kernel));
    LLVMAddAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, attribute_kind("noimplicitfloat"), 0));
}

/* Internal names may repeat between modules, and whatever no kept kernel uses is dropped. */
static void hide_the_rest(const selection *s)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(s->module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f))
            continue;
        LLVMSetLinkage(f, LLVMInternalLinkage);
        ask_for_inlining(f);
    }
    for (LLVMValueRef g = LLVMGetFirstGlobal(s->module); g; g = LLVMGetNextGlobal(g))
        if (!LLVMIsDeclaration(g) && LLVMGetLinkage(g) != LLVMAppendingLinkage)
            LLVMSetLinkage(g, LLVMInternalLinkage);
    for (size_t i = 0; i < s->kept_count; i++)
        LLVMSetLinkage(s->kept[i].function, LLVMExternalLinkage);
}

static bool is_used_in(LLVMValueRef value, LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user) ? function_of(user) == function
                                     : LLVMIsAConstantExpr(user) && is_used_in(user, function))
            return true;
    }
    return false;
}

static unsigned long long local_bytes(LLVMValueRef kernel, bool padded)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    unsigned long long total = 0;
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g)) {
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(g)) != LOCAL_SPACE || !is_used_in(g, kernel))
            continue;
        unsigned long long size =
            LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(g));
        unsigned alignment =
            LLVMGetAlignment(g) > WIDEST_ACCESS ? LLVMGetAlignment(g) : WIDEST_ACCESS;
        total += size + (padded ? -size % alignment : 0);
    }
    return total;
}

unsigned long long padded_local_bytes(LLVMValueRef kernel)
{
    return local_bytes(kernel, true);
}

static bool check_resources(const selection *s, const kept_kernel *k, const char *what)
{
    const request *r = s->unit->request;
    const uint32_t *size = k->row.group_size;
    if ((double)size[0] * size[1] * size[2] > MOST_GROUP_ITEMS)
        return fail_input(s->job, source_of(s),
                          "kernel %s has groups of %s, but %s allows %d work-items", what,
                          group_text(s->job, size), r->target->name, MOST_GROUP_ITEMS);

    unsigned long long declared = local_bytes(k->function, false);
    uint32_t stated = (k->row.schedule ? s->unit->schedule : &r->common)->local_bytes;
    uint32_t most = back_end_of(r->target)->most_local_bytes;
    if (declared > stated)
        return fail_input(s->job, source_of(s),
                          "kernel %s declares %llu bytes of local memory, but local_bytes is %u",
                          what, declared, stated);
    if (most && declared > most)
        return fail_input(s->job, source_of(s),
                          "kernel %s declares %llu bytes of local memory, but %s allows %u", what,
                          declared, r->target->name, most);
    return true;
}

static bool rename_kernel(const selection *s, const kept_kernel *k)
{
    if (!k->row.schedule)
        return true;
    const char *symbol = job_format(s->job, "%s_%s", k->row.name, k->row.schedule);
    if (LLVMGetNamedFunction(s->module, symbol) || LLVMGetNamedGlobal(s->module, symbol))
        return fail_input(s->job, source_of(s), "kernel %s needs the name %s, which is taken",
                          k->row.name, symbol);
    LLVMSetValueName2(k->function, symbol, strlen(symbol));
    return true;
}

bool kernels_select(job *j, const unit *u, LLVMTargetMachineRef machine, LLVMModuleRef module)
{
    selection s = {.job = j, .unit = u, .module = module};
    if (!u->request->has_table) {
        keep_all(&s);
        if (s.kept_count == 0)
            return fail_input(j, source_of(&s), "the source has no __kernel function");
    }
    for (size_t i = 0; i < u->row_count; i++)
        if (!keep_row(&s, &u->rows[i]))
            return false;
    hide_the_rest(&s);
    padding_define(module);
    if (!run_passes(j, machine, module, inlining))
        return false;

    for (kept_kernel *k = s.kept; k < s.kept + s.kept_count; k++) {
        const char *what = unit_describe(j, u, k->row.name);
        if (!check_resources(&s, k, what) || !rename_kernel(&s, k))
            return false;
        k->function = arguments_lower(j, k->function);
        keep_width(k->function);
        const target *t = u->request->target;
        back_end_of(t)->describe_launch(j, t, k->function, &k->row);
    }
    return true;
}
