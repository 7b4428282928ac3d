#include "gen/llvm/emit.h"

#include "gen/llvm/arguments.h"
#include "gen/llvm/back_end.h"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <string.h>

static bool fail_llvm(job *j, char *message)
{
    fail_run(j, "LLVM: %s", message);
    LLVMDisposeMessage(message);
    return false;
}

/* LLVM's default options fuse no operations, and mark PTX's with .rn so that ptxas cannot. */
LLVMTargetMachineRef machine_create(job *j, const target *t)
{
    const back_end *b = back_end_of(t);
    b->initialise();
    LLVMTargetRef architecture;
    char *message;
    if (LLVMGetTargetFromTriple(b->triple, &architecture, &message)) {
        fail_llvm(j, message);
        return NULL;
    }
    return LLVMCreateTargetMachine(architecture, b->triple, t->name, b->features(j, t),
                                   LLVMCodeGenLevelAggressive, LLVMRelocPIC, LLVMCodeModelDefault);
}

bool run_passes(job *j, LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true); /* as clang -O3 does */
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        fail_run(j, "LLVM: %s", message);
        LLVMDisposeErrorMessage(message);
    }
    return j->error.kind == FAULT_NONE;
}

const char *value_name(job *j, LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return job_copy(j, name, length);
}

static bool check_defined(job *j, const request *r, LLVMValueRef value)
{
    if (!LLVMIsDeclaration(value) || !LLVMGetFirstUse(value) ||
        (LLVMIsAFunction(value) && LLVMGetIntrinsicID(value)) ||
        strcmp(value_name(j, value), DYNAMIC_LOCAL_MEMORY) == 0)
        return true;
    fail_input(j, (location){.file = r->input_name}, "%s is used, but defined nowhere",
               value_name(j, value));
    return advise(j, "define it in the source: no library is linked, not even OpenCL's");
}

static bool check_all_defined(job *j, const request *r, LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (!check_defined(j, r, f))
            return false;
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        if (!check_defined(j, r, g))
            return false;
    return true;
}

bool emit_artefact(job *j, const request *r, LLVMTargetMachineRef machine, LLVMModuleRef module,
                   kgen_bytes *code)
{
    const back_end *b = back_end_of(r->target);
    if (!b->passes_constant_pointers)
        module = arguments_lower_constant(j, module);
    if (!module || !run_passes(j, machine, module, b->passes) || !check_all_defined(j, r, module))
        return false;
    b->protect(module);
    if (r->emits_llvm) {
        char *text = LLVMPrintModuleToString(module);
        *code = (kgen_bytes){job_format(j, "%s", text), strlen(text)};
        LLVMDisposeMessage(text);
        return true;
    }
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, b->file_type, &message, &buffer))
        return fail_llvm(j, message);
    size_t size = LLVMGetBufferSize(buffer);
    *code = (kgen_bytes){job_copy(j, LLVMGetBufferStart(buffer), size), size};
    LLVMDisposeMemoryBuffer(buffer);
    /* The code generator reports through the context's handler, and goes on. */
    return j->error.kind == FAULT_NONE && b->finish(j, code);
}
