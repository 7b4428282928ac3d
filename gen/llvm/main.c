/* kgen-cc: one OpenCL C source and one GPU target in, PTX or an AMD code object out. */
#include "gen/build/includes.h"
#include "gen/llvm/back_end.h"
#include "gen/llvm/bitcode.h"
#include "gen/llvm/describe.h"
#include "gen/llvm/disassemble.h"
#include "gen/llvm/emit.h"
#include "gen/llvm/kernels.h"
#include "gen/llvm/signatures.h"
#include "gen/support/files.h"

#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>

#include <errno.h>
#include <string.h>

enum { MOST_SOURCE_BYTES = 64 << 20 };

/* The target's prelude and then the source, with the templates that it includes. */
static const char *read_source(job *j, const request *r)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    kgen_bytes contents;
    if (!file_read(j, r->input, MOST_SOURCE_BYTES, &contents))
        return NULL;
    const char *source = contents.data;
    if (strlen(source) != contents.size) {
        fail_input(j, (location){.file = r->input_name}, "the file holds a NUL byte");
        advise(j, "kgen-cc reads OpenCL C, saved as UTF-8");
        return NULL;
    }
    if (strncmp(source, byte_order_mark, strlen(byte_order_mark)) == 0)
        source += strlen(byte_order_mark);

    text_stream text;
    includer in = {.job = j, .out = text_open(j, &text), .for_clang = true};
    bool ok = include_template(&in, back_end_of(r->target)->prelude) &&
              include_text(&in, r->input_name, source);
    const char *whole = text_close(j, &text);
    return ok ? whole : NULL;
}

static void record_llvm_error(LLVMDiagnosticInfoRef info, void *j)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(info);
    fail_run(j, "LLVM: %s", message);
    LLVMDisposeMessage(message);
}

/* All units in one module, which the context owns. */
static LLVMModuleRef link_units(job *j, const request *r, const char *text, LLVMContextRef context,
                                LLVMTargetMachineRef machine)
{
    size_t count;
    const unit *units = request_units(j, r, text, &count);
    LLVMModuleRef linked = NULL;
    for (const unit *u = units; u < units + count; u++) {
        if (r->has_table && u->row_count == 0)
            continue;
        LLVMModuleRef module = bitcode_compile(j, context, u);
        if (!module || !kernels_select(j, u, machine, module) ||
            (r->has_table && !signatures_check(j, u)))
            return NULL;
        if (!linked)
            linked = module;
        else if (LLVMLinkModules2(linked, module))
            return NULL;
    }
    return linked;
}

static bool describe_units(job *j, const request *r, const char *text, LLVMContextRef context,
                           LLVMTargetMachineRef machine, kgen_bytes *description)
{
    size_t count;
    const unit *units = request_units(j, r, text, &count);
    text_stream lines;
    FILE *out = text_open(j, &lines);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = describe_unit(j, &units[i], context, machine, out);
    description->data = text_close(j, &lines);
    description->size = lines.size;
    return ok;
}

static bool compile(job *j, const request *r, kgen_bytes *code)
{
    const char *text = read_source(j, r);
    LLVMTargetMachineRef machine = text ? machine_create(j, r->target) : NULL;
    if (!machine)
        return false;
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, record_llvm_error, j);
    LLVMModuleRef module = r->describe ? NULL : link_units(j, r, text, context, machine);
    bool ok = r->describe ? describe_units(j, r, text, context, machine, code)
                          : module && emit_artefact(j, r, machine, module, code);
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(machine);
    return ok;
}

static bool write_output(job *j, const char *path, kgen_bytes code)
{
    if (strcmp(path, "-") == 0)
        return (fwrite(code.data, 1, code.size, stdout) == code.size && fflush(stdout) == 0) ||
               fail_run(j, "cannot write to standard output: %s", strerror(errno));
    FILE *file = file_stage(j, path);
    if (!file)
        return false;
    fwrite(code.data, 1, code.size, file);
    return files_commit(j);
}

static bool run(job *j, int argument_count, char **arguments)
{
    kgen_bytes code;
    if (argument_count == 3 && strcmp(arguments[1], "--disassemble") == 0)
        return disassemble(j, arguments[2], &code) && write_output(j, "-", code);
    request r;
    if (!request_parse(j, argument_count, arguments, &r))
        return false;
    if (r.help)
        return write_output(j, "-", (kgen_bytes){request_usage, strlen(request_usage)});
    return compile(j, &r, &code) && write_output(j, r.output, code);
}

int main(int argument_count, char **arguments)
{
    job j = {0};
    if (!run(&j, argument_count, arguments)) {
        if (!j.error.where.file)
            j.error.where.file = "kgen-cc";
        diagnostic_print(&j.error, stderr);
    }
    int status = (int)j.error.kind;
    job_finish(&j);
    return status;
}
